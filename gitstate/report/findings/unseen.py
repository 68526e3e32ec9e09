"""The words for findings about a delete that follows from config which no run has read."""

from __future__ import annotations

from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, some
from gitstate.report.findings.wording import said, words
from gitstate.safety.findings import unseen as found

_HIDINGS: dict[found.Hiding, tuple[str, str]] = {
    "unread": ("{} still declares {}, and the config doesn't read that file", "Bring the file back in, or delete it."),
    "uncommitted": ("{} declares {}, and is not committed that way", "Commit the file, or delete it."),
    "closed": ("{} may still declare {}, and is a submodule or a link out of the repository", "Commit its files here."),
    "emptied": ("only because {} has become empty", "Write the file again, or delete it."),
}


@words.register
def _out_of_sight(it: found.OutOfSight) -> Diagnostic:
    cause, remedy = _HIDINGS[it.hiding]
    cause = ("" if it.hiding == "emptied" else "but ") + cause.format(it.path, _them(it))
    location = it.changes[0].origin.location
    return said(it, f"{_addresses(it)} would be deleted, {cause}.", f"{remedy} {_how_to_allow(it)}", location)


@words.register
def _caution_skipped(it: found.CautionSkipped) -> Diagnostic:
    why = "is a step of a merged branch" if it.loads else "doesn't load"
    message = f"{_addresses(it)} would be deleted, but this line may ask to spare {_them(it)}, in a commit that {why}."
    return said(it, message, _how_to_allow(it), it.location)


@words.register
def _squash_would_delete(it: found.SquashWouldDelete) -> Diagnostic:
    addresses = sorted({subject.address for subject in it.subjects})
    message = f"Only the branch's earlier commits spare {some(addresses)}, so a squash merge would be a delete."
    remedy = f"Say it in the branch's last commit:\n{removed_lines(addresses, it.policy)}"
    return said(it, message, remedy, it.subjects[0].origin.location)


def _addresses(it: found.AboutDeletes) -> str:
    return some(sorted({change.address for change in it.changes}))


def _them(it: found.AboutDeletes) -> str:
    return "it" if len(it.changes) == 1 else "them"


def _how_to_allow(it: found.AboutDeletes) -> str:
    policy = "force" if all(change.is_forced for change in it.changes) else "if_empty"
    lines = removed_lines(sorted({change.address for change in it.changes}), policy)
    return f"To allow it, add these lines to gitstate.yaml. With `keep` instead, objects are released.\n{lines}"
