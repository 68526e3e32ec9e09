"""Writes errors, and edits requests and replies, in each service's protocol."""

import json
from dataclasses import replace
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from tests.support.aws.server import Reply


def error(call, code, message, status=400):
    if call.protocol in ("json", "rest-json"):
        body = json.dumps({"__type": code, "message": message})
        return Reply(status, body.encode(), {"content-type": "application/x-amz-json-1.0"})
    body = f"<Error><Code>{code}</Code><Message>{escape(message)}</Message></Error>"
    wrapper = {"ec2": "<Response><Errors>{}</Errors></Response>", "query": "<ErrorResponse>{}</ErrorResponse>"}
    return Reply(
        status,
        wrapper.get(call.protocol, "{}" if call.model.service_model.service_name == "s3" else wrapper["query"])
        .format(body)
        .encode(),
        {"content-type": "text/xml"},
    )


def with_json(reply, edit):
    document = json.loads(reply.body)
    edit(document)
    return replace(reply, body=json.dumps(document).encode())


def with_xml(reply, edit):
    root = xml(reply)
    edit(root)
    return replace(reply, body=ElementTree.tostring(root))


def xml(reply):
    root = ElementTree.fromstring(reply.body)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def listing(root):
    """The element of an EC2 describe reply that holds its items."""
    return next((child for child in root if child.find("item") is not None), ElementTree.Element("none"))
