"""What Terraform holds to be sensitive, on top of what `discover` recognises by itself."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from gitstate.sdk import TerraformProvider, TerraformType, Values
from gitstate.terraform.adopt.state_json import Recorded, Shown
from gitstate.values.inputs import Inputs, texts

_DISTINCTIVE = 8  # shorter text is a secret only where it stands alone


class KnowingInputs(Inputs):
    def __init__(self, environ: Mapping[str, str], shown: Shown, tables: Collection[TerraformProvider]) -> None:
        super().__init__({}, environ)
        entries = {name: row for table in tables for name, row in table.types.items()}
        identifiers = {name: table.identifiers for table in tables for name in table.types}
        hidden = [[*_sensitive(each, entries.get(each.type)).values()] for each in shown.recorded]
        # An id that somebody keeps in a secret is still wanted wherever else it stands.
        ids = [each.attributes.get(name) for each in shown.recorded for name in identifiers.get(each.type, ())]
        public = "\n".join(texts(ids))
        self._known = {text for text in (*shown.secrets, *texts(hidden)) if text not in public}
        self._long = [text for text in self._known if len(text) >= _DISTINCTIVE]
        self.hide(self._long)

    def secrets_in(self, value: Any) -> set[str]:
        is_held = any(text in self._known or any(each in text for each in self._long) for text in texts(value))
        return super().secrets_in(value) | ({"terraform"} if is_held else set())


def withheld(instance: Recorded, row: TerraformType) -> set[str]:
    """The native properties to leave out whole, since a secret may be anywhere in a document or a block."""
    names, specs = set(_sensitive(instance, row)), row.native.properties
    if row.part:
        names = {row.becomes} if names and row.becomes else set()
    return {name for name in names if name in specs and not specs[name].entries}


def _sensitive(instance: Recorded, row: TerraformType | None) -> Values:
    """A schema marks an attribute for all objects, where the native type can tell which of them have a plain value."""
    plain = set(row.native.hidden({})).difference(row.native.hidden(instance.attributes)) if row else ()
    return {name: hidden for name, hidden in instance.sensitive.items() if hidden and name not in plain}
