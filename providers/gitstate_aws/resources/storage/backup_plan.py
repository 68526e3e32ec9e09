from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Nested,
    Parts,
    Put,
    Read,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)


class BackupPlan(DeclaredType):
    name = "aws.backup_plan"
    doc = "When AWS Backup makes backups, and how long it keeps them. An `aws.backup_selection` says of what."
    given = "aws.backup_vault"
    example = """\
nightly:
  type: aws.backup_plan
  key: {name: shop-nightly}
  properties:
    rule:
      - rule_name: nightly
        target_vault_name: ${{ resources.vault.name }}
        schedule: cron(0 3 * * ? *)
        lifecycle: {delete_after: 35}
"""
    notes = "The backups that it has made stay in their vaults when it is deleted."
    key = {"name": keyed("BackupPlanName", "The name.")}
    properties = {
        "rule": member("Rules", "Each schedule, with its vault and its retention.", required=True),
        "advanced_backup_setting": member("AdvancedBackupSettings", "Options for a type of resource.", default=[]),
        "scan_setting": member("ScanSettings", "How backups are scanned for malware.", default=[]),
    }
    nested = {
        "TargetBackupVaultName": Nested(name="target_vault_name"),
        "ScheduleExpression": Nested(name="schedule"),
        "StartWindowMinutes": Nested(name="start_window"),
        "CompletionWindowMinutes": Nested(name="completion_window"),
        "MoveToColdStorageAfterDays": Nested(name="cold_storage_after"),
        "DeleteAfterDays": Nested(name="delete_after"),
        "DestinationBackupVaultArn": Nested(name="destination_vault_arn"),
        "LocalBackupConfiguration": Nested(omit=True),
    }
    outputs = {
        "arn": arn("BackupPlanArn"),
        "version": output("VersionId", "The id of its current version.", changes_with=tuple(properties)),
    }
    plain = "rule advanced_backup_setting scan_setting"
    permissions = Permissions(write=("iam:PassRole",))
    unique = False

    service = "backup"
    id = "{BackupPlanId}"
    target = {"BackupPlanId": "{id}"}
    finds = Read("ListBackupPlans", "BackupPlansList[?!DeletionDate]")
    details = [Read("GetBackupPlan", "BackupPlan")]
    built_in = "starts_with(BackupPlanName, 'aws/')"
    creates = Create("CreateBackupPlan", "@", within="BackupPlan", taken="AlreadyExistsException")
    updates = [Put(Call("UpdateBackupPlan", within="BackupPlan"))]
    deletes = Call("DeleteBackupPlan")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTags", ResourceArn="{arn}")
    data = [
        Parts(
            "selections",
            Read("ListBackupSelections", "BackupSelectionsList"),
            "the selection {item.SelectionName}",
            id="{item.SelectionId}",
            removes=Call("DeleteBackupSelection", SelectionId="{item.SelectionId}"),
        )
    ]
    absent = (
        "ResourceNotFoundException",
        "InvalidParameterValueException:Cannot find Backup plan",
    )
    passing = {"InvalidRequestException:selections must be deleted": 2}
