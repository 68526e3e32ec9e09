"""What a command asks of a planner."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from gitstate.history.ranges import Range
from gitstate.live.found import ObjectId
from gitstate.plan.model import Purpose
from gitstate.values.inputs import Inputs


@dataclass(frozen=True)
class Request:
    span: Range
    inputs: Inputs
    dry_run: bool = False
    purpose: Purpose = "range"
    lookback: int = 0
    exclude: tuple[str, ...] = ()  # addresses, in which `*` is special
    allow_mass_delete: bool = False
    changed: bool = False  # read only what config has changed
    destroy: bool = False  # plan for a head that declares nothing
    just_made: Collection[ObjectId] = ()  # by this same run, so undoing them is no mass delete
    returns: Mapping[ObjectId, str] = field(default_factory=dict)  # what this same run adopted, and from whom
