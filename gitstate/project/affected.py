"""Which environments of which projects differ between two states of a repository."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from gitstate.config import DEFAULT_ENVIRONMENT, Header, Tree, declares, load
from gitstate.config.values import fingerprint
from gitstate.diagnostics import Diagnostic, Failure, Location, did_you_mean, error, warning
from gitstate.history.files import Files, Store
from gitstate.history.ranges import Range
from gitstate.history.repository import GitError, Repository
from gitstate.project.headers import checked_name, config_path, headers, is_below, named_environments
from gitstate.project.project import Project
from gitstate.project.snapshots import read_past


@dataclass(frozen=True)
class Place:
    """One environment of one project."""

    folder: str
    project: str
    environment: str


@dataclass
class Affected:
    places: list[Place] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def affected(
    repository: Repository,
    base: Store | None,
    head: Store,
    environment: str | None,
    lags: Callable[[Place, Header], bool] | None = None,
) -> Affected:
    """Among the projects at or below the repository's folder. With no base, all of them."""
    result, before, now = Affected(), dict(headers(base)) if base else {}, dict(headers(head))
    old_folders = {header.project: folder for folder, header in before.items() if header}
    known = {folder: now[folder] or before.get(folder) for folder in now if is_below(folder, repository.folder)}
    if environment is not None:
        _check_declared(environment, [header for header in (*known.values(), *before.values()) if header])
    taken: set[str] = set()
    for folder, header in known.items():
        if header is None:
            outcome = _outcome(head, folder, DEFAULT_ENVIRONMENT)
            if not (base and folder in before and _outcome(base, folder, DEFAULT_ENVIRONMENT).same_as(outcome)):
                result.diagnostics += outcome.problems
            continue
        stayed = folder in before and (before[folder] or header).project == header.project
        old_folder = folder if stayed else old_folders.get(header.project)
        for name in _environments(header, environment):
            place, outcome = Place(folder, header.project, name), _outcome(head, folder, name)
            taken.update(outcome.tree.takes_over if outcome.tree else ())
            unchanged = base and old_folder is not None and _outcome(base, old_folder, name).same_as(outcome)
            if not unchanged or (lags and lags(place, header)):
                result.places.append(place)
                result.diagnostics += [_listed_anyway(place, problem) for problem in outcome.problems[:1]]
    remaining = [header for folder in now if (header := now[folder] or before.get(folder))]
    for folder, header in before.items():
        if header and is_below(folder, repository.folder):
            result.diagnostics += _left(folder, header, remaining, environment, taken)
    return result


def candidates(store: Store, top: str, environment: str | None) -> set[str]:
    """The owner of each environment that `affected` would list if it had changed."""
    projects = (header for folder, header in headers(store) if header and is_below(folder, top))
    return {f"{header.project}/{name}" for header in projects for name in _environments(header, environment)}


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
    past = read_past(project, Range(applied, head.commit), None, 0)
    versions = (snapshot.tree for snapshot in past.snapshots if snapshot.only is None)
    ours = [_meaning(tree) for tree in versions if tree.owner == project.tree.owner]
    return not ours or any(meaning != _meaning(project.tree) for meaning in ours)


@dataclass(frozen=True)
class _Outcome:
    """Of a load: a tree or its problems, and a digest of the files that it read."""

    digest: str
    tree: Tree | None = None
    problems: tuple[Diagnostic, ...] = ()

    def same_as(self, other: _Outcome) -> bool:
        if self.tree and other.tree:
            return _meaning(self.tree) == _meaning(other.tree)
        return self.tree is other.tree and self.digest == other.digest


def _outcome(store: Store, folder: str, environment: str) -> _Outcome:
    files = Files(store)
    try:
        tree = load(files, folder, environment)
    except GitError:
        raise
    except Failure as failure:
        return _Outcome(files.digest, problems=failure.diagnostics)
    return _Outcome(files.digest, tree)


def _meaning(tree: Tree) -> object:
    """All of a tree but where and in what order it was written."""
    resources = {address: each.meaning for address, each in tree.resources.items()}
    declared = tree.terraform.digest if tree.terraform else tree.declared
    return fingerprint([declared, resources, dict(tree.outputs), dict(tree.removed), frozenset(tree.takes_over)])


def _environments(header: Header, asked: str | None) -> list[str]:
    return named_environments(header) if asked is None else [asked] if declares(header, asked) else []


def _check_declared(environment: str, known: list[Header]) -> None:
    """A misspelled name would give an empty list, and so skip every job without a word."""
    checked_name(environment, "an environment")
    if known and not any(declares(header, environment) for header in known):
        names = {name for header in known for name in header.environments}
        message = f"No project has an environment `{environment}`."
        raise Failure(error("unknown_environment", message, did_you_mean(environment, names)))


def _listed_anyway(place: Place, problem: Diagnostic) -> Diagnostic:
    message = (
        f"{place.project}/{place.environment} doesn't load, and is listed so that its job fails: {problem.message}"
    )
    return warning("does_not_load", message, problem.remedy, problem.location)


def _left(
    folder: str, old: Header, remaining: list[Header], asked: str | None, taken: set[str]
) -> Iterator[Diagnostic]:
    new = next((header for header in remaining if header.project == old.project), None)
    for name in _environments(old, asked):
        if f"{old.project}/{name}" not in taken and not (new and declares(new, name)):
            message = f"{old.project}/{name} has left the config. Nothing deletes its objects by itself."
            command = f"`gitstate destroy {'' if new else f'--project {old.project} '}--env {name}`"
            remedy = f"Run {command}, or name it in the `takes_over` of what replaces it."
            yield warning("environment_removed", message, remedy, Location(config_path(folder)))
