"""moto finishes everything at once. Here an instance or a table stays in between for one read."""

from tests.support.aws import wire

_INSTANCE = {
    "RunInstances": "pending",
    "StartInstances": "pending",
    "StopInstances": "stopping",
    "TerminateInstances": "shutting-down",
}
_TABLE = {"CreateTable": "CREATING", "UpdateTable": "UPDATING"}


class Transitions:
    def __init__(self):
        self.states = {}  # an instance's id or a table's name -> what the next read will say

    def apply(self, call, reply):
        if call.operation in _INSTANCE:
            for element in wire.xml(reply).iterfind("instancesSet/item/instanceId"):
                self.states[element.text] = _INSTANCE[call.operation]
        elif call.operation in _TABLE:
            state = self.states[call.params["TableName"]] = _TABLE[call.operation]
            return wire.with_json(reply, lambda document: document["TableDescription"].update(TableStatus=state))
        elif call.operation == "DescribeInstances" and self.states:
            return wire.with_xml(reply, self._instances)
        elif call.operation == "DescribeTable" and (state := self.states.pop(call.params["TableName"], None)):
            return wire.with_json(reply, lambda document: document["Table"].update(TableStatus=state))
        return reply

    def _instances(self, root):
        for instance in root.iterfind("reservationSet/item/instancesSet/item"):
            if state := self.states.pop(instance.findtext("instanceId"), None):
                instance.find("instanceState/name").text = state
