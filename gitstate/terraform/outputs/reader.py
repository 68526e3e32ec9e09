"""Answers the lookups of one Terraform project's outputs. It writes nothing, and runs no script of the repository."""

from __future__ import annotations

import copy
import os
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property

from gitstate.config import Tree
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.root_module import OWN_VARIABLES
from gitstate.config.terraform_outputs import NeverRead, OutputReader, Question, root_module_of
from gitstate.diagnostics import Diagnostic, Failure, some
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore, repository_of
from gitstate.safety.siblings import tree_of
from gitstate.sdk import UNKNOWN, Live, ProviderError, Runtime, Values, is_known
from gitstate.terraform.outputs.reading import Reading, read
from gitstate.terraform.outputs.retagged import Retagged
from gitstate.terraform.process import program
from gitstate.terraform.process.checkout import Checkout, Toolchain
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.process.scratch import scratch
from gitstate.terraform.rebuild.data_blocks import DataOfOutputs
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.given import Variables
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.past import stand_in_values, target_for
from gitstate.terraform.rebuild.search import Finder, Search
from gitstate.terraform.rebuild.unreviewed import active_sources, code_run_by_planning
from gitstate.values.inputs import Inputs

# The readers of several projects would share the repository's pipe to git, and each start a large provider.
_ONE_AT_A_TIME = threading.RLock()


class Reader(OutputReader):
    def __init__(self, owner: str, runtime: Runtime) -> None:
        super().__init__(owner)
        self._runtime = runtime
        self._inputs = Inputs({}, os.environ)
        self._questions: dict[str, list[Question]] = defaultdict(list)  # by digest
        self._readings: dict[str, Reading | ProviderError | None] = {}  # likewise
        self._lives: list[Live] = []

    def expect(self, questions: Sequence[Question]) -> None:
        for question in questions:
            self._questions[_digest(question.lookup.key)].append(question)

    def read(self, keys: Sequence[Values]) -> list[list[Live]]:
        wanted = {_digest(key) for key in keys} - self._readings.keys()
        by_commit: dict[str | None, list[Question]] = defaultdict(list)
        for digest, questions in self._questions.items():
            if digest in wanted:
                question = max(questions, key=lambda each: (each.is_head, each.may_be_applied, each.is_reviewed))
                by_commit[root_module_of(question.lookup).commit].append(question)
        if by_commit:
            with _ONE_AT_A_TIME, ExitStack() as stack:
                versions = _Versions(list(self._known()), self._runtime, self._inputs, stack)
                for questions in by_commit.values():
                    self._runtime.sleep(0)
                    self._readings |= self._answers(versions, questions)
        return [self._live(key) for key in keys]

    def in_part(self, key: Values, *, after_run: bool) -> Values:
        if not isinstance(whole := self._readings.get(_digest(key)), Reading):
            return {}
        reading = whole.part(key.get("path", ()))
        value = reading.planned if after_run else reading.value
        return {} if value is UNKNOWN or is_known(value) else {self._property(key): value}

    def may_change(self, key: Values) -> bool:
        if not isinstance(whole := self._readings.get(_digest(key)), Reading):
            return False
        reading = whole.part(key.get("path", ()))
        return reading.is_produced and not reading.is_steady

    def _property(self, key: Values) -> str:
        return str(root_module_of(self._questions[_digest(key)][0].lookup).outputs[key["name"]].attribute)

    def _known(self) -> Iterator[Question]:
        return (question for questions in self._questions.values() for question in questions)

    def _answers(self, versions: _Versions, questions: list[Question]) -> dict[str, Reading | ProviderError | None]:
        tree, names = (
            root_module_of(questions[0].lookup),
            {_digest(q.lookup.key): q.lookup.key["name"] for q in questions},
        )
        if not any(each.is_reviewed for each in questions) and not versions.runs_only_what_is_reviewed(tree):
            return dict.fromkeys(names)
        try:
            readings = versions.read(tree, set(names.values()), any(each.is_head for each in questions))
            return {digest: readings[name] for digest, name in names.items()}
        except ProviderError as problem:
            if isinstance(problem, NeverRead) and not any(each.is_head for each in questions):
                return dict.fromkeys(names)
            at = f" at {tree.commit[:7]}" if tree.commit else ""
            message = f"the outputs of {self.owner}{at} can't be worked out: {problem}"
            return dict.fromkeys(names, ProviderError(self._inputs.scrub(message), self._inputs.scrub(problem.remedy)))

    def _live(self, key: Values) -> list[Live]:
        if isinstance(whole := self._readings.get(digest := _digest(key)), ProviderError):
            raise whole
        if whole is None or not is_known((reading := whole.part(key.get("path", ()))).value):
            return []
        asked = [each for each in self._questions[digest] if each.lookup.key == key]
        if any(each.is_in_key for each in asked):
            self._check_for_key(key, reading)
        elif reading.value is None and not any(each.is_head for each in asked):
            return []  # an old key that lacked a part would find other objects
        properties = {self._property(key): reading.value}
        objects = [each.found for each in reading.meant if each.found]
        unfinished = frozenset(() if reading.is_produced else properties)
        live = Live("", None, properties, {"objects": objects}, unfinished=unfinished)
        self._lives += [] if live in self._lives else [live]
        return [replace(live, id=str(self._lives.index(live)))]

    def _check_for_key(self, key: Values, reading: Reading) -> None:
        output = f"the output `{key['name']}` of {self.owner} is in a key"
        if reading.value is None:
            raise ProviderError(f"{output}, and has no value there", "Check the output, and any index after it.")
        if self.may_change(key):
            message = f"{output}, and is no id or name. If it changed, the object with the old key would be lost"
            raise ProviderError(message, "Use an id, an ARN or a value that its code writes out.")


