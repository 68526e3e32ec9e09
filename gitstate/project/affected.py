"""Which environments of which projects differ between two states of a repository."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from gitstate.config import DEFAULT_ENVIRONMENT, Estate, Header, Tree, declares
from gitstate.config.estate import Loaded
from gitstate.config.values import fingerprint
from gitstate.diagnostics import Diagnostic, Failure, Location, warning
from gitstate.history.files import Store
from gitstate.history.ranges import Range
from gitstate.history.repository import GitError, Repository
from gitstate.history.stores import CommitStore
from gitstate.project.dependencies import Dependencies, Place
from gitstate.project.headers import config_path, headers, is_below
from gitstate.project.listed import lost_items
from gitstate.project.producers import broken_lookups
from gitstate.project.project import Project
from gitstate.project.selection import check_declared, environments
from gitstate.project.snapshots import read_past


@dataclass
class Affected:
    places: list[Place] = field(default_factory=list)  # by stage
    stages: dict[Place, int] = field(default_factory=dict)
    after: dict[Place, list[Place]] = field(default_factory=dict)  # the listed places that each needs
    diagnostics: list[Diagnostic] = field(default_factory=list)
    broken: list[Diagnostic] = field(default_factory=list)  # the lookups whose objects the head takes away


def affected(
    repository: Repository,
    base: Store | None,
    head: Store,
    environment: str | None,
    lags: Callable[[Place, Header], bool] | None = None,
) -> Affected:
    """Among the projects at or below the repository's folder, with those that need them. With no base, all of them."""
    result, before, now = Affected(), dict(headers(base)) if base else {}, dict(headers(head))
    old_folders = {header.project: folder for folder, header in before.items() if header}
    known = {folder: now[folder] or before.get(folder) for folder in now if is_below(folder, repository.folder)}
    if environment is not None:
        # A misspelled name would give an empty list, and so skip every job without a word.
        check_declared(environment, [header for header in (*known.values(), *before.values()) if header])

    def has_changed(place: Place) -> bool:
        old = before.get(place.folder)
        stayed = place.folder in before and (old is None or old.project == place.project)
        old_folder = place.folder if stayed else old_folders.get(place.project)
        if base is None or old_folder is None:
            return True
        then = Estate.of(base).loaded(old_folder, place.environment)
        return not _same(then, Estate.of(head).loaded(place.folder, place.environment))

    candidates: dict[Place, Header] = {}
    for folder, header in known.items():
        if header:
            candidates |= {Place(folder, header.project, name): header for name in environments(header, environment)}
        elif folder not in before or has_changed(Place(folder, "", DEFAULT_ENVIRONMENT)):
            result.diagnostics += Estate.of(head).loaded(folder, DEFAULT_ENVIRONMENT).problems

    dependencies, reached, taken = Dependencies(head, candidates), set[Place](), set[str]()
    for place in dependencies.order:
        tree, header = dependencies.tree(place), candidates.get(place)
        broken = list(broken_lookups(tree, base, head)) if tree and base and header else []
        result.broken += broken
        taken.update(tree.takes_over if tree else ())
        needs_one = broken or not reached.isdisjoint(dependencies.needs[place])
        needs_one = needs_one or bool(tree and base and header and lost_items(tree, base, head))
        if needs_one or has_changed(place) or (lags and header and lags(place, header)):
            reached.add(place)
    listed = {place: None for place in candidates if place in reached}
    result.stages, result.after = dependencies.stages(listed), dependencies.among(listed)
    result.places = sorted(listed, key=result.stages.__getitem__)
    for place in result.places:
        problems = Estate.of(head).loaded(place.folder, place.environment).problems
        result.diagnostics += [_listed_anyway(place, problem) for problem in problems[:1]]
    result.diagnostics += dependencies.diagnostics
    remaining = [header for folder in now if (header := now[folder] or before.get(folder))]
    for folder, header in before.items():
        if header and is_below(folder, repository.folder):
            result.diagnostics += _left(folder, header, remaining, environment, taken)
    return result


def candidates(store: Store, top: str, environment: str | None) -> set[str]:
    """The owner of each environment that `affected` would list if it had changed."""
    projects = (header for folder, header in headers(store) if header and is_below(folder, top))
    return {f"{header.project}/{name}" for header in projects for name in environments(header, environment)}


def lags_behind(repository: Repository, head: Store, place: Place, applied: str | None) -> bool:
    """Whether any version of an environment since the applied commit differs from the head's.

    One that was since reverted counts, because a failed run may have applied part of it.
    """
    if applied is None or applied == head.commit:
        return applied is None
    try:
        project = Project(repository.at(place.folder), head, place.environment)
    except GitError:
        raise
    except Failure:
        return True
    if lost_items(project.tree, CommitStore(repository, applied), head):
        return True
    past = read_past(project, Range(applied, head.commit), None, 0)
    versions = (snapshot.tree for snapshot in past.snapshots if snapshot.only is None)
    ours = [_meaning(tree) for tree in versions if tree.owner == project.tree.owner]
    return not ours or any(meaning != _meaning(project.tree) for meaning in ours)


def _same(one: Loaded, other: Loaded) -> bool:
    if one.tree and other.tree:
        return _meaning(one.tree) == _meaning(other.tree)
    return one.tree is other.tree and one.files.digest == other.files.digest


def _meaning(tree: Tree) -> object:
    """All of a tree but where and in what order it was written."""
    resources = {address: each.meaning for address, each in tree.resources.items()}
    declared = tree.terraform.digest if tree.terraform else tree.declared
    return fingerprint([declared, resources, dict(tree.outputs), dict(tree.removed), frozenset(tree.takes_over)])


def _listed_anyway(place: Place, problem: Diagnostic) -> Diagnostic:
    message = (
        f"{place.project}/{place.environment} doesn't load, and is listed so that its job fails: {problem.message}"
    )
    return warning("does_not_load", message, problem.remedy, problem.location)


def _left(
    folder: str, old: Header, remaining: list[Header], asked: str | None, taken: set[str]
) -> Iterator[Diagnostic]:
    new = next((header for header in remaining if header.project == old.project), None)
    for name in environments(old, asked):
        if f"{old.project}/{name}" not in taken and not (new and declares(new, name)):
            message = f"{old.project}/{name} has left the config. Nothing deletes its objects by itself."
            command = f"`gitstate destroy {'' if new else f'--project {old.project} '}--env {name}`"
            remedy = f"Run {command}, or name it in the `takes_over` of what replaces it."
            yield warning("environment_removed", message, remedy, Location(config_path(folder)))
