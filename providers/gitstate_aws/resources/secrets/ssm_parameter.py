from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Unfinished, Values, generation
from gitstate_aws import emulator, tags
from gitstate_aws.client import WORTH_A_PAGE, Reply, batches
from gitstate_aws.declared.tagging import TagCalls, Tagged
from gitstate_aws.errors import DENIED, Absent
from gitstate_aws.fields import TEXT, allow, one_of, present, text
from gitstate_aws.resource import Problems
from gitstate_aws.secret_values import GENERATION_TAG, SecretValue, generated, generation_tag, rotation_tag
from gitstate_aws.tags import Tags

_VALUE = SecretValue("value")
_VALUE_SCHEMA = {**TEXT, "minLength": 1, "maxLength": 8192}
_DETAILS = {"description": "Description", "tier": "Tier", "key_id": "KeyId", "allowed_pattern": "AllowedPattern"}
_DEFAULT_KEY = "alias/aws/ssm"
_DECLARED_TAG = "gitstate:declared-at"  # the `version` at which a secret value last came from config
_PUBLIC = "/aws/service/"  # AWS's own parameters, which are in no account and have no tags


class Parameter(Tagged):
    name = "aws.ssm_parameter"
    doc = "A value in Systems Manager's Parameter Store. Its `id` is its name."
    example = """\
greeting:
  type: aws.ssm_parameter
  key: {name: /shop/greeting}
  properties: {type: String, value: hello}
session_key:
  type: aws.ssm_parameter
  key: {name: /shop/session-key}
  properties:
    type: SecureString
    generate: {length: 48}
"""
    notes = """\
Give exactly one of `value`, `value_wo` and `generate`. A `SecureString`'s value is never shown.

`value` is read and compared on every run, so drift is repaired and planning needs `kms:Decrypt` for a key of your own.
With `value_wo` or `generate`, a plan never decrypts it; `value_wo_version` is kept in the tag `gitstate:value-version`,
and `generate.version` in `gitstate:generation`.
SSM can't change any setting without a value, so such an update reads the current value and writes it back.

It holds data while its value is generated, or was set by anyone else. To tell, a `SecureString` or a parameter with
`value_wo` has the tag `gitstate:declared-at`, with the last `version` that config gave.

`name` and `/name` are one parameter. A replacement waits 30 seconds between the delete and the create, as SSM asks.
With `lookup: true`, a name under `/aws/service/` reads one of AWS's public parameters, such as an image's id.
"""
    key = {
        "name": text(
            "The name, or a path such as `/shop/greeting`.",
            r"^([a-zA-Z0-9_.-]+|(/[a-zA-Z0-9_.-]+){1,15})$",
            required=True,
            normalize=lambda name: name if name.count("/") > 1 else _path(name),
        )
    }
    properties = {
        "type": Field(one_of("String", "StringList", "SecureString"), "`SecureString` is encrypted.", required=True),
        "value": Field(_VALUE_SCHEMA, "The value. A `StringList`'s items are separated by commas."),
        **_VALUE.fields(_VALUE_SCHEMA),
        "description": Field({**TEXT, "maxLength": 1024}, "What the parameter is for.", default=""),
        "tier": Field(
            one_of("Standard", "Advanced"),
            "`Advanced` holds 8 KB and not 4, at a charge. There is no way back but a new parameter.",
            immutable=lambda before, after: bool(before == "Advanced"),
        ),
        "key_id": text("The KMS key of a `SecureString`.", r"^[a-zA-Z0-9:/_-]{1,256}$", default=_DEFAULT_KEY),
        "allowed_pattern": text("A regular expression that values must match.", default=""),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The parameter's ARN.", identifies=True, from_key=True),
        "version": Output("Counts its changes.", changes_with=("type", "value", "generate", _VALUE.version, *_DETAILS)),
    }
    permissions = allow(
        "ssm",
        read="GetParameters DescribeParameters ListTagsForResource",
        write="PutParameter DeleteParameter AddTagsToResource RemoveTagsFromResource",
        also=Permissions(read=("kms:Decrypt",), write=("kms:Encrypt", "kms:GenerateDataKey")),
    )
    plain = "key_id allowed_pattern"

    service = "ssm"
    tag_calls = TagCalls("AddTagsToResource", "RemoveTagsFromResource", ResourceId="{id}", ResourceType="Parameter")
    absent = ("ParameterNotFound", "InvalidResourceId")

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._blocked_until: dict[str, float] = {}
        self._dropped: set[str] = set()

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        def paths(declared: Sequence[Desired]) -> set[str]:
            return {_path(name) for each in declared if isinstance(name := each.key["name"], str)}

        self._dropped = paths(past) - paths(head)

    def predict(self, key: Values) -> Values:
        arn = self.connection.arn("ssm", f"parameter/{_path(key['name'])}")
        if key["name"].startswith(_PUBLIC):
            arn = arn.replace(self.connection.account_id, "", 1)
        return {"id": key["name"], "arn": arn}

    def scan(self) -> Iterable[Query]:
        names = (item["Name"] for item in self.api.items("DescribeParameters", "Parameters", MaxResults=50))
        return [Query({"name": name}) for name in names if not _path(name).startswith("aws/")]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.steadily(self._find, queries)

    def _find(self, queries: Sequence[Query]) -> list[list[Live]]:
        clear = {query.key["name"] for query in queries if "value" in query.wanted}
        found = self._get({query.key["name"] for query in queries} - clear, False) | self._get(clear, True)
        existing = [query for query in queries if _path(query.key["name"]) in found]
        details = self._details({query.key["name"] for query in existing if query.wanted & _DETAILS.keys()})
        # Each write reads the parameter's own tags first, so a search that lags can't lead to a wrong one.
        need_tags = {_path(query.key["name"]) for query in existing if _needs_tags(query)}
        need_tags |= self._dropped  # whether each was created or adopted decides its fate, and no search shows that
        marks = self._marks([item["Name"] for path, item in sorted(found.items()) if path not in need_tags])

        def complete(query: Query) -> list[Live]:
            item = found.get(_path(query.key["name"]))
            if item is None:
                return []
            name = item["Name"]
            outputs = {**self.predict(query.key), "version": item["Version"]}
            properties = {"type": item["Type"], **details.get(_path(name), {})}
            if "value" in query.wanted:
                properties["value"] = item["Value"]
            if name in marks:
                return [Live(name, marks[name][tags.OWNER], properties, outputs, creator=marks[name].get(tags.CREATOR))]
            tagged = {} if name.startswith(_PUBLIC) else self._tags(name)
            properties |= {**_VALUE.recorded(tagged), **generated(tagged, str(item["Version"]))}
            return [self.live(name, tagged, properties, outputs)]

        return self.connection.runtime.map(complete, queries)

    def _marks(self, names: list[str]) -> dict[str, dict[str, str]]:
        """The marks of those that have the first one's. SSM lists no tags, but it does search by them."""
        names = [name for name in names if not name.startswith(_PUBLIC)]
        first = self._tags(names[0]) if len(names) >= WORTH_A_PAGE else {}
        marks = {name: first[name] for name in (tags.OWNER, tags.CREATOR) if name in first}
        if tags.OWNER not in marks:
            return {}

        def search(batch: Sequence[str]) -> set[str]:
            marked = ({"Key": f"tag:{name}", "Option": "Equals", "Values": [value]} for name, value in marks.items())
            return self.api.spot(
                batch,
                "DescribeParameters",
                lambda page: (item["Name"] for item in page.get("Parameters", ())),
                ParameterFilters=[_named(batch), *marked],
                MaxResults=50,
            )

        spotted = self.connection.runtime.map(search, batches(names, 50))
        return dict.fromkeys(set().union(*spotted), marks)

    def fresh_tags(self, live: Live) -> Tags:
        return self._tags(live.id)

    def _tags(self, name: str) -> dict[str, str]:
        reply = self.api.read("ListTagsForResource", ResourceType="Parameter", ResourceId=name)
        return tags.from_pairs(reply.get("TagList"))

    def _get(self, names: Iterable[str], decrypt: bool, *unless: str) -> dict[str, Reply]:
        replies = self.connection.runtime.map(
            lambda batch: self.api.read("GetParameters", unless=unless, Names=batch, WithDecryption=decrypt),
            batches(sorted(names), 10),
        )
        return {_path(item["Name"]): item for reply in replies for item in reply.get("Parameters", ())}

    def _value(self, name: str, *unless: str) -> str | None:
        return self._get([name], True, *unless).get(_path(name), {}).get("Value")

    def _details(self, names: set[str]) -> dict[str, Values]:
        details: dict[str, Values] = {}
        for batch in batches(sorted(names), 50):
            filters = [_named(batch)]
            for item in self.api.items("DescribeParameters", "Parameters", ParameterFilters=filters, MaxResults=50):
                found = present({name: item.get(member) for name, member in _DETAILS.items()})
                details[_path(item["Name"])] = {"tier": "Standard", **self.defaults(*_DETAILS), **found}
        if missing := [name for name in names if _path(name) not in details]:
            raise Absent(f"ssm:DescribeParameters does not list {missing[0]}")
        return details

    def create(self, desired: Desired) -> Live:
        wanted, name = desired.properties, desired.key["name"]
        if self.connection.runtime.now() < self._blocked_until.get(_path(name), -math.inf):
            raise Unfinished("the deleted parameter's name to be free")
        tagged = tags.at_creation(desired) | _VALUE.version_tag(wanted) | generation_tag(wanted)
        tagged |= {_DECLARED_TAG: "1"} if _is_tracked(wanted) else {}
        reply = self._put(
            name, _VALUE.initial(wanted), wanted, taken=["ParameterAlreadyExists"], Tags=tags.to_pairs(tagged)
        )
        properties = (
            self.defaults()
            | {each: wanted[each] for each in wanted.keys() - {_VALUE.write_only}}
            | {**generated(tagged, "")}
        )
        return self.live(name, tagged, properties, {**self.predict(desired.key), "version": reply["Version"]})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        value, edits = _VALUE.changed(desired.properties, changes), _VALUE.version_tag(changes)
        # Credentials that may write a value and not read it send it unseen.
        if _VALUE.is_resend(changes) and value == self._value(live.id, *DENIED):
            value = None
        if value is not None or changes.keys() & {"type", *_DETAILS}:
            # An overwrite forgets what it is not given, the KMS key above all.
            path = _path(live.id)
            current = self._get([live.id], value is None).get(path)
            if current is None:
                raise Absent(f"ssm:GetParameters does not list {live.id}")
            wanted = {"type": current["Type"], **self._details({live.id})[path], **changes}
            revision = str(current["Version"])
            if "generate" in changes:
                self.retag(live, rotation_tag(live, changes, revision))
                edits |= generation_tag(changes)
            elif live.properties.get("generate") and " " in self._tags(live.id).get(GENERATION_TAG, ""):
                self.retag(live, generation_tag(live.properties))  # or this write would pass for a rotation that failed
            is_ours = _is_tracked({**wanted, **desired.properties}) and (
                value is not None or "value" in desired.properties or self._tags(live.id).get(_DECLARED_TAG) == revision
            )
            value = value or current["Value"]
            reply = self._put(live.id, value, wanted, Overwrite=True, DataType=current.get("DataType"))
            edits |= {_DECLARED_TAG: str(reply["Version"])} if is_ours else {}
            if "generate" in changes:
                self.until_read(lambda: self._get([live.id], False).get(path, {}).get("Version", 0) >= reply["Version"])
        self.retag(live, edits)

    def previous(self, live: Live) -> Values:
        names = [f"{live.id}:{live.outputs['version'] - 1}"]
        items = self.api.read("GetParameters", Names=names, WithDecryption=True).get("Parameters", ())
        return {"value": items[0]["Value"]} if items else {}

    def contents(self, live: Live) -> str | None:
        if (item := self._get([live.id], False).get(_path(live.id))) is None:
            return None
        is_plain = item["Type"] != "SecureString"
        declared_at = self._tags(live.id).get(_DECLARED_TAG)
        return _VALUE.loss(
            live,
            lambda: item["Value"] if is_plain else self._value(live.id),
            is_ours=declared_at == str(item["Version"]) if declared_at else None,
            is_accounted_for=item["Version"] in (1, *(each.get(_VALUE.version) for each in live.declared)),
        )

    def _put(self, name: str, value: str | None, wanted: Values, **more: Any) -> Reply:
        details: dict[str, Any] = {member: wanted.get(each) for each, member in _DETAILS.items()}
        if wanted["type"] != "SecureString":
            details["KeyId"] = None
        return self.api.write("PutParameter", Name=name, Value=value, Type=wanted["type"], **details, **more)

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteParameter", Name=live.id)
        if not emulator.frees_parameter_names_at_once(self.api):
            runtime = self.connection.runtime
            self._blocked_until[_path(live.id)] = runtime.now() + runtime.lag

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from _VALUE.conflicts(properties, required="type" in properties)
        if "key_id" in properties and properties.get("type") in ("String", "StringList"):
            yield "key_id", "only a `SecureString` has a key"

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        usual = {"tier": None} if properties.get("tier") == "Standard" else {}
        rotated = properties["generate"] if generation(properties.get("generate")) > 1 else {}
        # Of the ways to give a value, only `generate` neither reads nor writes that of a parameter that exists.
        return {**properties, **usual, "generate": rotated if properties["type"] == "SecureString" else None}

    @classmethod
    def hidden(cls, properties: Values) -> Iterable[str]:
        plain = properties.get("type") in ("String", "StringList")
        return [*super().hidden(properties), *(() if plain else ("value",))]


def _needs_tags(query: Query) -> bool:
    """A value that is looked up may be one that another project rotates."""
    return bool(query.wanted & {"tags", "generate", _VALUE.version}) or (query.lookup and "value" in query.wanted)


def _is_tracked(properties: Values) -> bool:
    """Whether config gives it a value that the run which deletes it may have nothing to compare with."""
    return _VALUE.write_only in properties or ("value" in properties and properties["type"] == "SecureString")


def _named(names: Sequence[str]) -> Values:
    return {"Key": "Name", "Option": "Equals", "Values": names}


def _path(name: str) -> str:
    """SSM takes `name` and `/name` for the same parameter."""
    return name.removeprefix("/")
