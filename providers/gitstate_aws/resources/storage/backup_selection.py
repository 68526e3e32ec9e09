from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, Nested, Nothing, Read, keyed, member


class BackupSelection(DeclaredType):
    name = "aws.backup_selection"
    doc = "The resources that a backup plan covers."
    given = "aws.backup_plan"
    example = """\
tagged_for_backup:
  type: aws.backup_selection
  key: {plan_id: "${{ resources.nightly.id }}", name: tagged}
  properties:
    iam_role_arn: arn:aws:iam::123456789012:role/shop-backup
    selection_tag: [{type: STRINGEQUALS, key: backup, value: nightly}]
"""
    notes = "AWS can't change a selection, so every edit replaces it."
    key = {
        "plan_id": keyed("BackupPlanId", "The plan.", parent="aws.backup_plan", holds=True),
        "name": keyed("SelectionName", "The selection's name."),
    }
    properties = {
        "iam_role_arn": member("IamRoleArn", "The role that makes the backups.", required=True, immutable=True),
        "resources": member("Resources", "ARNs to include, which may have `*`.", default=[], immutable=True),
        "not_resources": member("NotResources", "ARNs to leave out.", default=[], immutable=True),
        "selection_tag": member("ListOfTags", "Tags, any of which includes a resource.", default=[], immutable=True),
        "condition": member(
            "Conditions", "Tests of tags, which must all hold.", default=None, blank={}, immutable=True
        ),
    }
    nested = {
        "ConditionType": Nested(name="type"),
        "ConditionKey": Nested(name="key"),
        "ConditionValue": Nested(name="value"),
    }
    plain = "resources not_resources selection_tag condition"
    permissions = Permissions(write=("iam:PassRole", "iam:CreateServiceLinkedRole"))
    unique = False

    service = "backup"
    id = "{SelectionId}"
    target = {"SelectionId": "{id}"}
    finds = Read("ListBackupSelections", "BackupSelectionsList")
    details = [Read("GetBackupSelection", "BackupSelection")]
    creates = Create("CreateBackupSelection", "@", within="BackupSelection", taken="AlreadyExistsException")
    deletes = Call("DeleteBackupSelection")
    data = [Nothing("its backups stay")]
    absent = ("ResourceNotFoundException", "InvalidParameterValueException:Cannot find Backup plan")
    passing = {
        "InvalidParameterValueException:cannot be assumed": 3,
        "InvalidParameterValueException:is not authorized to call": 3,
    }

    def tidied(self, document: Reply) -> Reply:
        """AWS gives an empty list for each kind of test."""
        tests = {kind: each for kind, each in (document.get("Conditions") or {}).items() if each}
        return document | {"Conditions": tests or None}
