"""Who changed some paths, when, and on top of which earlier changes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from gitstate.history.repository import Repository

_FORMAT = "%x00%H%x00%aN%x00%aE%x00%aI%x00%s%x00%P"  # --parents prints its own list before this


@dataclass(frozen=True)
class Commit:
    sha: str
    author: str
    email: str
    date: str  # ISO 8601, in the author's time zone
    subject: str
    parents: tuple[str, ...]  # commits at which the paths were as in its real parents


def commits_changing(repository: Repository, tip: str, paths: Iterable[str], limit: int | None) -> list[Commit]:
    """Newest first, those of merged branches included."""
    options = ["--parents", "--date-order", "--no-commit-header", "--encoding=UTF-8", f"--format={_FORMAT}"]
    listing = repository.run("rev-list", *options, *([f"-{limit}"] if limit else []), tip, "--", *sorted(paths))
    rows = (line.split("\0")[1:] for line in listing.split("\n") if line)
    return [
        Commit(sha, author, email, date, subject, tuple(parents.split() or repository.parents(sha)))
        for sha, author, email, date, subject, parents in rows
    ]
