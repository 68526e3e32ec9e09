"""How the Terraform planner reads its sibling projects. `gitstate.safety.siblings` has the rules."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import replace

from gitstate.config import Tree
from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Failure
from gitstate.history.stores import CommitStore
from gitstate.plan.remove.moves import declared_objects
from gitstate.project.project import Project
from gitstate.safety.siblings import Claims, Siblings, tree_of
from gitstate.sdk import ProviderError
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.past import members, signatures, target_for
from gitstate.values.inputs import texts


def siblings_of(project: Project, context: RunContext) -> Siblings[Match]:
    return Siblings(project, _SiblingReader(project, context).claims, reading_runs_code=True)


class _SiblingReader:
    def __init__(self, project: Project, context: RunContext) -> None:
        self._repository, self._context = project.repository, context
        self._evaluated: dict[tuple[str | None, str, frozenset[str]], set[str]] = {}

    def claims(self, tree: Tree, matches: Collection[Match], since: Collection[str]) -> Claims[Match]:
        if not tree.terraform:
            return Claims(self._natively(tree, matches))
        code, related = tree.terraform.code, self._related(tree.terraform.code, matches)
        fresh = self._fresh(tree, since).intersection(related) if since else set(related)
        # A block with an object's name in it may have been added there first, and the object removed here later.
        names = {name for match in matches for name in texts(match.search.naming)}
        blocks = [name for name in related if name in fresh or not names.isdisjoint(code.strings(name))]
        try:
            declared = self._declared(tree, blocks)
        except (Failure, ProviderError) as problem:
            return Claims(possible=set(matches) if fresh else (), why_unsure=str(problem))
        return Claims({match for match in matches if match.identity in declared})

    def _natively(self, tree: Tree, matches: Collection[Match]) -> set[Match]:
        """The parts of an object of ours go where it goes."""
        owners, connections = self._context.owners, self._context.finder.connections
        objects = {m: m.found for m in matches if m.found and (not m.is_part or m.live.owner in owners)}
        declared = declared_objects(tree, list(objects.values()), connections, self._context.inputs)
        return {match for match, found in objects.items() if found.id in declared}

    def _related(self, code: Code, matches: Iterable[Match]) -> list[str]:
        """The blocks whose types could mean such objects."""

        def family(type: str) -> str:
            rule = self._context.rules.named(type)
            return rule.row.native.name if rule and rule.row else type

        wanted = {family(match.instance.type) for match in matches}
        return [name for name in members(code) if name in code.closed or family(code.definitions[name].type) in wanted]

    def _fresh(self, tree: Tree, since: Collection[str]) -> set[str]:
        """The blocks that may name objects which they didn't at one of these commits."""

        def naming(version: Tree | None) -> dict[str, str]:
            terraform = version and version.terraform
            return signatures(terraform.code, self._context.rules, tree.environment) if terraform else {}

        def at(commit: str) -> Tree | None:
            with suppress(Failure):
                return tree_of(tree.owner, CommitStore(self._repository, commit))
            return None

        olds = [naming(at(commit)) for commit in since if commit]
        return {name for name, signature in naming(tree).items() if any(old.get(name) != signature for old in olds)}

    def _declared(self, tree: Tree, blocks: Iterable[str]) -> set[str]:
        """The identities of the objects that these blocks mean."""
        if not (targets := frozenset(map(target_for, blocks))):
            return set()
        if (question := (tree.commit, tree.owner, targets)) not in self._evaluated:
            context = replace(self._context, owners=(*self._context.owners, tree.owner))
            with closing(Checkout(context.toolchain, tree, context.variables.as_meant(tree))) as checkout:
                checkout.prepare(any_version=True)
                evaluation = Evaluation(context, checkout, lambda instance, search: None, tree.owners)
                evaluation.run(targets)
            self._evaluated[question] = {match.identity for match in evaluation.matches.values()}
        return self._evaluated[question]
