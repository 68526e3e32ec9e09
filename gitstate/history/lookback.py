"""Which earlier commits make up the old tree, and in what order."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice
from typing import Protocol

from gitstate.history.ranges import Range
from gitstate.history.repository import Repository

ALL_HISTORY = 10**9  # as a depth

_BATCH = 64
_STEPS_PER_VERSION = 20  # bounds a walk that must watch every project's config because one of ours is absent


class ConfigAtCommit(Protocol):
    """The project's config at one commit."""

    @property
    def watched(self) -> Collection[str]:
        """Pathspecs. A commit that changes none of them leaves the config as it was."""

    @property
    def digest(self) -> str | None:
        """Of its content; None when the commit doesn't have the project."""


class LookBack:
    def __init__(self, repository: Repository, version_at: Callable[[str], ConfigAtCommit], depth: int) -> None:
        self._repository = repository
        self._version_at = version_at
        self._depth = depth

    def mainline(self, span: Range, bookmark: str | None) -> list[str]:
        """One commit for each version of the config, newest first. The head itself is not asked for.

        The head's own commits come first, then the base's, then those that only the bookmark has (an amend or a
        force-push left them), and last the look-back, from where those histories meet.
        """
        start = span.base
        if span.base_unknown and span.head:
            start = self._repository.first_parent(span.head)
        commits = self._between(span.head, [start, bookmark])[1:]
        if bookmark:
            unapplied = self._first_parents(start, [bookmark])
            commits += self._between(start, [bookmark])
            start = self._repository.first_parent(unapplied[-1]) if unapplied else start
            if start:
                commits += self._between(bookmark, [start])
        if oldest := start or bookmark:
            commits += self._before(oldest)
        return commits

    def joined(self, mainline: list[str], span: Range, recorded: Sequence[str]) -> list[str]:
        """With the commits on record, which come newest first, and the versions that only their histories have."""
        tip, commits = span.head or span.base, list(mainline)
        known = [commit for commit in (tip, span.base, *(each for each in recorded if each in commits)) if commit]
        for commit in reversed(recorded):
            if commit in commits or commit == span.head:
                continue
            later = set(self._list(*known, f"^{commit}")) if known else set()
            line = self._between(commit, [*known])
            if line:  # a rewritten commit replaced those beside it
                later -= self.beyond(tip, [*known]) - set(self._list("--ancestry-path", *known, f"^{commit}"))
            place = next((index for index, each in enumerate(commits) if each not in later), len(commits))
            commits[place:place] = line or [commit]
            known.append(commit)
        return commits

    def branches(self, tip: str | None, mainline: list[str]) -> dict[str, list[str]]:
        """The steps that merged branches took on their way, which the merge commits themselves don't show.

        Each list is newest first, and is keyed by the commit of `mainline` that it comes just after, or by "".
        """
        if tip is None or not mainline:
            return {}
        # Back to the commit that brought the oldest version: a merge since may have changed nothing in the end.
        oldest = self._list("-1", "--first-parent", mainline[-1], paths=self._version_at(mainline[-1]).watched)
        window = [tip, *_not([*oldest])]
        if not self._list("-1", "--merges", *window):
            return {}
        lines = self._repository.run("rev-list", "--parents", *window, "--").splitlines()
        parents = {commit: others for commit, *others in map(str.split, lines)}
        chain = [tip]
        while parents.get(chain[-1]):
            chain.append(parents[chain[-1]][0])
        watched = {path for commit in (tip, *mainline) for path in self._version_at(commit).watched}
        changing = self._list("--no-merges", "--full-history", "--topo-order", *window, paths=watched)
        rank = {commit: index for index, commit in enumerate(changing)}

        steps: dict[str, list[str]] = defaultdict(list)
        listed, seen, after = set(mainline), set(chain), ""
        for commit in reversed(chain):
            merged, pending = [], parents.get(commit, [])[1:]
            while pending:
                if (other := pending.pop()) in parents and other not in seen:
                    seen.add(other)
                    merged += [other] if other in rank else []
                    pending += parents[other]
            merged.sort(key=rank.__getitem__)
            if merged and not self._repository.differs(merged[0], commit, watched):
                del merged[0]  # the merge itself shows it, and it need not be loaded again
            steps[after][:0] = merged
            after = commit if commit in listed else after
        return steps

    def beyond(self, tip: str | None, others: list[str | None]) -> set[str]:
        """The commits of other histories that the tip lacks."""
        starts = [other for other in others if other and tip and not self._repository.is_ancestor(other, tip)]
        return set(self._list(*starts, f"^{tip}")) if starts else set()

    def _between(self, start: str | None, stops: list[str | None]) -> list[str]:
        inside = set(self._first_parents(start, stops))
        commits = [start] if start and inside == {start} else []
        if start and len(inside) > 1:
            for commit in self._versions(start, stops):
                if commit not in inside:
                    break
                commits.append(commit)
        return commits

    def _before(self, start: str) -> list[str]:
        commits: list[str] = []
        for commit in islice(
            self._versions(start, [], min(_BATCH, self._depth + 1)), 1 + self._depth * _STEPS_PER_VERSION
        ):
            digest = self._version_at(commit).digest
            if not commits or digest is None or digest != self._version_at(commits[-1]).digest:
                commits.append(commit)
            if len(commits) > self._depth:
                break
        return commits

    def _versions(self, start: str, stops: list[str | None], batch: int = _BATCH) -> Iterator[str]:
        """`start`, then the first parent of each commit that changed the config.

        Which files make up the config is known only once it is loaded, so the list of changes is asked for again
        whenever an older version reads more files.
        """
        commit: str | None = start
        watched: set[str] = set()
        changes: deque[str] = deque()
        while commit:
            yield commit
            needed = self._version_at(commit).watched
            if not changes or not watched.issuperset(needed):
                watched.update(needed)
                changes = deque(self._list(f"-{batch}", "--first-parent", commit, *_not(stops), paths=watched))
            commit = self._repository.first_parent(changes.popleft()) if changes else None

    def _first_parents(self, start: str | None, stops: list[str | None]) -> list[str]:
        if start is None or start in stops:
            return []
        return self._list("--first-parent", start, *_not(stops))

    def _list(self, *arguments: str, paths: Collection[str] = ()) -> list[str]:
        return self._repository.run("rev-list", *arguments, "--", *sorted(paths)).split()


def _not(commits: list[str | None]) -> list[str]:
    return [f"^{commit}" for commit in commits if commit]
