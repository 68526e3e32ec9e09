"""What `tf assess` found, for a person: each cause once, with its places."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitstate.diagnostics import Diagnostic
from gitstate.report.style import counted, paint

if TYPE_CHECKING:
    from gitstate.terraform.assess.assessment import Assessment

_MOST_PLACES = 3  # of an error; `--format json` has all


def assessment_lines(assessment: Assessment) -> list[str]:
    """Errors come last, where the eye lands."""
    groups: dict[tuple[str, str], list[Diagnostic]] = defaultdict(list)
    for each in sorted(assessment.diagnostics, key=lambda each: each.severity == "error"):
        groups[each.severity, each.code].append(each)
    lines = [line for group in groups.values() for line in (*_group_lines(group), "")]
    unseen = assessment.unseen_modules
    but = f"{counted(len(unseen), 'module')} could not be seen, and a run may yet refuse: {', '.join(unseen)}."
    if not assessment.ready:
        errors = [f"{len(group)} {code}" for (severity, code), group in groups.items() if severity == "error"]
        return [*lines, paint(f"Not ready: {', '.join(errors)}.", "red", bold=True), *([paint(but)] if unseen else [])]
    if unseen:
        return [*lines, paint("Ready as far as the code is here.", "yellow", bold=True), paint(but)]
    return [*lines, paint("Ready: gitstate finds nothing in this code to refuse.", "green", bold=True)]


def _group_lines(group: list[Diagnostic]) -> Iterator[str]:
    first = group[0]
    label = paint(f"{first.severity}:", "red" if first.severity == "error" else "yellow", bold=True)
    yield f"{label} {paint(first.code, bold=True)}"
    remedies: dict[str, dict[str, list[Diagnostic]]] = defaultdict(lambda: defaultdict(list))
    for each in group:
        remedies[each.remedy][each.message.removeprefix(f"{each.address}: ")].append(each)
    for remedy, causes in remedies.items():
        for cause, diagnostics in causes.items():
            yield from (paint(f"  {line}") for line in cause.split("\n"))
            places = [f"{each.location or ''}  {each.address or ''}".strip() for each in diagnostics]
            yield from (paint(f"    {place}") for place in places[:_MOST_PLACES] if place)
            if len(places) > _MOST_PLACES:
                yield f"    and {len(places) - _MOST_PLACES} more"
        yield from (paint(f"  {line}", "cyan") for line in remedy.splitlines())
