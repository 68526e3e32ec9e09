"""What AWS makes with a VPC, and deletes only with it."""

from __future__ import annotations

from dataclasses import replace

from gitstate.sdk import AlreadyExists, Desired, Live, Values
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Scalar, Sighting, keyed
from gitstate_aws.declared.calling import Described
from gitstate_aws.tags import Tags

KEY = {"vpc_id": keyed("VpcId", "The VPC.", parent="aws.vpc", shape=Scalar({"type": "string"}))}
NOTES = """\
AWS makes it with the VPC, so nothing is created. In a VPC of this project it is taken with no `adopt`. In any other
VPC, or with another owner's mark, it is a conflict. A delete takes the mark off, and leaves it as it is.
"""


class BuiltInPart(DeclaredType):
    comes_with_parent = True
    parent_fields = {"vpc_id": "aws.vpc"}
    built_in = "`true`"
    terraform = None  # in terraform/connectivity.py
    creates = Create("CreateTags")
    deletes = Call("DeleteTags")
    data = [Nothing("it stays until its VPC goes")]

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        live = super().described(sighting, tagged, properties)
        outputs = {**live.outputs, "vpc_id": live.key["vpc_id"]}  # for one that was found by its id
        return replace(live, outputs=outputs)

    def create(self, desired: Desired) -> Live:
        """gitstate then looks for it, and says this if reads never show it."""
        raise AlreadyExists(f"{desired.key['vpc_id']} can't be found", "Check the VPC's id, and the provider's region.")

    def remove(self, live: Live, force: bool) -> None:
        self.mark(live, None)
