"""Refuses a plan that leaves a write-only value behind its source. Terraform sends one only for a new version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Diagnostic, error
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.rebuild.evaluation import Evaluation, Match
from gitstate.terraform.rebuild.write_only import VERSION, arguments, is_made_up, origins

_PASSED_ON = re.compile(r"(var|local|module\.[\w-]+)\.[\w-]+")


def left_behind(items: Sequence[PlannedInstance], head: Evaluation) -> Iterator[Diagnostic]:
    # Of a loop, the code doesn't say which instance has which value.
    changing = [item for item in items if item.change and item.instance.after and "[" not in item.instance.address]
    for item in items:
        instance = item.instance
        if not (item.placed and instance.before and instance.after) or "create" in instance.actions:
            continue
        for name in arguments(head.code, instance.block):
            version = name + VERSION
            if instance.after.get(version) is None or instance.before.get(version) != instance.after[version]:
                continue
            if _points_elsewhere(item.placed.match, head.code, instance.block, name):
                why = "the code now takes it from elsewhere"
            elif not (why := next(_overtaken(head.code, instance.block, name, changing), "")):
                continue
            message = f"{instance.address}: `{name}` would keep its old value, though {why}."
            remedy = f"Raise `{version}`, so that Terraform sends it."
            yield error("write_only_unsent", message, remedy, head.code.location(instance.block), instance.address)


def _points_elsewhere(applied: Match, code: Code, block: str, name: str) -> bool:
    """A value that only takes another way, through a local or a module, is the same."""
    if (was := applied.definition.block.arguments.get(name)) is None:
        return False
    now = code.definitions[block].block.arguments[name]
    old, new = origins(applied.evaluation.code, applied.instance.block, name), origins(code, block, name)
    is_rewritten = was != now and not (_PASSED_ON.fullmatch(was) or _PASSED_ON.fullmatch(now))
    return is_rewritten or bool(old - new and new - old) or bool(old) != bool(new)


def _overtaken(code: Code, block: str, name: str, changing: Sequence[PlannedInstance]) -> Iterator[str]:
    sources, text = origins(code, block, name), code.definitions[block].block.arguments[name]
    for item in changing if sources else ():
        other, is_made = item.instance, "create" in item.instance.actions
        if is_made and other.block in sources:
            yield f"this run makes its source, {other.address}"
        # That a new object gets a variable says nothing of whether the variable has changed.
        if item.change is None or (is_made and not is_made_up(code, sources)):
            continue
        for argument, written in code.definitions[other.block].block.arguments.items():
            is_sent = is_made or argument in item.change.diff or argument + VERSION in item.change.diff
            is_alike = written == text or bool(_PASSED_ON.fullmatch(written) and _PASSED_ON.fullmatch(text))
            if is_sent and is_alike and origins(code, other.block, argument) == sources:
                yield f"this run sends the same secret to {other.address}"
