"""Whether a commit says exactly which version of each remote module it means, in its code or by a pin."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from gitstate.config.terraform.modules import Definition, Modules
from gitstate.config.terraform.pin_file import PIN_FILE, Pin
from gitstate.config.terraform.syntax import Block
from gitstate.config.terraform.versions import allows
from gitstate.diagnostics import Diagnostic, Location, error

RUN_PIN = f"Run `gitstate tf pin`, and commit {PIN_FILE}."

_EXACT_VERSION = re.compile(r" *=? *v?\d+\.\d+\.\d+[^\s,]* *")
_FIXED_SOURCE = re.compile(r"[?&]ref=(?!(?:main|master|develop|trunk|HEAD)(?:&|$))|\.(?:zip|tgz|txz|tar\.\w+)\b")
_GIT = re.compile(r"git::|git@|github\.com/|bitbucket\.org/")
_REGISTRY = re.compile(r"(?:[^/:]+\.[^/:]+(?::\d+)?/)?[\w-]+/[\w-]+/\w+(?://.*)?")


def unpinned(code: Modules) -> Iterator[Diagnostic]:
    """Among the calls that the repository itself has."""
    for name in code.closed:
        yield from filter(None, [_objection(code, name)])


def unpinned_inside(committed: Modules, code: Modules) -> Iterator[Diagnostic]:
    """What shows once the remote modules are in `code`."""
    in_file: dict[tuple[str, str], tuple[str, Pin | None]] = {}
    for name, call, where in calls_that_count(committed, code):
        pin, folder = pin_for(code.module_pins, name, call), posixpath.normpath(code.definitions[name].module.folder)
        other, its = in_file.setdefault((folder, call.labels[0]), (name, pin))
        if its and pin and its != pin:
            message = f"{other} and {name} are one block of one file, and have different pins."
            yield error("unpinned_module", message, RUN_PIN, where)
        elif name not in committed.closed and (problem := _objection(code, name)):
            yield replace(problem, location=where)


def calls_that_count(committed: Modules, code: Modules) -> Iterator[tuple[str, Block, Location | None]]:
    """Our own remote calls, and those below them that have resources or a pin, each with our call's place."""
    for name, call in remote_calls(code).items():
        ours = next(each for each in committed.closed if f"{name}.".startswith(f"{each}."))
        if (
            name == ours
            or name in code.module_pins
            or any(each.startswith(f"{name}.") for each in code.named("resource"))
        ):
            yield name, call.block, committed.location(ours)


def _objection(code: Modules, name: str) -> Diagnostic | None:
    call = (definition := code.definitions[name]).block
    if is_fixed(call) or pin_for(code.module_pins, name, call):
        return None
    if (pin := code.module_pins.get(name)) and pin.source == call.literal("source") and pin.version:
        message = f"{PIN_FILE} has version {pin.version} of {name}, which is outside `{call.literal('version')}`."
        return error("pin_outside_range", message, RUN_PIN, definition.location)
    remedy = RUN_PIN if can_be_pinned(call) else "Write out an exact `version`, the `?ref=` of a tag, or an archive."
    message = f"{name} is not pinned, so this commit doesn't say what it declares."
    return error("unpinned_module", message, remedy, definition.location)


def remote_calls(code: Modules) -> dict[str, Definition]:
    calls = code.named("module").items()
    return {name: each for name, each in calls if not (each.block.literal("source") or "").startswith(("./", "../"))}


def is_fixed(call: Block) -> bool:
    """As far as the text shows: a `ref` may yet turn out to be a branch."""
    version, source = call.literal("version") or "", call.literal("source") or ""
    return bool(_EXACT_VERSION.fullmatch(version) or _FIXED_SOURCE.search(source))


def is_from_git(call: Block) -> bool:
    return bool(_GIT.match(call.literal("source") or ""))


def can_be_pinned(call: Block) -> bool:
    is_written_out = "version" not in call.expressions or call.literal("version") is not None
    return is_from_git(call) or (is_written_out and bool(_REGISTRY.fullmatch(call.literal("source") or "")))


def pin_for(pins: Mapping[str, Pin], name: str, call: Block) -> Pin | None:
    """A call that has none of its own, as after a rename, takes the only pin of its source that suits it."""
    source, own = call.literal("source"), pins.get(name)
    if not can_be_pinned(call) or _EXACT_VERSION.fullmatch(constraint := call.literal("version") or ""):
        return None
    alike = {pin for pin in ([own] if own and own.source == source else pins.values()) if pin.source == source}
    suitable = [p for p in alike if (p.commit if is_from_git(call) else allows(constraint, p.version))]
    return suitable[0] if len(suitable) == 1 else None
