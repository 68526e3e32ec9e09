"""Blocks that moved between root modules of one repository. Their objects change owner and nothing else."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from gitstate.changes.remedies import removed_lines
from gitstate.config import Header, Tree, declares, load
from gitstate.diagnostics import Diagnostic, Failure, error, some
from gitstate.history.files import Files, Store
from gitstate.history.stores import CommitStore
from gitstate.live.key_index import KeyIndex
from gitstate.project.headers import config_path, headers, named_environments
from gitstate.project.project import Project
from gitstate.sdk import ProviderError
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.past import members, signatures, target_for
from gitstate.values.inputs import texts


class RootModuleMoves:
    def __init__(self, context: RunContext, project: Project, past: Sequence[str]) -> None:
        """`earlier` are the commits at which an object that has come here may still have been another's."""
        self._context, self._project, self._past = context, project, past
        self._evaluated: dict[tuple[str | None, str, frozenset[str]], set[str]] = {}

    def destinations(
        self, leaving: Sequence[Match], named: Collection[Match]
    ) -> tuple[dict[str, str], list[Diagnostic]]:
        """The sibling that has taken each object, by its identity. Those that `removed` names may go regardless."""
        taken: dict[str, str] = {}
        problems = []
        commits = {match.evaluation.tree.commit for match in leaving} - {self._project.store.commit}
        stores = [CommitStore(self._project.repository, commit) for commit in commits if commit]
        doubtful = [match for match in leaving if match not in named]
        for folder, header in self._project.siblings.items() if stores else ():
            for environment in self._environments(header):
                before = [self._tree(store, header.project if header else None, environment) for store in stores]
                suspects, tree = doubtful, None
                try:
                    tree = load(Files(self._project.store), folder, environment)
                    if tree.terraform:
                        fresh = self._fresh(tree, before)
                        blocks = [n for n in self._related(tree, leaving) if n in fresh or _mentions(tree, n, leaving)]
                        suspects = doubtful if fresh.intersection(blocks) else []
                        taken |= dict.fromkeys(self._declared(tree, blocks), tree.owner)
                    elif suspects := _resembling(tree, before, doubtful):
                        raise Failure(error("", "Its `resources` declare the like."))
                except (Failure, ProviderError) as problem:
                    if suspects and (tree or self._has_changed(folder, commits)):
                        problems.append(_unsure(folder, suspects, problem))
        return taken, problems

    def moved_here(self, match: Match, rivals: Sequence[Match]) -> bool:
        """Whether its owner declared it until we did, and no longer does. `rivals` are all that we might ask about."""
        name, _, environment = (match.live.owner or "").partition("/")
        if all(header is None or header.project != name for header in self._project.siblings.values()):
            return False

        def declares_it(store: Store) -> bool | None:
            tree = self._tree(store, name, environment)
            if tree and tree.terraform:
                with suppress(Failure, ProviderError):
                    return match.identity in self._declared(tree, self._related(tree, rivals))
            return None

        before = (CommitStore(self._project.repository, commit) for commit in self._past)
        return declares_it(self._project.store) is False and any(map(declares_it, before))

    def _environments(self, header: Header | None) -> list[str]:
        ours = self._project.environment
        return [ours] if header is None or declares(header, ours) else named_environments(header)

    def _tree(self, store: Store, project: str | None, environment: str) -> Tree | None:
        for folder, header in headers(store):
            if header and header.project == project:
                with suppress(Failure):
                    return load(Files(store), folder, environment, past=True)
        return None

    def _has_changed(self, folder: str, commits: Collection[str | None]) -> bool:
        repository, head = self._project.repository, self._project.store.commit
        paths = [f":(top,literal){folder}"]
        return head is None or any(commit and repository.differs(commit, head, paths) for commit in commits)

    def _fresh(self, tree: Tree, before: Sequence[Tree | None]) -> set[str]:
        """The blocks that may name objects which they didn't while we declared them."""

        def naming(version: Tree | None) -> dict[str, str]:
            terraform = version and version.terraform
            return signatures(terraform.code, self._context.rules, tree.environment) if terraform else {}

        olds = list(map(naming, before))
        return {name for name, signature in naming(tree).items() if any(old.get(name) != signature for old in olds)}

    def _related(self, tree: Tree, matches: Sequence[Match]) -> Iterator[str]:
        assert tree.terraform
        code = tree.terraform.code
        wanted = {
            match.search.rule.row.native.name if match.search.rule.row else match.instance.type for match in matches
        }
        for name in members(code):
            rule = self._context.rules.named(type := code.definitions[name].type)
            if name in code.closed or (rule.row.native.name if rule and rule.row else type) in wanted:
                yield name

    def _declared(self, tree: Tree, blocks: Iterator[str] | list[str]) -> set[str]:
        targets = frozenset(map(target_for, blocks))
        if targets and (key := (tree.commit, tree.owner, targets)) not in self._evaluated:
            context = replace(self._context, owners=(*self._context.owners, tree.owner))
            with closing(Checkout(context.toolchain, tree)) as checkout:
                checkout.prepare(any_version=True)
                evaluation = Evaluation(context, checkout, lambda instance, search: None)
                evaluation.run(targets)
            self._evaluated[key] = {match.identity for match in evaluation.matches.values()}
        return self._evaluated[key] if targets else set()


def _mentions(tree: Tree, block: str, matches: Sequence[Match]) -> bool:
    """Whether a block has an object's name in it, as when it was added there first and removed here later."""
    assert tree.terraform
    text = tree.terraform.code.text(block, None)
    return any(f'"{name}"' in text for match in matches for name in texts(match.search.naming))


def _resembling(tree: Tree, before: Sequence[Tree | None], matches: Sequence[Match]) -> list[Match]:
    native = {m: replace(m.found, key=m.search.query.key) for m in matches if (e := m.search.rule.row) and not e.part}
    key_index, hits = KeyIndex(native.values()), set()
    for address, declaration in tree.resources.items():
        is_old = all(old and address in old.resources and old[address].key == declaration.key for old in before)
        hits |= set() if is_old or declaration.lookup else key_index.to(declaration)
    return [match for match, found in native.items() if found.id in hits]


def _unsure(folder: str, matches: Sequence[Match], problem: Failure | ProviderError) -> Diagnostic:
    addresses = sorted(match.address for match in matches)
    message = f"Nothing is deleted while {config_path(folder)} may have taken {some(addresses)}. {problem}"
    remedy = (
        f"Fix that project, or say what is meant: `keep` for it to adopt them.\n{removed_lines(addresses, 'if_empty')}"
    )
    return error("sibling_unreadable", message, remedy)
