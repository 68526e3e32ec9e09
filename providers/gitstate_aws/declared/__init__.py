"""The engine for AWS types that are declared as data, and the words that a declaration is written in."""

from gitstate_aws.declared.calling import described
from gitstate_aws.declared.calls import Batch, Call, Create, Read
from gitstate_aws.declared.data import Always, Data, Nothing, Parts, Sometimes
from gitstate_aws.declared.extract import Nested
from gitstate_aws.declared.filters import Filtered
from gitstate_aws.declared.members import arn, composed, in_tag, keyed, member, output
from gitstate_aws.declared.reading import Sighting
from gitstate_aws.declared.shapes import JSON, POLICY, Converted, Entries, Items, Record, Scalar, Slot
from gitstate_aws.declared.status import Status
from gitstate_aws.declared.tagging import TagCalls, ec2_tags
from gitstate_aws.declared.type import DeclaredType, InTerraform
from gitstate_aws.declared.updates import Each, OneByOne, Patch, Put

__all__ = [
    "JSON", "POLICY", "Always", "Batch", "Call", "Converted", "Create", "Data", "DeclaredType", "Each", "Entries",
    "Filtered", "InTerraform", "Items", "Nested", "Nothing", "OneByOne", "Parts", "Patch", "Put", "Read", "Record",
    "Scalar", "Sighting", "Slot", "Sometimes", "Status", "TagCalls", "arn", "composed", "described", "ec2_tags",
    "in_tag", "keyed", "member", "output",
]  # fmt: skip
