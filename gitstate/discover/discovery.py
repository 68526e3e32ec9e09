"""Config for the objects that nobody manages: survey, draft, name, link."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gitstate.config import Tree
from gitstate.diagnostics import Diagnostic
from gitstate.discover.addresses import addresses_for
from gitstate.discover.drafts import Draft, Unwritable, draft_of
from gitstate.discover.keys import choose_keys
from gitstate.discover.moved import Moved
from gitstate.discover.references import References, escaped
from gitstate.discover.secrets import Sieve
from gitstate.discover.survey import Survey
from gitstate.live.found import ObjectId
from gitstate.live.scan import ScanListener
from gitstate.project.project import Project
from gitstate.sdk import Runtime, Values
from gitstate.values.inputs import Inputs


@dataclass(frozen=True)
class Discovery:
    project: str
    environment: str
    resources: Mapping[str, Values]  # as config spells them
    diagnostics: tuple[Diagnostic, ...]  # those about one of `resources` have its address
    complete: bool
    not_looked_for: tuple[str, ...] = ()  # kinds of object, in words
    sources: Mapping[str, str] = field(default_factory=dict)  # another tool's address -> the resource that has it
    untranslated: Mapping[str, str] = field(default_factory=dict)  # another tool's address -> why none has


def discover(
    project: Project, types: Collection[str], inputs: Inputs, runtime: Runtime, all_values: bool, listener: ScanListener
) -> Discovery:
    survey = Survey(project, types, inputs, runtime, listener)
    drafts, unwritable = drafts_of(survey, inputs, {}, all_values)
    survey.warn_of_terraform()
    found = written(survey, addresses_for(drafts, survey, {}), unwritable.values(), inputs)
    return replace(found, not_looked_for=tuple(survey.not_looked_for(types)))


def drafts_of(
    survey: Survey, inputs: Inputs, withheld: Mapping[ObjectId, Collection[str]], all_values: bool
) -> tuple[list[Draft], dict[ObjectId, Unwritable]]:
    drafts, unwritable, moved = [], {}, Moved(survey.found)
    for found, key, adopt_id in choose_keys(survey, inputs):
        sieve = Sieve(found.type, inputs, all_values)
        try:
            draft = draft_of(found, survey.config_of(found), key, adopt_id, sieve, withheld.get(found.id, ()))
            drafts.append(replace(draft, moved=moved.of(found)))
        except Unwritable as problem:
            unwritable[found.id] = problem
    return drafts, unwritable


def written(survey: Survey, named: Mapping[str, Draft], unwritable: Iterable[Unwritable], inputs: Inputs) -> Discovery:
    tree, diagnostics = survey.tree, [*survey.diagnostics, *(problem.diagnostic for problem in unwritable)]
    references = References(named, survey)
    resources = {}
    for address, draft in named.items():
        diagnostics += draft.warnings(address)
        resources[address] = _resource(tree, draft, references.keys[address], references.properties[address])
    return Discovery(
        tree.header.project, tree.environment, resources, tuple(map(inputs.scrubbed, diagnostics)), survey.complete
    )


def _resource(tree: Tree, draft: Draft, key: Values, properties: Values) -> Values:
    config = draft.config
    fields: dict[str, Any] = {
        "type": draft.found.type.name,
        "provider": config.name != config.provider.name and config.name,
        # Every environment reads an included file, and only one can own the object.
        "when": tree.header.environments and f"${{{{ environment == '{tree.environment}' }}}}",
        "adopt": True,
        "adopt_id": draft.adopt_id and escaped(draft.adopt_id),
        "key": key,
        "properties": properties,
        "ignore": [escaped(path) for path in draft.ignored()],
    }
    return {name: value for name, value in fields.items() if value}
