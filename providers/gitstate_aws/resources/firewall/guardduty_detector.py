from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Always, Call, Create, DeclaredType, Patch, Read, TagCalls, arn, member


class Detector(DeclaredType):
    name = "aws.guardduty_detector"
    doc = "Turns GuardDuty on in a region."
    example = """\
threats:
  type: aws.guardduty_detector
  properties: {finding_publishing_frequency: ONE_HOUR}
"""
    notes = """\
A region has one, so it has no key. One that exists, as an organization's administrator may have made it, is a conflict
until this has `adopt: true`. A new one has the protection plans that AWS turns on by default, which are charged for.
"""
    key = {}
    properties = {
        "enable": member(
            "Enable", "Whether it watches. Turned off, it keeps its findings.", read="Status == 'ENABLED'", default=True
        ),
        "finding_publishing_frequency": member(
            "FindingPublishingFrequency", "How often a finding that recurs is reported again.", default="SIX_HOURS"
        ),
    }
    outputs = {"arn": arn("guardduty:detector/{DetectorId}")}
    permissions = Permissions(write=("iam:CreateServiceLinkedRole", "iam:GetRole"))

    service = "guardduty"
    id = "{DetectorId}"
    target = {"DetectorId": "{id}"}
    finds = Read("ListDetectors", "DetectorIds[].{DetectorId: @}")
    details = [Read("GetDetector")]
    creates = Create("CreateDetector", "@", taken="BadRequestException:already exists")
    updates = [Patch("UpdateDetector")]
    deletes = Call("DeleteDetector")
    tag_calls = TagCalls("TagResource", "UntagResource", ResourceArn="{arn}")
    data = [Always("its findings, filters and lists")]
    absent = ("BadRequestException:is not owned by the current account",)
