"""What a command asks of a planner."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from gitstate.changes.model import Purpose
from gitstate.config import Tree
from gitstate.diagnostics import Failure, did_you_mean, error
from gitstate.history.ranges import Range
from gitstate.live.found import ObjectId
from gitstate.live.scan import QUIET, ScanListener
from gitstate.values.inputs import Inputs


@dataclass(frozen=True)
class Request:
    span: Range
    inputs: Inputs
    dry_run: bool = False
    purpose: Purpose = "range"
    lookback: int = 0
    bounded: bool = True  # or else all history is read while no applied commit is on record
    exclude: tuple[str, ...] = ()  # addresses, in which `*` is special
    replace: tuple[str, ...] = ()  # addresses, as for `exclude`, whose objects are made anew in any case
    replaceable: Collection[str] | None = None  # if `replace` was approved for only some objects, their ids
    skipped_parameters: tuple[str, ...] = ()  # for `drift`: whatever value they gave is right
    allow_mass_delete: bool = False
    changed: bool = False  # read only what config has changed
    destroy: bool = False  # plan for a head that declares nothing
    undoing: bool = False  # it is a rollback
    just_made: Collection[ObjectId] = ()  # by this same run, so undoing them is no mass delete
    returns: Mapping[ObjectId, str] = field(default_factory=dict)  # what this same run adopted, and from whom
    scan_listener: ScanListener = QUIET  # for `orphans`

    @property
    def may_delete_all(self) -> bool:
        return self.allow_mass_delete or self.destroy

    @property
    def shown_head(self) -> str | None:
        return None if self.destroy else self.span.merging or self.span.head

    def check_parameters(self, tree: Tree) -> None:
        for option, names in (("--set", self.inputs.parameters), ("--skip-parameter", self.skipped_parameters)):
            if unknown := [name for name in names if name not in tree.parameters]:
                message = f"{option} {unknown[0]}: the config has no such parameter."
                remedy = did_you_mean(unknown[0], tree.parameters) or "List it under `parameters` in gitstate.yaml."
                raise Failure(error("unknown_parameter", message, remedy))
