"""Serves lists in small pages, so that code which reads only the first is caught."""

from dataclasses import replace
from xml.etree import ElementTree

from tests.support.aws import wire

_EC2_LISTS = {"DescribeVpcs", "DescribeSubnets", "DescribeSecurityGroups", "DescribeInstances", "DescribeVolumes"}


def request(call, request, size):
    if call.operation in _EC2_LISTS:
        return wire.with_form(request, NextToken=None, MaxResults="1000")
    if size and call.service == "iam" and call.operation.startswith("List"):
        return wire.with_form(request, MaxItems=str(size))
    if size and call.operation == "ListObjectVersions" and "MaxKeys" not in call.params:
        return replace(request, url=f"{request.url}&max-keys={size * 4}")
    return request


def reply(call, reply, size):
    if not size or call.operation not in _EC2_LISTS:
        return reply
    start = int(call.params.get("NextToken", 0))

    def cut(root):
        items = wire.listing(root)
        if len(items) > start + size:
            ElementTree.SubElement(root, "nextToken").text = str(start + size)
        items[:] = items[start : start + size]

    return wire.with_xml(reply, cut)
