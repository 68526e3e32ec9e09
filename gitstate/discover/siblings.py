"""The objects that the repository's other projects declare. Those are theirs even before a run has marked them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.config import Estate, Tree
from gitstate.diagnostics import Diagnostic, Failure, warning
from gitstate.live.connections import Connections
from gitstate.live.found import Found, ObjectId
from gitstate.plan.remove.moves import declared_objects
from gitstate.project.headers import config_path, environments_near
from gitstate.project.project import Project
from gitstate.sdk import ProviderError
from gitstate.values.inputs import Inputs


class SiblingClaims:
    def __init__(self, project: Project, connections: Connections, inputs: Inputs) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.claimed: dict[ObjectId, Found] = {}  # each with the owner that declares it
        self.terraform: list[Tree] = []  # only Terraform can say which objects these name
        self._trees: list[Tree] = []
        self._connections, self._inputs = connections, inputs
        for folder, header in project.siblings.items():
            names = environments_near(header, project.environment) if header else [project.environment]
            trees = [Estate.of(project.store).loaded(folder, name).tree for name in names]
            if None in trees:
                self._doubt(f"{config_path(folder)} doesn't load", "`gitstate validate --all` says why.")
            for tree in filter(None, trees):
                (self.terraform if tree.terraform else self._trees).append(tree)

    def marked(self, objects: Sequence[Found]) -> list[Found]:
        """The same objects, as they will be once those projects have run."""
        unmarked = [found for found in objects if found.live.owner is None and found.id not in self.claimed]
        by_id = {found.id: found for found in unmarked}
        for tree in self._trees if unmarked else ():
            try:
                theirs = declared_objects(tree, unmarked, self._connections, self._inputs)
            except (Failure, ProviderError) as problem:
                self._doubt(f"The keys of {tree.owner} can't be read ({str(problem).rstrip('.')})", "")
                continue
            for found in map(by_id.__getitem__, sorted(theirs)):
                self.claimed.setdefault(found.id, replace(found, live=replace(found.live, owner=tree.owner)))
        return [self.claimed.get(found.id, found) for found in objects]

    def _doubt(self, cause: str, remedy: str) -> None:
        problem = warning("sibling_unread", f"{cause}, so objects that it declares may be listed.", remedy)
        self.diagnostics += [] if problem in self.diagnostics else [problem]
