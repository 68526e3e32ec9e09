"""Hides a new object from reads, as AWS's eventual consistency does."""

import re
from dataclasses import dataclass

from tests.support.aws import wire

_EC2 = {
    "CreateVpc": "vpcId",
    "CreateSubnet": "subnetId",
    "CreateSecurityGroup": "groupId",
    "RunInstances": "instanceId",
    "CreateInternetGateway": "internetGatewayId",
    "CreateNatGateway": "natGatewayId",
}
_NAMED = {  # the parameter with the name, and the answer to a read
    "CreateBucket": ("Bucket", "NoSuchBucket", 404),
    "CreateQueue": ("QueueName", "QueueDoesNotExist", 400),
    "CreateRole": ("RoleName", "NoSuchEntity", 404),
    "CreateSecret": ("Name", "ResourceNotFoundException", 400),
    "CreateTable": ("TableName", "ResourceNotFoundException", 400),
    "CreateTopic": ("Name", "NotFound", 404),
    "PutParameter": ("Name", "InvalidResourceId", 400),
}


@dataclass
class Lag:
    operation: str
    reads: int
    service: str = ""
    name: str = ""

    def __post_init__(self):
        assert self.operation in _EC2 | _NAMED, f"{self.operation} is not a create call that the layer knows"

    def apply(self, call, reply):
        if not self.name and call.operation == self.operation:
            self.service = call.service
            if call.service == "ec2":
                self.name = wire.xml(reply).findtext(f".//{_EC2[self.operation]}")
            else:
                self.name = call.params[_NAMED[self.operation][0]]
        elif self.reads and call.service == self.service and not call.write:
            hidden = self._from_ec2(reply) if call.service == "ec2" else self._from_named(call, reply)
            if hidden:
                self.reads -= 1
                return hidden
        return reply

    def _from_ec2(self, reply):
        tag = _EC2[self.operation]
        path = f"instancesSet/item/{tag}" if tag == "instanceId" else tag
        removed = []

        def hide(root):
            items = wire.listing(root)
            removed.extend(item for item in items if item.findtext(path) == self.name)
            items[:] = [item for item in items if item not in removed]

        edited = wire.with_xml(reply, hide)
        return edited if removed else None

    def _from_named(self, call, reply):
        def hide(document):
            document["Parameters"] = [each for each in document["Parameters"] if each["Name"] != self.name]

        if call.operation == "GetParameters":
            return wire.with_json(reply, hide) if self.name in call.params["Names"] else None
        mention = re.compile(rf"(.*[:/])?{re.escape(self.name)}")
        if any(isinstance(value, str) and mention.fullmatch(value) for value in call.params.values()):
            _, code, status = _NAMED[self.operation]
            return wire.error(call, code, "It does not exist.", status)
        return None
