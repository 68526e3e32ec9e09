"""Refuses to write over a file outside the private copy, or to put one where it would be lost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitstate.diagnostics import Diagnostic
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.local_files import ARCHIVE, PATHS
from gitstate.terraform.rebuild.evaluation import Evaluation


def overwritten(items: Sequence[PlannedInstance], head: Evaluation) -> Iterator[Diagnostic]:
    files = head.checkout.files
    for instance in (item.instance for item in items if "create" in item.instance.actions):
        written = instance.attributes.get(PATHS.get(instance.type, ""))
        if not written or instance.type == ARCHIVE or files.in_repository(written):
            continue
        path, is_ours = files.path(written), (instance.before or {}).get("filename") == written
        if path.exists() and not is_ours and not files.has(path, files.content(instance.attributes)):
            message = f"{written} exists, and is not as the last run left it."
            yield head.state_only.diagnostic(instance, "file_exists", message, "Move it away, or give another path.")