class _Versions:
    """Evaluates versions of the project with one set of providers, which lasts as long as `stack`."""

    def __init__(self, questions: Sequence[Question], runtime: Runtime, inputs: Inputs, stack: ExitStack) -> None:
        self._questions, self._inputs = questions, inputs
        self._newest = newest = root_module_of(questions[0].lookup)
        assert newest.terraform
        self._repository: Repository = repository_of(newest.terraform.store)
        self._rules = KeyRules(newest.terraform.keys)
        self._scratch, self._runtime = stack.enter_context(scratch()), runtime
        self._finder = Finder(self._rules, runtime)
        self._retagged = Retagged(self._rules, self._objects_of)
        serial = copy.copy(runtime)  # what its own variables read must be read in this thread, which has the lock
        serial.parallelism = 1
        connections = Finder(self._rules, serial).connections
        self._variables, self._data = Variables(connections, inputs), DataOfOutputs(connections, lambda: self._others)

    def runs_only_what_is_reviewed(self, tree: Tree) -> bool:
        reviewed = {root_module_of(each.lookup).terraform for each in self._questions if each.is_reviewed}
        allowed = {power for module in reviewed if module for power in code_run_by_planning(module.code)}
        return bool(tree.terraform and allowed.issuperset(code_run_by_planning(tree.terraform.code)))

    def read(self, tree: Tree, names: Collection[str], is_head: bool) -> dict[str, Reading]:
        def heir(instance: Instance, search: Search) -> Match | None:
            return self._retagged.heir(evaluation, instance, search, self._others)

        with self._checkout(tree, [f"output.{name}" for name in names]) as (checkout, unset):
            checkout.ask_for(names)
            evaluation = Evaluation(self._context, checkout, heir)
            readings = read(evaluation, self._context, names, unset, is_head)
        for address, refusal in evaluation.refusals.items():
            if isinstance(refusal, Diagnostic):
                raise NeverRead(refusal.message, refusal.remedy)
            raise ProviderError(f"the key of {address} matches several objects", "Delete or retag the others.")
        self._retagged.evaluated.append(evaluation)
        return readings

    @cached_property
    def _context(self) -> RunContext:
        tree = self._newest
        assert tree.terraform
        binary = program.installed_program(tree.terraform, self._repository.root)
        toolchain = Toolchain(self._repository, self._scratch, binary, self._rules.tables, self._runtime.parallelism)
        return RunContext(toolchain, self._rules, self._finder, self._inputs, tree.owners, self._variables, self._data)

    @cached_property
    def _others(self) -> list[Tree]:
        """Those that the project may have run last. `drift` plans an old commit, so HEAD is one of them."""
        trees = [root_module_of(each.lookup) for each in self._questions if each.may_be_applied]
        with suppress(Failure):
            if last := self._repository.commit("HEAD"):
                trees += filter(None, [tree_of(self._newest.owner, CommitStore(self._repository, last))])
        return list({tree.commit: tree for tree in trees if tree.terraform}.values())

    def _objects_of(self, tree: Tree, member: str) -> Evaluation | None:
        with suppress(NeverRead), self._checkout(tree, [member]) as (checkout, _):
            evaluation = Evaluation(self._context, checkout, lambda instance, search: None)
            evaluation.run({target_for(member)})
            return evaluation
        return None

    @contextmanager
    def _checkout(self, tree: Tree, targets: Collection[str]) -> Iterator[tuple[Checkout, set[str]]]:
        """With the variables that only the project's own runs may have. Raises only `ProviderError`."""
        assert tree.terraform
        code = tree.terraform.code
        _refuse_scripts(code, targets)
        try:
            self._inputs.hide(list(program.secret_variables(code)))
            given = self._variables.as_meant(tree, self._others if tree.resources else ())
            unset = {name.removeprefix("var.") for name in code.unset_variables() if name not in OWN_VARIABLES}
            lacking = dict.fromkeys((name for name in unset if f"TF_VAR_{name}" not in os.environ), UNKNOWN)
            withheld = {name: None for name, text in stand_in_values(code, self._rules).items() if text is None}
            given = replace(given, values={**lacking, **given.values})
            with closing(Checkout(self._context.toolchain, tree, given, withheld)) as checkout:
                try:
                    checkout.prepare(any_version=True)
                    _refuse_scripts(checkout.code, targets)  # which now has the remote modules too
                    yield checkout, {f"var.{name}" for name in (*unset, *given.hidden)}
                except Failure:
                    if mistakes := checkout.mistakes():
                        raise NeverRead(f"{mistakes[0].location}: {mistakes[0].message}") from None
                    raise
        except Failure as failure:
            raise ProviderError(failure.diagnostics[0].message, failure.diagnostics[0].remedy) from None


def _refuse_scripts(code: Code, targets: Collection[str]) -> None:
    if active := active_sources(code, targets):
        message = f"that would run {some(active)}, as only its own project's runs may"
        raise NeverRead(message, "Look the object up by its key instead.")


def _digest(key: Values) -> str:
    return str(key["code"]["digest"])
