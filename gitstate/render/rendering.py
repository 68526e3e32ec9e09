"""Renders the targets of some projects, each after those that it reads."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from gitstate.config import CONFIG_NAME
from gitstate.config.problems import Problem, Reported
from gitstate.config.rendered import digests
from gitstate.config.rendered.freshness import Targets
from gitstate.config.rendered.ledger import Entry, ledger_bytes
from gitstate.config.rendered.recipes import Recipe, folders_above
from gitstate.diagnostics import Diagnostic, Failure, error, some, warning
from gitstate.history.files import FileError, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import WorkingStore
from gitstate.render.command import command_job
from gitstate.render.helm import helm_job
from gitstate.render.inputs import Inputs
from gitstate.render.kustomize import kustomize_job
from gitstate.render.leaks import leak, scrubbed
from gitstate.render.output import File, Output, back_up, check_place, check_storable, path_in, write
from gitstate.render.programs import OutOfReach
from gitstate.render.repeatable import difference, two_outputs
from gitstate.render.secrets import committed_secrets
from gitstate.render.vendor import vendored

_JOBS = {"run": command_job, "kustomize": kustomize_job, "helm": helm_job}


class Outcome(NamedTuple):
    target: str
    status: Literal["written", "unchanged", "removed", "failed"]


class Rendering:
    """With `check`, nothing is written, and what would be is an error."""

    def __init__(self, repository: Repository, store: Store, folders: Sequence[str], check: bool) -> None:
        self.outcomes: list[Outcome] = []
        self.diagnostics: list[Diagnostic] = []
        self._repository, self._folders, self._check = repository, folders, check
        self._needs_network = check
        self.store, self._before = store, Targets.of(store)
        self._unseen: set[Recipe] = set()  # written since `store` was listed
        self._entries: dict[str, dict[str, Entry]] = {}  # by project's folder
        self._recipes: dict[str, Recipe] = {}  # by target
        self._below: dict[str, list[Recipe]] = {}  # for each folder
        self._waiting: list[Recipe] = []  # each for the next
        self._succeeded: dict[Recipe, bool] = {}

    def run(self) -> None:
        self._read_recipes()
        everyones = self._all_targets()
        for folder in self._entries:
            self._tidy(folder, everyones)
        if self.outcomes:
            self._list_again()
        for recipe in self._recipes.values():
            self._make(recipe)
        if not self._check:
            self._verify()

    def run_only(self, recipes: Sequence[Recipe]) -> None:
        """The other targets are taken as they are, and so is one that is up to date and needs the network."""
        self._read_recipes()
        self._needs_network = False
        self._succeeded = dict.fromkeys(set(self._recipes.values()).difference(recipes), True)
        for recipe in recipes:
            self._make(recipe)

    def _read_recipes(self) -> None:
        for folder in self._folders:
            try:
                self._recipes |= self._before.recipes(folder)
                self._entries[folder] = dict(self._before.ledger(folder).entries)
            except Failure as failure:
                self.diagnostics += failure.diagnostics
        for target, recipe in self._recipes.items():
            for folder in ("", *folders_above(target)):
                self._below.setdefault(folder, []).append(recipe)

    def _all_targets(self) -> dict[str, Recipe]:
        """Of every project of the repository. Those of ours that overlap another's have failed."""
        recipes, first = list[Recipe](), dict[str, Recipe]()
        for folder in self.store.folders_with(CONFIG_NAME):
            with suppress(Failure):
                recipes += self._before.recipes(folder).values()
        for recipe in recipes:
            first.setdefault(recipe.target.casefold(), recipe)
        for recipe in recipes:
            target = recipe.target.casefold()
            for other in (first[place] for place in (target, *folders_above(target)) if place in first):
                ours = [each for each in (recipe, other) if each.folder in self._entries and other is not recipe]
                for each in (each for each in ours if each not in self._succeeded):
                    with self._attempt(each):
                        rival = other if each is recipe else recipe
                        message = f"it overlaps the target {rival.target} of {rival.location}."
                        raise Problem("target_overlap", message, "Give each a place of its own.")
        return {recipe.target: recipe for recipe in recipes}

    def _tidy(self, folder: str, everyones: dict[str, Recipe]) -> None:
        """Delete the targets that have left `render`. One that was edited is now the user's."""
        if self._check:
            self.diagnostics += self._before.leftovers(folder)
            return
        for entry in self._before.abandoned(folder):
            contents = {} if entry.target in everyones else digests.target_contents(self.store, entry.target)
            if contents and digests.listing_digest(contents) == entry.output:
                write(self._repository.root, {}, [path_in(entry.target, name) for name in contents])
                self.outcomes.append(Outcome(entry.target, "removed"))
            elif contents:
                message = f"{entry.target} has left `render` and has been edited, so it stays as it is."
                self.diagnostics.append(warning("target_released", message, "Delete it if nothing needs it."))
            del self._entries[folder][entry.target]
        if self._before.abandoned(folder) or self._before.ledger(folder).damaged_line:
            self._save(folder)

    def _make(self, recipe: Recipe) -> None:
        if recipe in self._succeeded:
            return
        self._waiting.append(recipe)
        with self._attempt(recipe):
            if self._check and (problem := self._before.verdict(recipe).problem):
                self.diagnostics.append(problem)
                raise Reported
            check_place(self._repository.root, [recipe.target])
            if files := [each for each in folders_above(recipe.target) if (self._repository.root / each).is_file()]:
                raise Problem("target_exists", f"{files[0]} is a file, and not a folder.", "Name another target.")
            inputs = Inputs(recipe, self._repository.root, self)
            output, digest = self._output(recipe, inputs)
            self.outcomes.append(Outcome(recipe.target, self._put(recipe, output, inputs, digest)))
        self._waiting.pop()

    def make_first(self, path: str, below: Callable[[Recipe], bool] | None = None) -> None:
        needed = [self._recipes[place] for place in (path, *folders_above(path)) if place in self._recipes]
        needed += filter(below, self._below.get(path, ())) if below else ()
        for recipe in (each for each in needed if each is not self._waiting[-1]):
            if recipe in self._waiting:
                ring = [each.target for each in (*self._waiting[self._waiting.index(recipe) :], recipe)]
                message = f"these targets read each other in a cycle: {' -> '.join(ring)}."
                raise Problem("cycle", message, "Narrow the inputs of one, or move the targets away from them.")
            self._make(recipe)
            if not self._succeeded[recipe]:
                raise Problem("input_failed", f"it reads {recipe.target}, which has a problem of its own.")
            if recipe in self._unseen:
                self._list_again()

    def _output(self, recipe: Recipe, inputs: Inputs) -> tuple[Output | None, str]:
        """With the digest of the inputs. None keeps a target that is up to date and whose source is out of reach."""
        with TemporaryDirectory(prefix="gitstate-") as folder:
            scratch = Path(folder).resolve()
            try:
                if recipe.renderer == "git":
                    last = self._entries[recipe.folder].get(recipe.target)
                    return vendored(recipe, last, self._repository.root, scratch), inputs.digest
                job, digest = _JOBS[recipe.renderer](recipe, inputs, scratch), inputs.digest
                first, second = two_outputs(job)
            except Problem as problem:
                problem.message = problem.message.replace(f"{scratch}/", "").replace(str(scratch), ".")
                problem.message = scrubbed(problem.message)
                if not isinstance(problem, OutOfReach) or self._needs_network or not self._is_fresh(recipe):
                    raise
                self._note(recipe, problem.code, f"it is as it was rendered, but {problem.message}")
                return None, ""
        if job.finish:
            first, second = job.finish(first, partial(self._note, recipe)), job.finish(second, lambda *note: None)
        if not digests.plain(first).strip():
            raise Problem("empty_output", f"`{job.command[0]}` printed nothing.", "Its standard output is the target.")
        if recipe.renderer == "run" and (leaked := leak(first, inputs.whole)):  # the others read only their inputs
            raise leaked
        refusals = [committed_secrets(first, recipe, first == second), difference(first, second, recipe.renderer)]
        for refusal in filter(None, refusals):
            self._report(recipe, refusal)
        if any(refusals):
            raise Reported
        return Output({"": File(first)}), digest

    def _is_fresh(self, recipe: Recipe) -> bool:
        """With what this render has written so far."""
        return not Targets.of(self.store).verdict(recipe).problem

    def _put(
        self, recipe: Recipe, output: Output | None, inputs: Inputs, digest: str
    ) -> Literal["written", "unchanged"]:
        if output is None:
            return "unchanged"
        root, target, last = self._repository.root, recipe.target, self._entries[recipe.folder].get(recipe.target)
        made = digests.listing_digest(output.contents)
        entry = Entry(target, recipe.digest, digest, made, sorted(inputs.reads), output.source, output.commit)
        present = digests.target_contents(self.store, target)
        if present == output.contents and (self._check or entry == last):
            return "unchanged"
        if self._check:
            remedy = (
                "Run `gitstate render`. If a file was the cause, add it to `inputs`. A program's version can be too."
            )
            raise Problem("target_differs", "its inputs are the same, but it no longer renders as it did.", remedy)
        changed = {name: file for name, file in output.files.items() if present.get(name) != output.contents[name]}
        unwanted = [path_in(target, name) for name in present if name not in output.files]
        paths = [path_in(target, name) for name in output.files]
        self._check_room(recipe, paths, present, output, last)
        if last and present and present != output.contents and last.output != digests.listing_digest(present):
            copy = back_up(self._repository, target)
            self._note(recipe, "edits_replaced", f"it had been edited. That version is now in {copy}.")
        files = output.files if last and last.commit != entry.commit else changed  # only a mode may be new
        write(root, {path_in(target, name): file for name, file in files.items()}, unwanted)
        self._entries[recipe.folder][target] = entry
        self._save(recipe.folder)
        self._unseen.add(recipe)
        return "written"

    def _check_room(
        self, recipe: Recipe, paths: list[str], present: dict[str, str], output: Output, last: Entry | None
    ) -> None:
        harmless = digests.content_digest(b"")
        others = [name for name, digest in present.items() if digest not in (output.contents.get(name), harmless)]
        if others and not last:
            message = f"it would replace {some([path_in(recipe.target, name) for name in sorted(others)])}, "
            remedy = "Delete what is there if it is not needed, or name another target."
            raise Problem("target_exists", f"{message}which `render` didn't write.", remedy)
        if nested := [name for name, kind in present.items() if kind == "submodule"]:
            message = f"{path_in(recipe.target, nested[0])} is another repository."
            raise Problem("invalid_target", message, "Remove it, or move the target.")
        check_place(self._repository.root, paths)
        check_storable(self._repository, [*paths, self._before.ledger(recipe.folder).path])

    def _save(self, folder: str) -> None:
        path, entries = self._before.ledger(folder).path, self._entries[folder].values()
        files = {path: File(ledger_bytes(entries, folder))} if entries else {}
        write(self._repository.root, files, [] if entries else [path])

    def _verify(self) -> None:
        """What every other command will ask. A renderer may have changed its own inputs, or another target's."""
        targets = Targets(WorkingStore(self._repository)) if any(self._succeeded.values()) else None
        for recipe in (recipe for recipe in self._recipes.values() if self._succeeded[recipe]):
            if targets and (problem := targets.verdict(recipe).problem):
                remedy = "That happened during this render. If a program writes files, have git ignore them."
                self.diagnostics.append(replace(problem, remedy=remedy))

    def _list_again(self) -> None:
        self.store = WorkingStore(self._repository)
        self._unseen.clear()

    @contextmanager
    def _attempt(self, recipe: Recipe) -> Iterator[None]:
        """One target's failure leaves the others to go on."""
        try:
            yield
            self._succeeded[recipe] = True
            return
        except Problem as problem:
            self._report(recipe, problem)
        except (FileError, OSError) as cause:
            self._report(recipe, Problem("unreadable_file", f"{cause}."))
        except Reported:
            pass
        self._succeeded[recipe] = False
        self.outcomes.append(Outcome(recipe.target, "failed"))

    def _report(self, recipe: Recipe, problem: Problem) -> None:
        verb = "fails the check" if self._check else "is not rendered"
        message = f"{recipe.target} {verb}: {problem.message}"
        self.diagnostics.append(error(problem.code, message, problem.remedy, recipe.location))

    def _note(self, recipe: Recipe, code: str, message: str) -> None:
        self.diagnostics.append(warning(code, f"{recipe.target}: {message}", location=recipe.location))
