"""One check's repository, and the moves that the checks are made of. The object under test has the address `it`."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from gitstate.sdk import Marking, ResourceType, Values
from gitstate.sdk.testing.case import Case
from gitstate.sdk.testing.project import Project, Result, require
from gitstate.sdk.testing.witness import Witness


class Trial:
    has_server_alone = True  # so that it may adopt all that `discover` finds

    def __init__(self, witness: Witness, case: Case, folder: Path) -> None:
        self.witness, self.case, self.kind = witness, case, witness.kind
        self.is_marked = self.kind.marking is not Marking.NEVER
        self.given = case.given
        self.doing = "at the start"
        self.project = Project.init(folder)
        self.name_project("shop")

    def name_project(self, name: str) -> None:
        providers = json.dumps({self.witness.provider.name: self.witness.settings}, default=str)
        self.project.header = f"version: 1\nproject: {name}\nproviders: {providers}\n"
        self._owner = f"{name}/default"

    @property
    def kinds(self) -> list[type[ResourceType]]:
        names = {self.kind.name, *(resource["type"] for resource in self.given.values())}
        return [kind for kind in self.witness.provider.types if kind.name in names]

    def audit(self, *uses: str) -> None:
        """`uses` are the fields of `Permissions` that were needed, beyond `read`."""
        allowed = {
            action for kind in self.kinds for use in ("read", *uses) for action in getattr(kind.permissions, use)
        }
        self.witness.audit(allowed, "write" in uses)

    def declare(self, properties: Values, *, status: int = 0, **options: Any) -> Result:
        it = {"type": self.kind.name, "key": self.case.key, "properties": {**self.case.base, **properties}}
        options |= {"deletion": self.case.deletion} if self.case.deletion else {}
        return self.apply({**self.given, "it": it | options}, status=status)

    def apply(self, resources: Values, top: str = "", status: int = 0) -> Result:
        self.project.commit(resources, top)
        result = self.project.reconcile(status=status)
        self.audit(*([] if status else ["write"]))
        return result

    def expect(self, result: Result, wanted: Mapping[str, Collection[str] | None], hint: str = "") -> None:
        """`wanted` maps each "ACTION ADDRESS" to the properties in its diff, or to `None` for any."""
        diffs = [change["diff"] for change in result.document["changes"]]
        made = dict(zip(result.changes, diffs, strict=True))
        is_right = sorted(result.changes) == sorted(wanted) and all(
            names is None or set(names) == made[change].keys() for change, names in wanted.items()
        )
        listed = ", ".join(f"{change} {sorted(names or ()) or ''}".strip() for change, names in wanted.items())
        require(is_right, f"Expected {listed or 'no change'}, but the run had {json.dumps(made)}. {hint}".strip())

    def settled(self) -> None:
        self.doing += ", and running again"
        hint = "`find` must read back what was written, as config spells it or as the field's `normalize` equates."
        self.expect(self.project.reconcile(), {}, hint)
        self.audit()

    def see(self, expected: Values) -> None:
        see: Callable[[Values], object] = self.witness.see
        require(not expected or see(expected) is None, "`see` must assert, and return nothing.")

    def expect_owners(self, *wanted: str | None) -> None:
        owners = list(self.witness.owners())
        require(owners == list(wanted), f"`owners` should give {list(wanted)}, and gives {owners}.")

    def expect_ours(self) -> None:
        self.expect_owners(self._owner if self.is_marked else None)
