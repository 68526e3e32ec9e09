"""The listed types that need more than their line."""

from __future__ import annotations

from gitstate.sdk import Field, Live, Values
from gitstate_aws.declared import described
from gitstate_aws.declared.calls import filled
from gitstate_aws.terraform.listed.lookup import Listed


class LayerVersion(Listed):
    """It has no mark, so only its code's hash shows that a commit can publish it again."""

    properties = {"source_code_hash": Field({}, ""), "skip_destroy": Field({}, "")}

    def contents(self, live: Live) -> str | None:
        if live.declared and all(each.get("skip_destroy") is True for each in live.declared):
            return None
        item = described(live).document
        version = self.api.read("GetLayerVersion", LayerName=item["layer_name"], VersionNumber=item["Version"])
        code = version["Content"]["CodeSha256"]
        is_declared = any(each.get("source_code_hash") == code for each in live.declared)
        return None if is_declared else "code whose `source_code_hash` no commit declared"


class Keyspaces(Listed):
    def remove_tags(self, live: Live, names: list[str]) -> None:
        """The call takes their values too."""
        tagged = described(live).tagged
        if pairs := [{"key": name, "value": tagged[name]} for name in names if name in tagged]:
            self.api.write("UntagResource", resourceArn=live.outputs["arn"], tags=pairs)


class TaskSet(Listed):
    @classmethod
    def seed(cls, attributes: Values, live: Live) -> Values:
        """The provider reads `service` and `cluster` out of the id, so it spells them as the code does."""
        spelled = {name: attributes[name] for name in cls.line.inherited if name in attributes}
        return {**super().seed(attributes, live), "id": filled(cls.line.id, {**described(live).document, **spelled})}


ODD: dict[str, type[Listed]] = {
    "ecs_task_set": TaskSet,
    "keyspaces_keyspace": Keyspaces,
    "keyspaces_table": Keyspaces,
    "lambda_layer_version": LayerVersion,
}
