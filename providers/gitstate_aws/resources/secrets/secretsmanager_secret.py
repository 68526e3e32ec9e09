from __future__ import annotations

import hashlib
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gitstate.sdk import AlreadyExists, Desired, Field, Live, Output, Permissions, ProviderError, Query, Values
from gitstate_aws import additions, policy, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import TagCalls, Tagged
from gitstate_aws.errors import DENIED
from gitstate_aws.fields import TEXT, allow, present, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.secret_values import GENERATION_TAG, VERSION_TAG, SecretValue, generated, generation_tag, rotation_tag

_VALUE = SecretValue("secret_string")
_VALUE_SCHEMA = {**TEXT, "minLength": 1, "maxLength": 65536}
_DECLARED = "gitstate-"  # starts the id of each version whose value came from config
_FROM_CODE = (_DECLARED, "terraform-")


def _own_key(key: str) -> str | None:
    """DescribeSecret leaves out the default key, even if it was named."""
    return None if key.rpartition(":")[2] == "alias/aws/secretsmanager" else key


def _version_id(properties: Values) -> Values:
    """Random, so it says nothing of the value."""
    return {"ClientRequestToken": _DECLARED + secrets.token_hex(16)} if _VALUE.is_declared(properties) else {}


def _revision(item: Reply) -> str:
    """Stands for the id of the current version, which may have characters that a tag can't."""
    current = [id for id, stages in item.get("VersionIdsToStages", {}).items() if "AWSCURRENT" in stages]
    return hashlib.sha256("".join(current).encode()).hexdigest()[:16]


