"""`render --staged`: checks the targets that a commit of the index would hold, and needs no network."""

from __future__ import annotations

from dataclasses import replace

from gitstate.config.rendered import digests
from gitstate.config.rendered.freshness import Targets
from gitstate.config.rendered.recipes import Recipe
from gitstate.diagnostics import Diagnostic, Failure, some
from gitstate.history.files import Store
from gitstate.history.repository import Repository
from gitstate.history.stores import WorkingStore
from gitstate.render.rendering import Outcome, Rendering


def check_staged(repository: Repository, index: Store, folders: list[str]) -> tuple[list[Outcome], list[Diagnostic]]:
    """A program runs in the working tree, so it is run again only for a target that is the same there."""
    working = WorkingStore(repository)
    targets, outcomes, problems, again = Targets.of(index), list[Outcome](), list[Diagnostic](), list[Recipe]()
    for folder in folders:
        try:
            recipes = targets.recipes(folder).values()
        except Failure as failure:
            problems += failure.diagnostics
            continue
        problems += targets.leftovers(folder)
        for recipe in recipes:
            problem, twin = targets.verdict(recipe).problem, _fresh_twin(working, recipe)
            if problem and twin and (paths := _unstaged(index, working, twin)):
                remedy = f"It is up to date in the working tree. Stage {some(paths)}."
                problem = replace(problem, remedy=f"{remedy} If one is not to be committed, render without it.")
            problems += filter(None, [problem])
            if twin and not problem and recipe.renderer != "git" and not _unstaged(index, working, twin):
                again.append(twin)
            else:
                outcomes.append(Outcome(recipe.target, "failed" if problem else "unchanged"))
    rendering = Rendering(repository, working, list(dict.fromkeys(each.folder for each in again)), check=True)
    rendering.run_only(again)
    return outcomes + rendering.outcomes, problems + rendering.diagnostics


def _fresh_twin(working: Store, recipe: Recipe) -> Recipe | None:
    try:
        twin = Targets.of(working).recipes(recipe.folder).get(recipe.target)
    except Failure:
        return None
    return twin if twin and twin.digest == recipe.digest and not Targets.of(working).verdict(twin).problem else None


def _unstaged(index: Store, working: Store, recipe: Recipe) -> list[str]:
    """Those of a target, its inputs and its digests that differ between the two."""
    ledger, staged = (Targets.of(store).ledger(recipe.folder) for store in (working, index))
    entry = ledger.entries[recipe.target]
    paths = {path for store in (index, working) for path in digests.input_paths(store, recipe, entry.reads).values()}
    return [
        path
        for path in (recipe.target, *sorted(paths))
        if digests.target_contents(index, path) != digests.target_contents(working, path)
    ] + ([] if staged.entries.get(recipe.target) == entry else [ledger.path])
