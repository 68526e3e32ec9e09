"""Refuses a head whose targets are missing, stale or edited, from the digests alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from gitstate.config.rendered import digests
from gitstate.config.rendered.ledger import Entry, Ledger, read_ledger
from gitstate.config.rendered.recipes import LEDGER_NAME, Recipe, folders_above, read_recipes
from gitstate.diagnostics import Diagnostic, Failure, Location, error, some
from gitstate.history.files import FileError, Files, Store
from gitstate.history.repository import GitError


class Verdict(NamedTuple):
    problem: Diagnostic | None = None
    inputs: Iterable[str] = ()


@contextmanager
def requiring_fresh_targets(files: Files, folder: str) -> Iterator[None]:
    """Around the load of a head. A bad target is reported in place of the load's own problems, which it may cause."""
    targets = Targets.of(files.store)
    try:
        yield
    except GitError:
        raise
    except Failure as failure:
        targets.require(files, folder, failure)
        raise
    if not targets.overlooked:
        targets.require(files, folder)


def overlook_targets(store: Store) -> None:
    """For `destroy` and rollbacks, which take targets as they are if the config loads."""
    store.derived = {}  # other readers of the same commit must not share this
    Targets.of(store).overlooked = True


class Targets:
    """Those of all projects in one store. Each is checked at most once."""

    def __init__(self, store: Store) -> None:
        self.overlooked = False
        self._store = store
        self._recipes: dict[str, dict[str, Recipe]] = {}
        self._ledgers: dict[str, Ledger] = {}
        self._verdicts: dict[Recipe, Verdict] = {}

    @classmethod
    def of(cls, store: Store) -> Targets:
        return store.once(cls, lambda: cls(store))

    def recipes(self, folder: str) -> dict[str, Recipe]:
        if folder not in self._recipes:
            self._recipes[folder] = read_recipes(self._store, folder)
        return self._recipes[folder]

    def ledger(self, folder: str) -> Ledger:
        if folder not in self._ledgers:
            self._ledgers[folder] = read_ledger(self._store, folder)
        return self._ledgers[folder]

    @cached_property
    def rendered(self) -> dict[str, Recipe]:
        """The recipes of every project that has rendered something, by target."""
        found: dict[str, Recipe] = {}
        for folder in self._store.folders_with(LEDGER_NAME):
            with suppress(Failure):  # that project's own commands report it
                found |= self.recipes(folder)
        return found

    def require(self, files: Files, folder: str, failure: Failure | None = None) -> None:
        """A project's own targets, other projects' that its load read, and those that feed either."""
        try:
            pending = list(self.recipes(folder).values())
        except Failure as invalid:
            raise Failure(*dict.fromkeys([*invalid.diagnostics, *(failure.diagnostics if failure else ())])) from None
        pending += self._holding(digests.paths_asked_for(files))
        problems, seen = self.leftovers(folder), set[Recipe]()
        for recipe in pending:
            if recipe not in seen:
                seen.add(recipe)
                verdict = self.verdict(recipe)
                problems += filter(None, [verdict.problem])
                pending += self._holding(verdict.inputs)
        if problems:
            raise Failure(*dict.fromkeys(problems)) from None

    def verdict(self, recipe: Recipe) -> Verdict:
        if recipe not in self._verdicts:
            self._verdicts[recipe] = self._judge(recipe)
        return self._verdicts[recipe]

    def abandoned(self, folder: str) -> list[Entry]:
        """What a project once rendered, and no recipe makes now."""
        entries = self.ledger(folder).entries.values()
        return [entry for entry in entries if entry.target not in self.recipes(folder)]

    def leftovers(self, folder: str) -> list[Diagnostic]:
        """A glob may still read such a target, and nothing would keep it up to date."""
        ledger = self.ledger(folder)
        return [
            error(
                "target_left_over",
                f"{entry.target} was rendered, and `render` no longer lists it.",
                f"{_run(folder)} to delete it. To keep it as ordinary files, delete its line in {ledger.path}.",
                Location(ledger.path, None, self._store.commit),
            )
            for entry in self.abandoned(folder)
            if entry.target not in self.rendered and digests.target_contents(self._store, entry.target)
        ]

    def _holding(self, paths: Iterable[str]) -> list[Recipe]:
        places = {place for path in paths for place in (path, *folders_above(path))} if self.rendered else set()
        return [self.rendered[place] for place in sorted(places) if place in self.rendered]

    def _judge(self, recipe: Recipe) -> Verdict:
        def refused(code: str, reason: str, advice: str = "") -> Verdict:
            remedy = f"{advice} {_run(recipe.folder)}, and commit the target with its inputs and {ledger.path}."
            return Verdict(error(code, f"{recipe.target} {reason}.", remedy.lstrip(), recipe.location))

        ledger, store = self.ledger(recipe.folder), self._store
        if ledger.damaged_line:
            place = Location(ledger.path, ledger.damaged_line, store.commit)
            message = "This file has a merge conflict, or a line that `gitstate render` did not write."
            return Verdict(
                error("target_unrecorded", message, f"{_run(recipe.folder)} to write the file again.", place)
            )
        if not (contents := digests.target_contents(store, recipe.target)):
            return refused("target_missing", "is a target of `render`, and is missing")
        if (entry := ledger.entries.get(recipe.target)) is None:
            return refused("target_unrecorded", f"is a target of `render`, and {LEDGER_NAME} has no digest for it")
        if entry.output != digests.listing_digest(contents):
            advice = f"Make the change in {'its repository' if recipe.renderer == 'git' else 'its inputs'} instead."
            return refused("target_edited", "has been edited since it was rendered", advice)
        if entry.recipe != recipe.digest:
            return refused("target_stale", "is stale: its recipe has changed")
        with suppress(FileError):
            paths = digests.input_paths(store, recipe, entry.reads)
            if entry.inputs == digests.inputs_digest(store, recipe, paths):
                return Verdict(None, paths.values())
        return refused("target_stale", f"is stale: its inputs ({some(entry.reads)}) have changed")


def _run(folder: str) -> str:
    return f"Run `gitstate render`{f' in {folder}' if folder else ''}"