class Secret(NamedResource, Tagged):
    name = "aws.secretsmanager_secret"
    doc = "A secret in Secrets Manager. Its `id` is its ARN."
    example = """\
database_password:
  type: aws.secretsmanager_secret
  key: {name: shop/database-password}
  properties:
    description: The shop's database password
    generate: {length: 40}
"""
    notes = """\
Give at most one of `secret_string`, `secret_string_wo` and `generate`; with none, the value is left to others.
`secret_string` is read and compared on every run. With the other two, a plan doesn't compare the value;
`secret_string_wo_version` is kept in the tag `gitstate:value-version`, and `generate.version` in `gitstate:generation`.

It holds data while its value is generated, or was set by anyone else, and while its policy has a statement that no
commit declared. The id of a version that config gave starts with `gitstate-`.

A deleted secret can be recovered for 30 days, also with `deletion: force`, and meanwhile counts as absent. Declared
again, it is restored and given the declared value and settings; with `generate` it keeps the value it had. So
`--replace` too gives back the same secret and ARN, but a generated value is then made anew. One that awaits deletion
under another owner's mark, or none, is never restored: its create fails and says so.

moto can't clear a `description`, so that is tested only with botocore's Stubber.
"""
    key = {"name": text("The secret's name.", r"^[a-zA-Z0-9/_+=.@-]{1,512}$", required=True)}
    properties = {
        "secret_string": Field(_VALUE_SCHEMA, "The value.", sensitive=True, open_ended=True),
        **_VALUE.fields(_VALUE_SCHEMA),
        "description": Field({**TEXT, "maxLength": 2048}, "What the secret is for.", default=""),
        "kms_key_id": text(
            "A KMS key to use instead of the account's default.", "^.+$", default=None, normalize=_own_key
        ),
        "policy": policy.field("Who may use the secret.", default=None),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The secret's ARN, which ends in six random characters.", identifies=True)}
    permissions = allow(
        "secretsmanager",
        read="DescribeSecret GetSecretValue GetResourcePolicy",
        write="CreateSecret DeleteSecret RestoreSecret UpdateSecret PutSecretValue PutResourcePolicy"
        " DeleteResourcePolicy TagResource UntagResource",
        scan="ListSecrets",
        also=Permissions(read=("kms:Decrypt",), write=("kms:Encrypt", "kms:GenerateDataKey")),
    )
    plain = "kms_key_id policy"

    service = "secretsmanager"
    tag_calls = TagCalls("TagResource", "UntagResource", SecretId="{id}")
    absent = ("ResourceNotFoundException",)
    passing = {
        "MalformedPolicyDocumentException:unsupported principal": 1,
        "InvalidRequestException:for deletion": 1,  # just after a restore, or a delete without recovery
    }

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._to_generate: list[Any] = []

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._to_generate = [each.key["name"] for each in head if "generate" in each.properties]

    def scan(self) -> Iterable[Query]:
        listed = self.api.items("ListSecrets", "SecretList", MaxResults=100)
        return [Query({"name": item["Name"]}) for item in listed if not item.get("OwningService")]

    def key_for(self, id: str) -> Values | None:
        item = self.api.get("DescribeSecret", SecretId=id) if id.startswith("arn:") else None
        return {"name": item["Name"]} if item else None

    def read(self, query: Query) -> Live | None:
        item = self.api.get("DescribeSecret", SecretId=(query.lookup and query.id) or query.key["name"])
        return self._parse(item, query.wanted) if item and not item.get("DeletedDate") else None

    def _parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        arn, tagged = item["ARN"], tags.from_pairs(item.get("Tags"))
        properties = {"description": item.get("Description", ""), "kms_key_id": item.get("KmsKeyId") or None}
        if "secret_string" in wanted:  # a secret with no value yet gives the same code as a missing one
            properties["secret_string"] = self._value(arn)
        if "policy" in wanted:
            properties["policy"] = policy.read(self.api.read("GetResourcePolicy", SecretId=arn).get("ResourcePolicy"))
        properties |= {**_VALUE.recorded(tagged), **generated(tagged, _revision(item))}
        return self.live(arn, tagged, properties, {"arn": arn})

    def _value(self, arn: str, *unless: str) -> str | None:
        return self.api.read("GetSecretValue", unless=[*self.absent, *unless], SecretId=arn).get("SecretString")

    def create(self, desired: Desired) -> Live:
        wanted, name = desired.properties, desired.key["name"]
        if item := self.api.get("DescribeSecret", SecretId=name):
            return self._restore(item, desired)
        tagged = tags.at_creation(desired) | _VALUE.version_tag(wanted) | generation_tag(wanted)
        arn = self.api.write(
            "CreateSecret",
            taken=["ResourceExistsException"],
            Name=name,
            SecretString=_VALUE.initial(wanted),
            **_version_id(wanted),
            Description=wanted.get("description"),
            KmsKeyId=wanted.get("kms_key_id"),
            Tags=tags.to_pairs(tagged),
        )["ARN"]
        sent = {each: wanted[each] for each in wanted.keys() - {_VALUE.write_only, "generate", "policy"}}
        return self.live(arn, tagged, self.defaults() | sent | {**generated(tagged, "")}, {"arn": arn})

    def _restore(self, item: Reply, desired: Desired) -> Live:
        """Bring back our own deleted secret, as a new one would be."""
        name, owner = item["Name"], tags.from_pairs(item.get("Tags")).get(tags.OWNER)
        if not item.get("DeletedDate"):
            raise AlreadyExists(f"the secret {name} exists")
        if owner != desired.owner:
            raise ProviderError(
                f"the secret {name} awaits deletion, and {f'belongs to {owner}' if owner else 'has no owner mark'}",
                "Choose another name, or restore it with `aws secretsmanager restore-secret` and set `adopt`.",
            )
        self.api.write("RestoreSecret", SecretId=item["ARN"])
        live = self._parse(item, frozenset({"policy"}))
        wanted = self.defaults() | {each: desired.properties[each] for each in desired.properties.keys() - {"generate"}}
        changes = {each: value for each, value in wanted.items() if value != live.properties.get(each)}
        if "generate" in desired.properties and not item.get("VersionIdsToStages"):
            changes["secret_string"] = _VALUE.initial(desired.properties)
        self.update(live, desired, changes)
        wanted.pop(_VALUE.write_only, None)
        wanted["generate"] = live.properties["generate"]
        return self.live(live.id, tags.at_creation(desired), wanted, live.outputs)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        settings = {
            member: changes[name] or ""
            for name, member in (("description", "Description"), ("kms_key_id", "KmsKeyId"))
            if name in changes
        }
        if settings:
            self.api.write("UpdateSecret", SecretId=live.id, **settings)
        if changes.get("policy"):
            self.api.write("PutResourcePolicy", SecretId=live.id, ResourcePolicy=policy.render(changes["policy"]))
        elif "policy" in changes:
            self.api.write("DeleteResourcePolicy", SecretId=live.id)
        value = _VALUE.changed(desired.properties, changes)
        if "generate" in changes:
            self._rotate(live, changes, value)
        # Credentials that may write a value and not read it send it unseen.
        elif value is not None and not (_VALUE.is_resend(changes) and value == self._value(live.id, *DENIED)):
            self.api.write("PutSecretValue", SecretId=live.id, SecretString=value, **_version_id(desired.properties))
        self.retag(live, _VALUE.version_tag(changes))

    def _rotate(self, live: Live, changes: Values, value: str | None) -> None:
        self.retag(live, rotation_tag(live, changes, _revision(self.api.read("DescribeSecret", SecretId=live.id))))
        self.api.write("PutSecretValue", SecretId=live.id, SecretString=value)
        self.until_read(lambda: self._value(live.id) == value)
        self.retag(live, generation_tag(changes))

    def previous(self, live: Live) -> Values:
        reply = self.api.get("GetSecretValue", SecretId=live.id, VersionStage="AWSPREVIOUS")
        return present({"secret_string": reply.get("SecretString")})

    def contents(self, live: Live) -> str | None:
        versions = self.api.get("DescribeSecret", SecretId=live.id).get("VersionIdsToStages", {})
        if not versions:
            return None
        in_use = [id for id, stages in versions.items() if stages != ["AWSPREVIOUS"]]
        has_sign = any(id.startswith(_FROM_CODE) for id in versions)
        is_ours = all(id.startswith(_FROM_CODE) for id in in_use) if has_sign else None
        return _VALUE.loss(live, lambda: self._value(live.id), is_ours=is_ours, is_accounted_for=len(versions) == 1)

    def parts(self, live: Live) -> Mapping[str, str]:
        return additions.in_policy(live, self.api.get("GetResourcePolicy", SecretId=live.id).get("ResourcePolicy"))

    def remove(self, live: Live, force: bool) -> None:
        gone = ["InvalidRequestException:marked for deletion", "InvalidRequestException:marked deleted"]
        if live.properties.get(_VALUE.version) is not None:
            # Or a run that died just after restoring it would leave the old value looking current.
            self.api.write("UntagResource", unless=gone, SecretId=live.id, TagKeys=[VERSION_TAG])
        if live.id.partition(":secret:")[2].rpartition("-")[0] in self._to_generate:
            # It is being replaced, and the create will restore it. At version 0, the value is then generated anew.
            self.api.write("TagResource", unless=gone, SecretId=live.id, Tags=tags.to_pairs({GENERATION_TAG: "0"}))
        self.api.write("DeleteSecret", unless=gone, SecretId=live.id, RecoveryWindowInDays=30)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {**properties, "generate": None}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        return _VALUE.conflicts(properties, required=False)
