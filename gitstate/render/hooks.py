"""Gives a chart's hooks the order that Helm runs them in, or refuses those that no one file can express."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from gitstate.config.problems import Problem
from gitstate.diagnostics import some
from gitstate.render.nodes import Edit, child, setting, text_at
from gitstate.render.programs import Note

_BEFORE, _AFTER = {"pre-install", "pre-upgrade"}, {"post-install", "post-upgrade"}
_RELEASE = "render.gitstate/release"


@dataclass(frozen=True, eq=False)
class _Hook:
    node: yaml.Node
    kind: str
    name: str
    events: frozenset[str]
    weight: int

    def __str__(self) -> str:
        return f"{self.kind} {self.name} ({', '.join(sorted(self.events))})"

    @property
    def runs(self) -> bool:
        return self.kind in ("Job", "Pod")

    @property
    def rank(self) -> tuple[int, bool, str]:
        """Helm takes them one at a time, by weight and then name. Only the order of those that run can show."""
        return self.weight, self.runs, self.name if self.runs else ""


class Hooks:
    """`chosen` is the recipe's `hooks`."""

    def __init__(self, objects: Sequence[yaml.Node], chosen: Mapping[str, str], note: Note) -> None:
        hooks = list(filter(None, map(_hook, objects)))
        if unmatched := [name for name in chosen if all(hook.name != name for hook in hooks)]:
            names = some([hook.name for hook in hooks]) or "none"
            raise Problem("unknown_hook", f"its `hooks` names {unmatched[0]}, and the chart's hooks are: {names}.")
        places = {hook: _place(hook, chosen.get(hook.name)) for hook in hooks}
        if unclear := [hook for hook, place in places.items() if place is None]:
            raise _refusal(unclear, chosen)
        if idle := [str(hook) for hook, place in places.items() if place == "skip" and hook.name not in chosen]:
            note("hooks_left_out", f"these hooks are left out, since no install or upgrade runs them: {some(idle)}.")
        self.left_out = {hook.node for hook, place in places.items() if place == "skip"}
        self._stages = {hook.node: (hook, 0) for hook, place in places.items() if place == "with"}
        for side in ("before", "after"):
            group = [hook for hook, place in places.items() if place == side]
            ranks = sorted({hook.rank for hook in group})
            first = 1 if side == "after" else -len(ranks)
            self._stages |= {hook.node: (hook, first + ranks.index(hook.rank)) for hook in group}

    def edits(self, node: yaml.Node, release: str) -> Iterator[Edit]:
        """`release` is a digest of all the objects."""
        if node not in self._stages:
            return
        hook, stage = self._stages[node]
        notes: dict[str, Any] = {"gitstate/stage": str(stage)}
        if hook.kind == "Job":
            if child(node, "spec", "ttlSecondsAfterFinished"):  # a Job that is gone would run again in each run
                yield from setting(child(node, "spec"), ["ttlSecondsAfterFinished"], None)
            if any(event.endswith("-upgrade") for event in hook.events):  # a new template replaces the Job
                yield from setting(child(node, "spec", "template"), ["metadata", "annotations", _RELEASE], release)
            else:
                notes["gitstate/ignore"] = "spec"
        written = child(node, "metadata", "annotations")
        for name in (name for name in notes if not child(written, name)):
            yield from setting(written, [name], notes[name])


def _hook(node: yaml.Node) -> _Hook | None:
    notes = child(node, "metadata", "annotations")
    events = frozenset(text_at(notes, "helm.sh/hook").lower().replace(",", " ").split())
    if not events or "crd-install" in events:
        return None
    name = text_at(node, "metadata", "name") or text_at(node, "metadata", "generateName")
    weight = re.fullmatch(r"[-+]?[0-9]{1,18}", text_at(notes, "helm.sh/hook-weight"))
    return _Hook(node, text_at(node, "kind"), name, events, int(weight[0]) if weight else 0)


def _place(hook: _Hook, choice: str | None) -> str | None:
    """None if it takes the user to say. An install and an upgrade are the same file, so they can't differ."""
    if choice == "skip" or not (events := hook.events & (_BEFORE | _AFTER)):
        return "skip"
    if _is_unfit(hook):
        return None
    is_mixed = bool(events & _BEFORE and events & _AFTER)
    if not choice and hook.runs and (is_mixed or all(event.endswith("-upgrade") for event in events)):
        return None
    return choice or ("before" if events & _BEFORE else "after")


def _is_unfit(hook: _Hook) -> bool:
    return hook.kind == "Pod" or not text_at(hook.node, "metadata", "name")


def _refusal(hooks: Sequence[_Hook], chosen: Mapping[str, str]) -> Problem:
    def why(hook: _Hook) -> str:
        if _is_unfit(hook):
            return "is not a Job with a name, so it can only be skipped"
        if hook.events & _BEFORE and hook.events & _AFTER:
            return "can't run both before and after the other objects"
        return "would run on the first install too"

    guesses = {h.name: "skip" if _is_unfit(h) else "before" if h.events & _BEFORE else "after" for h in hooks}
    remedy = (
        "Say in the recipe whether each runs `before`, `with` or `after` the other objects, or is to `skip`. A first "
        f"install may need another answer than upgrades do.\n  hooks: {json.dumps({**chosen, **guesses})}"
    )
    return Problem("hook_unclear", "\n".join(f"the hook {hook} {why(hook)}." for hook in hooks), remedy)
