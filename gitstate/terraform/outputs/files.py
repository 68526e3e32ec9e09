"""Brings the files that the code makes for people, such as a kubeconfig, from the private copy to the working tree."""

from __future__ import annotations

import hashlib
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.syntax import Reference
from gitstate.diagnostics import Diagnostic, warning
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.local_files import PATHS, create
from gitstate.terraform.process.state_file import values_in
from gitstate.terraform.rebuild.evaluation import Evaluation


def hand_over(items: Sequence[PlannedInstance], head: Evaluation, state: bytes, root: Path) -> Iterator[Diagnostic]:
    """After an apply, with or without changes. One that is there is replaced only if the last run's is the same."""
    files, instances = head.checkout.files, [item.instance for item in items if item.instance.type in PATHS]
    values = values_in(state) if instances else {}
    for instance in (each for each in instances if each.after and each.place in values):
        written = values[instance.place][PATHS[instance.type]]
        if (name := files.in_repository(written)) is None or not (source := files.path(written)).is_file():
            continue
        target = (root / name).resolve()
        if files.has(target, data := source.read_bytes()):
            continue
        is_last = _digest(target) == (instance.before or {}).get("id")
        if not (is_last or _is_for_people(head.code, instance.block)):
            continue
        try:
            if not target.is_relative_to(root.resolve()) or ".git" in name.parts:
                why = "that is outside the working tree"
            elif target.exists() and not is_last:
                why = "the file there is not as the last run left it"
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                create(target, data, stat.S_IMODE(source.stat().st_mode))
                continue
        except OSError as problem:
            why = str(problem.strerror).lower()
        message, remedy = f"{instance.address}: {name} was not written: {why}.", "Move that away, and apply again."
        yield warning("file_not_written", message, remedy, head.code.location(instance.block), instance.address)


def _is_for_people(code: Code, block: str) -> bool:
    """An output gives it, or nothing in the code uses it."""
    outputs = (name for name, each in code.named("output").items() if not each.module.call)
    if any(block in code.sources(name, None) for name in outputs):
        return True
    own = code.definitions[block]
    for name, user in (each for kind in ("resource", "data", "provider") for each in code.named(kind).items()):
        waits = user.block.expressions.get("depends_on") if user.module is own.module else None
        names_it = waits and any(each.steps[:2] == own.block.labels for each in waits.all(Reference))
        if name != block and (names_it or block in code.sources(name, None)):
            return False
    return True


def _digest(path: Path) -> str:
    with suppress(OSError):
        return hashlib.sha1(path.read_bytes(), usedforsecurity=False).hexdigest()
    return ""
