"""The Terraform types that a declaration gives."""

from __future__ import annotations

from gitstate.sdk import Live, Marking, TerraformType, Values
from gitstate_aws import catalog
from gitstate_aws.declared import DeclaredType, described
from gitstate_aws.declared.calls import filled


def types_of(kind: type[DeclaredType]) -> dict[str, TerraformType]:
    how = kind.terraform
    if how is None:
        return {}

    def seed(attributes: Values, live: Live) -> Values:
        known = {name: value for name, value in live.outputs.items() if value and kind.outputs[name].identifies}
        facts = {**described(live).document, **described(live).key, **live.outputs, **attributes, "id": live.id}
        return {**known, "id": filled(how.id, facts)}

    ours = ("tags.Name" if name == "tags" else name for name in kind.key)
    key = {name: theirs for name in ours if (theirs := how.key.get(name, name))}
    options = {"key": key, "seed": seed, "marked": kind.marking is not Marking.NEVER}
    if not options["marked"]:
        parents = (
            (key.get(name, name), catalog.known(spec.parent_type)) for name, spec in kind.parent_members().items()
        )
        options["parent"] = next(parents, None)
    entry = TerraformType(kind, **{**options, **how.options})
    return dict.fromkeys(how.names.split() or [kind.name.replace(".", "_")], entry)
