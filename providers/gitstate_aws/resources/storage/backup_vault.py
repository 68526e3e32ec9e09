from __future__ import annotations

from gitstate.sdk import Desired, Live, Permissions, ProviderError, Unfinished, Values
from gitstate_aws import additions, emulator
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    POLICY,
    Call,
    Create,
    Data,
    DeclaredType,
    InTerraform,
    Patch,
    Read,
    Sometimes,
    TagCalls,
    arn,
    described,
    keyed,
    member,
)

_UNSET = ["ResourceNotFoundException"]
_POLICY = Read("GetBackupVaultAccessPolicy", only="policy", unless=_UNSET)
_POINTS = Read("ListRecoveryPointsByBackupVault", "RecoveryPoints")
_KEY_ACTIONS = ("kms:CreateGrant", "kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKey", "kms:RetireGrant")


class BackupVault(DeclaredType):
    name = "aws.backup_vault"
    doc = "Where AWS Backup keeps recovery points. Its `id` is its name."
    example = """\
vault:
  type: aws.backup_vault
  key: {name: shop}
"""
    notes = """\
`lock_configuration` is a lock in governance mode. One in compliance mode can never be lifted once its days of grace are
over, and AWS doesn't show how many it was given, so gitstate neither makes nor changes one.
"""
    key = {"name": keyed("BackupVaultName", "The name.", pattern=r"^[\w-]{2,50}$")}
    properties = {
        "kms_key_arn": member(
            "EncryptionKeyArn",
            "The ARN of the key for its backups, and not of an alias. By default, AWS's own.",
            pattern="^arn:.*:key/",
            immutable=True,
            open_ended=True,
        ),
        "policy": member("Policy", "Who may use the vault.", shape=POLICY, default=None),
        "notifications": member(
            "",
            "The topic that hears of its jobs, and of which.",
            picks={"sns_topic_arn": "SNSTopicArn", "backup_vault_events": "BackupVaultEvents"},
            read="Notifications",
            exact=True,
            default=None,
        ),
        "lock_configuration": member(
            "",
            "Keeps recovery points from being deleted early, and bounds how long new ones may be kept.",
            picks={"min_retention_days": "MinRetentionDays", "max_retention_days": "MaxRetentionDays"},
            read="Lock",
            exact=True,
            default=None,
        ),
    }
    outputs = {"arn": arn("backup:backup-vault:{name}")}
    plain = "notifications"
    permissions = Permissions(write=("backup:DeleteRecoveryPoint", "backup-storage:MountCapsule", *_KEY_ACTIONS))

    service = "backup"
    finds = Read("ListBackupVaults", "BackupVaultList")  # asked for a vault that doesn't exist, AWS denies access
    details = [_POLICY, Read("GetBackupVaultNotifications", only="notifications", unless=_UNSET)]
    built_in = (
        "BackupVaultName == 'Default' || contains(BackupVaultName, '/') || (VaultType && VaultType != 'BACKUP_VAULT')"
    )
    creates = Create("CreateBackupVault", taken="AlreadyExistsException", later="notifications lock_configuration")
    updates = [
        Patch("PutBackupVaultNotifications", "notifications", clears="DeleteBackupVaultNotifications"),
        Patch("PutBackupVaultLockConfiguration", "lock_configuration", clears="DeleteBackupVaultLockConfiguration"),
        Patch("PutBackupVaultAccessPolicy", "policy", clears="DeleteBackupVaultAccessPolicy"),
    ]
    deletes = Call("DeleteBackupVault")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTags", ResourceArn="{arn}")
    data = [Sometimes("recovery points", _POINTS), Data("policy statements that no commit declared")]
    terraform = InTerraform(options={"force": "force_destroy"})
    absent = ("ResourceNotFoundException",)
    passing = {"InvalidParameterValueException:Provided principal is not valid": 2}

    def tidied(self, document: Reply) -> Reply:
        is_locked = document.get("Locked") or document.get("MinRetentionDays") or document.get("MaxRetentionDays")
        shown = {"Notifications": document.get("SNSTopicArn"), "Lock": is_locked}
        return document | {name: document for name, is_set in shown.items() if is_set}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "lock_configuration" in changes and described(live).document.get("LockDate"):
            remedy = "Make `lock_configuration` say what the vault has, or list it under `ignore`."
            raise ProviderError(f"the vault {live.id} is locked in compliance mode", remedy)
        if changes.get("lock_configuration") == {}:  # a lock with no bounds, which would pass for none
            self.send("PutBackupVaultLockConfiguration", self.facts(live))
            changes = {name: value for name, value in changes.items() if name != "lock_configuration"}
        super().change(live, desired, changes)

    def parts(self, live: Live) -> dict[str, str]:
        reply: Reply = next(emulator.held(self.items(_POLICY, self.facts(live))), {})
        return additions.in_policy(live, POLICY.read(reply.get("Policy")))

    def remove(self, live: Live, force: bool) -> None:
        """A recovery point takes a while to go, and holds the vault until then."""
        facts = self.facts(live)
        points = list(emulator.held(self.items(_POINTS, facts))) if force else []
        for point in (each for each in points if each.get("Status") != "DELETING"):
            self.send(
                Call("DeleteRecoveryPoint", unless=self.absent), facts, {"RecoveryPointArn": point["RecoveryPointArn"]}
            )
        if points:
            raise Unfinished("its recovery points to be deleted")
        self.send(self.deletes, facts)

    def delete(self, live: Live, force: bool) -> None:
        try:
            super().delete(live, force)
        except ProviderError:
            if any(each.get("BackupVaultName") == live.id for each in self.items(self.finds, {})):
                raise
