"""The hooks with which `services/` makes moto behave as AWS does. Operations are named as `ec2:DeleteVpc`.

@rule       (params, view) raises `Refused` for a call that shows a fault of ours; it is recorded in `refusals`
@stand_in   (params, view) answers in moto's place with a reply, or with `None` lets moto answer
@edit       (params, reply, view) changes moto's reply in place: a respelling, or a state in between
@lister     (client) yields (type, name, tags) for each object, for the inventory

A stand-in or an edit raises `Answer` for an error that a correct client meets too.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

RULES, STAND_INS, EDITS = defaultdict(list), defaultdict(list), defaultdict(list)
LISTERS = defaultdict(list)

# moto has these rules itself, and its refusals are recorded like ours.
MOTO_REFUSALS = ["DependencyViolation", "DeleteConflict", "BucketNotEmpty", "InvalidSubnet.Conflict"]

NOT_EMULATED = "NotEmulated"  # the error's code where an emulator lacks a call, or crashes

ACTIONS = {}  # operation -> its IAM action, where that is not named after the call
_PREFIXES = {"monitoring": "cloudwatch", "tagging": "tag", "cloudcontrolapi": "cloudformation"}  # by signing name


class Refused(Exception):
    def __init__(self, code, message, status=400):
        super().__init__(code, message, status)


@dataclass(frozen=True)
class View:
    """The caller's account and region as they really are."""

    client: Callable
    transitions: dict
    memory: dict  # for whatever a hook must remember; empty when a test starts

    def ec2(self, noun, **filters):
        chosen = [{"Name": name.replace("_", "-"), "Values": [value]} for name, value in filters.items()]
        describe = getattr(self.client("ec2"), f"describe_{noun}")
        return describe(Filters=chosen)[noun.title().replace("_", "")]

    def instances(self):
        """Those that still hold their network interfaces, each with its state."""
        for reservation in self.client("ec2").describe_instances()["Reservations"]:
            for instance in reservation["Instances"]:
                state = self.transitions.get(instance["InstanceId"], instance["State"]["Name"])
                if state != "terminated":
                    yield instance | {"State": state}


class Answer(Exception):
    def __init__(self, code, message, status=400):
        super().__init__(code, message, status)


def _hook(registry, *names):
    def register(function):
        for name in names:
            registry[name].append(function)
        return function

    return register


rule, stand_in, edit = partial(_hook, RULES), partial(_hook, STAND_INS), partial(_hook, EDITS)
lister = partial(_hook, LISTERS)  # takes the services that it reads, as requests are signed for them


def actions(calls):
    """The IAM actions that these calls need."""
    named = {f"{call.model.service_model.service_name}:{call.operation}": call for call in calls}  # as `s3control`
    return {ACTIONS.get(name) or action_of(call.name) for name, call in named.items() if call.service != "sts"}


def action_of(name):
    service, operation = name.split(":")
    return ACTIONS.get(name, f"{_PREFIXES.get(service, service)}:{operation}")
