"""The shapes of a type's members, from the committed extract of botocore's model in `extracts/`.

Config's names come from there and never from the installed botocore, so every machine reads a commit alike.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.declared.shapes import Entries, Items, OnlyItem, Record, Scalar, Shape, Slot

FOLDER = Path(__file__).with_name("extracts")

_NOTHING = Scalar({"not": {}, "description": "Run `make extracts`."})


@dataclass(frozen=True)
class Nested:
    """What the model doesn't say of a member below a property."""

    name: str = ""  # config's, if not the extract's
    default: Any = None
    ordered: bool = False  # a list whose order means something
    single: bool = False  # a list of at most one, for which config has the item
    shape: Shape | None = None
    required: bool | None = None
    read: str = ""  # where a read has it, if that is another place
    omit: bool = False  # config can't say it


def path_of(type_name: str) -> Path:
    return FOLDER / f"{type_name.removeprefix('aws.')}.json"


def load(type_name: str) -> dict[str, Any]:
    path = path_of(type_name)
    return {"members": {}, "records": {}} | (json.loads(path.read_bytes()) if path.exists() else {})


class Extract:
    def __init__(self, type_name: str, nested: Mapping[str, Nested]) -> None:
        """`nested` goes by the API's names: `Member` wherever it is, or `Structure.Member`."""
        self._data, self._nested = load(type_name), nested
        self._records: dict[str, Record] = {}

    def shape(self, name: str, ordered: bool, single: bool) -> Shape:
        entry = self._data["members"].get(name)
        return self._shape(entry, ordered, single) if entry else _NOTHING

    def _shape(self, entry: Values, ordered: bool = False, single: bool = False) -> Shape:
        bounds = entry.get("bounds", {})
        match entry["type"]:
            case "record":
                return self._record(entry["of"])
            case "list":
                return (
                    OnlyItem(self._shape(entry["of"])) if single else Items(self._shape(entry["of"]), ordered, bounds)
                )
            case "map":
                return Entries() if entry["of"]["type"] == "string" else Entries(self._shape(entry["of"]))
            case "time":
                return Scalar({"type": "string"}, spell=_moment)
            case "document":
                return Scalar({})
        return Scalar({"type": entry["type"], **bounds})

    def _record(self, structure: str) -> Record:
        if structure not in self._records:
            slots: dict[str, Slot] = {}
            self._records[structure] = Record(slots)  # first, since it may hold its like
            for path, entry in self._data["records"][structure].items():
                said = self._nested.get(f"{structure}.{path}") or self._nested.get(path) or Nested()
                if not said.omit:
                    required = entry.get("required", False) if said.required is None else said.required
                    shape = said.shape or self._shape(entry, said.ordered, said.single)
                    slots[said.name or entry["name"]] = Slot(path, shape, required, said.default, said.read)
        return self._records[structure]


def _moment(value: str | datetime) -> str:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except ValueError:
        raise ValueError("expected a time such as 2030-01-31T12:00:00Z") from None
    return (moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y-%m-%dT%H:%M:%SZ")
