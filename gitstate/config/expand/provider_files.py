"""The resources that providers declare from files of their own, addressed `PROVIDER[NAME]`.

Those of a looped provider are `PROVIDER[ITEM][NAME]`.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from gitstate.config import limits
from gitstate.config.expand import options
from gitstate.config.expand.ignore_paths import unmatchable
from gitstate.config.expressions.evaluator import Evaluator
from gitstate.config.expressions.file_functions import reading
from gitstate.config.problems import Problem, Reported, unknown
from gitstate.config.schemas import grammar
from gitstate.config.schemas.fields import conform_fields
from gitstate.config.tree import Declaration, ProviderConfig
from gitstate.config.yaml.document import Node
from gitstate.diagnostics import Location
from gitstate.history.files import Files
from gitstate.sdk import Declared, Mistake

Find = Callable[[str], Iterable[str]]  # the resources that one of `depends_on` stands for

_STEPS_PER_GLOB = 100
_STEPS_PER_RESOURCE = 1_000


class ProviderFiles:
    def __init__(self, files: Files, evaluator: Evaluator, past: bool) -> None:
        self._files, self._past = files, past
        self._problems, self._budget = evaluator.problems, evaluator.budget
        self._found: dict[str, tuple[ProviderConfig, Declared]] = {}
        self._providers: set[str] = set()

    def read(self, config: ProviderConfig, taken: Collection[str]) -> None:
        """`taken` holds the names of the top level's resources and modules."""
        with self._problems.noting(config.location):
            for item in config.provider.declared(config.settings, _Beside(self._files, config.location, self._budget)):
                if isinstance(item, Mistake):
                    place = Location(item.file, item.line, self._files.commit) if item.file else config.location
                    self._problems.add(Problem("invalid_file", item.message, item.remedy), place)
                elif (name := config.name.partition("[")[0]) in taken:
                    message = f"`{name}` names a resource or a module, and this provider's files need the name."
                    raise Problem("duplicate_name", message, "Rename the resource or module.")
                else:
                    self._add(config, item)

    def finding(self, otherwise: Find) -> Find:
        """A provider's name stands for all that it declares, and `*` in the brackets for any text."""

        def find(written: str) -> Iterable[str]:
            if written.partition("[")[0] not in self._providers:
                return otherwise(written)
            if written in self._found:
                return [written]
            pattern = f"{written}[*]" if written in self._providers else written
            self._budget.link(len(self._found))
            if found := [address for address in self._found if fnmatchcase(address, pattern.replace("[", "[[]"))]:
                return found
            message = f"`depends_on` names `{written}`, which no file declares."
            raise unknown("unknown_resource", message, written, self._found)

        return find

    def declarations(self, defaults: dict[str, Any], find: Find) -> Iterator[tuple[Declaration, dict[str, Location]]]:
        for address, (config, item) in self._found.items():
            place = Location(item.file, item.line, self._files.commit)
            with self._problems.noting(place, address):
                declaration = self._declare(address, config, item, defaults, find)
                yield declaration, dict.fromkeys(sorted(declaration.depends_on), place)

    def _add(self, config: ProviderConfig, item: Declared) -> None:
        self._providers.update([config.name, config.name.partition("[")[0]])
        self._budget.earn(_STEPS_PER_RESOURCE)
        address = f"{config.name}[{item.name}]"
        if (first := self._found.setdefault(address, (config, item))[1]) is not item:
            message = f"`{address}` is declared twice: at {first.file}:{first.line}, and at {item.file}:{item.line}."
            place = Location(item.file, item.line, self._files.commit)
            self._problems.add(Problem("duplicate_identity", message, "Remove one, or rename it."), place, address)
        if len(self._found) > limits.INSTANCES:
            raise limits.exceeded("The number of resources in providers' files", limits.INSTANCES, "Split the project.")

    def _own(self, config: ProviderConfig, written: str) -> str:
        """One file serves each instance of a looped provider, so there `PROVIDER[NAME]` means that instance's."""
        name, bracket, rest = written.partition("[")
        is_own = (
            bracket and name == config.name.partition("[")[0] and "[" not in rest and written not in self._providers
        )
        return f"{config.name}[{rest}" if is_own else written

    def _declare(
        self, address: str, config: ProviderConfig, item: Declared, defaults: dict[str, Any], find: Find
    ) -> Declaration:
        node, kind, problems = Node(None, item.file, item.line, self._files.commit), item.type, self._problems
        facts: dict[str, Any] = {"owner": kind.name, "noun": "key attribute", "address": address}
        key = conform_fields(dict(item.key), node, kind.key, problems, strict=True, **facts)
        if key != item.key:
            raise Reported
        given = {name: grammar.checked(name, value, node, problems, address) for name, value in item.options.items()}
        chosen = options.interpret(given, node, kind)
        lines = {name: Location(item.file, line, self._files.commit) for name, line in item.lines.items()}
        for name, complaint in () if self._past else kind.check(key, item.properties):
            problems.add(options.invalid_value(name, complaint), lines.get(name, node.location), address)
        for problem in () if self._past else unmatchable(kind, chosen["ignore"], item.properties):
            problems.add(problem, node.location, address)
        needed = {other for written in chosen.get("depends_on", ()) for other in find(self._own(config, written))}
        self._budget.link(len(item.follows))
        follows = frozenset(f"{config.name}[{name}]" for name in item.follows) - needed
        adopt, deletion, created_deletion = options.policies(chosen, defaults)
        return Declaration(
            address=address,
            type=kind,
            provider=config,
            key=key,
            properties=item.properties,
            depends_on=frozenset(needed | follows | config.parents) - {address},
            follows=follows,
            parents=frozenset(),
            location=node.location,
            deletion=deletion,
            created_deletion=created_deletion,
            adopt=adopt,
            ignore=chosen["ignore"],
            timeout=chosen.get("timeout"),
            lines=lines,
            advice=item.advice,
        )


class _Beside:
    """The commit's files, as seen from the config file that has a provider's settings."""

    def __init__(self, files: Files, place: Location, budget: limits.Budget) -> None:
        self._files, self._folder, self._budget = files, posixpath.dirname(place.file), budget

    def glob(self, pattern: str) -> Sequence[str]:
        self._budget.spend(_STEPS_PER_GLOB)
        with reading():
            return self._files.glob(self._folder, pattern)

    def read(self, path: str) -> bytes:
        with reading():
            data = self._files.read(path, limits.PROVIDER_FILE_BYTES)
        self._budget.spend(0, len(data))
        return data
