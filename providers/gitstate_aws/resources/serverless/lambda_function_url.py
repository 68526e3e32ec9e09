from __future__ import annotations

from urllib.parse import urlsplit

from gitstate_aws.client import Reply
from gitstate_aws.declared import Always, Call, Create, Items, Nested, Patch, Read, Scalar, member, output
from gitstate_aws.fields import TEXT
from gitstate_aws.resources.serverless.function_parts import FUNCTION, FunctionPart, joined_in_terraform, qualifier

_HEADERS = Nested(shape=Items(Scalar(TEXT, spell=str.lower)))


class FunctionUrl(FunctionPart):
    name = "aws.lambda_function_url"
    doc = "An HTTPS address that calls a function. Its `id` is the URL."
    example = """\
thumbnails_url:
  type: aws.lambda_function_url
  key: {function_name: "${{ resources.thumbnails.name }}"}
  properties:
    authorization_type: AWS_IAM
    cors: {allow_origins: ["https://shop.example"], allow_methods: [GET]}
"""
    notes = """\
Unlike Terraform's resource, it adds no permission by itself. To make a URL with `NONE` public, declare two
`aws.lambda_permission`s for the principal `*`: `lambda:InvokeFunctionUrl` with `function_url_auth_type: NONE`, and
`lambda:InvokeFunction` with `invoked_via_function_url: true`.
"""
    key = {
        "function_name": FUNCTION,
        "qualifier": qualifier("An alias to call in place of `$LATEST`.", r"^(?!\d+$)[a-zA-Z0-9_-]+$", default=None),
    }
    properties = {
        "authorization_type": member("AuthType", "Whether callers must sign their requests.", required=True),
        "cors": member("Cors", "Which other sites' pages may call it.", default=None, blank={}),
        "invoke_mode": member("InvokeMode", "Whether the reply is streamed.", default="BUFFERED"),
    }
    nested = {"AllowHeaders": _HEADERS, "ExposeHeaders": _HEADERS}
    outputs = {
        "function_url": output("FunctionUrl", "The URL.", recognizable=True),
        "url_id": output("UrlId", "The first label of its host name."),
        "function_arn": output("FunctionArn", "The function or alias that it calls."),
    }
    plain = "cors"

    id = "{FunctionUrl}"
    finds = Read("GetFunctionUrlConfig")
    scans = Read("ListFunctionUrlConfigs", "FunctionUrlConfigs")
    creates = Create("CreateFunctionUrlConfig", "@", taken="ResourceConflictException:FunctionUrlConfig exists")
    updates = [Patch("UpdateFunctionUrlConfig")]
    deletes = Call("DeleteFunctionUrlConfig")
    data = [Always("a public address, which can't be had again")]
    terraform = joined_in_terraform("/")

    def tidied(self, document: Reply) -> Reply:
        return document | {"UrlId": urlsplit(document["FunctionUrl"]).netloc.partition(".")[0]}
