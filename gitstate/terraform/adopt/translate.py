"""`discover --from-terraform`: config that adopts the objects of a Terraform state, and a list of what it lacks."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from gitstate.diagnostics import warning
from gitstate.discover.addresses import addresses_for
from gitstate.discover.discovery import Discovery, drafts_of, written
from gitstate.discover.drafts import Draft, Unwritable
from gitstate.discover.survey import check_types
from gitstate.live.found import Found, ObjectId
from gitstate.live.scan import ScanListener
from gitstate.project.project import Project
from gitstate.sdk import Runtime, TerraformType
from gitstate.terraform.adopt.sensitive import KnowingInputs, withheld
from gitstate.terraform.adopt.state_json import Recorded, Shown
from gitstate.terraform.adopt.state_survey import StateSurvey, Untranslatable
from gitstate.terraform.rebuild.keys import KeyRules

_MODULE_WORD = re.compile(r'("(?:\\.|[^"\\])*")|(?<![\w-])module\.(?=[\w-]+[.\[])')


def translate(
    project: Project,
    shown: Shown,
    types: Collection[str],
    environ: Mapping[str, str],
    runtime: Runtime,
    all_values: bool,
    listener: ScanListener,
) -> Discovery:
    check_types(tree := project.tree, types)
    rules, reasons = KeyRules({}), dict(shown.absent)
    table = {
        name: row
        for each in rules.tables.values()
        if not each.endpoints
        for name, row in each.types.items()
        if row.in_config
    }
    at_hand = {kind.name for config in tree.providers.values() for kind in config.provider.types}
    entries: dict[Recorded, TerraformType] = {}
    rows = {each: table.get(each.type) for each in shown.recorded if each.is_managed}
    wholes = {_written_key(each, row) for each, row in rows.items() if row and not row.part}
    for instance, row in rows.items():
        if row and row.apart and _written_key(instance, row) not in wholes:
            row = row.apart
        if types and not (row and row.native.name in types):
            continue
        if row is None:
            reasons[instance.address] = f"gitstate has no type for {instance.type}"
        elif row.part and not row.becomes:
            reasons[instance.address] = f"{row.native.name} has no property for it, and leaves it as it is"
        elif row.native.name not in at_hand:
            reasons[instance.address] = f"none of this project's `providers` has the type {row.native.name}"
        else:
            entries[instance] = row
    discovery = Discovery(tree.header.project, tree.environment, {}, (), True)
    inputs = KnowingInputs(environ, shown, rules.tables.values())
    if entries:
        discovery = _Translation(
            StateSurvey(project, entries, rules, inputs, runtime, listener), entries, inputs, all_values
        ).result()
    reasons |= discovery.untranslated
    reasons = {address: inputs.scrub(reasons[address].rstrip(".")) for address in sorted(reasons)}
    notes = (warning("not_translated", f"Left out {address}: {why}.") for address, why in reasons.items())
    unsought = ("whatever is not in the state", *(["the types that --type leaves out"] if types else ()))
    diagnostics = (*discovery.diagnostics, *notes)
    return replace(discovery, diagnostics=diagnostics, not_looked_for=unsought, untranslated=reasons)


class _Translation:
    def __init__(
        self, survey: StateSurvey, entries: Mapping[Recorded, TerraformType], inputs: KnowingInputs, all_values: bool
    ) -> None:
        self._survey, self._entries, self._inputs = survey, entries, inputs
        wishes: dict[ObjectId, str] = {}
        secret: dict[ObjectId, set[str]] = defaultdict(set)
        for instance, place in survey.places.items():
            if isinstance(place, Found):
                secret[place.id] |= withheld(instance, entries[instance])
                if not entries[instance].part:
                    wishes.setdefault(place.id, _address(instance))
        drafts, self._unwritable = drafts_of(survey, inputs, secret, all_values)
        self._named = addresses_for(drafts, survey, wishes)
        self._addresses = {draft.found.id: address for address, draft in self._named.items()}

    def result(self) -> Discovery:
        sources, reasons, told = {}, {}, set[ObjectId]()
        for instance, place in self._survey.places.items():
            try:
                if not isinstance(place, Found):
                    raise Untranslatable(str(place))
                told.add(place.id)
                sources[instance.address] = self._address_of(place, self._entries[instance])
            except Untranslatable as why:
                reasons[instance.address] = str(why)
        untold = [problem for id, problem in self._unwritable.items() if id not in told]
        discovery = written(self._survey, self._named, untold, self._inputs)
        return replace(discovery, sources=dict(sorted(sources.items())), untranslated=reasons)

    def _address_of(self, place: Found, row: TerraformType) -> str:
        """Of the resource that stands for an instance, or has it among its properties."""
        if row.part:
            return self._folded_into(place.id, row)
        if address := self._addresses.get(place.id) or self._survey.addresses.get(place.id):
            return address
        if row.becomes and place.live.owner is None and (parents := self._survey.parents_of(place)):
            return self._folded_into(parents[0].id, row)
        raise Untranslatable(self._why_missing(place, self._unwritable.get(place.id)))

    def _folded_into(self, parent: ObjectId, row: TerraformType) -> str:
        name = row.becomes or ""
        if address := self._survey.addresses.get(parent):
            if name not in self._survey.tree[address].properties:
                raise Untranslatable(f"it is part of {address}, which the project already declares without it")
        elif not (address := self._addresses.get(parent)):
            raise Untranslatable(f"it is part of an {parent[1]} that is not in this config")
        elif why := _gap(self._named[address], name):
            raise Untranslatable(f"it would be `{name}` of {address}, but {why}")
        return address

    def _why_missing(self, place: Found, problem: Unwritable | None) -> str:
        live = self._survey.scanned.get(place.id, place).live
        if problem:
            return problem.why
        if live.managed_by:
            return f"{live.managed_by} manages it"
        if live.owner and live.owner not in (self._survey.tree.owner, *self._survey.tree.takes_over):
            return f"it belongs to {live.owner}. To have this project succeed that one, name it in `takes_over`"
        if place.id not in self._survey.scanned:
            return "`discover` leaves out its like, as built in or as serving another object"
        return "another object has its key, or it lies in an object that is described elsewhere"


def _written_key(instance: Recorded, row: TerraformType) -> tuple[str, ...]:
    """A part's is its parent's."""
    return row.native.name, *(str(instance.attributes.get(name)).lower() for name in row.key.values())


def _gap(draft: Draft, name: str) -> str | None:
    found = draft.found
    if name in found.type.hidden(found.live.properties) or (name,) in draft.secret:
        return "it may hold a secret, and stays as it is"
    if found.live.properties.get(name) is None:
        return "that can't describe it"
    return draft.refused.get(name)


def _address(instance: Recorded) -> str:
    """`module.app["eu"].aws_subnet.web[0]` gives `app_eu_subnet_web_0`."""
    text = _MODULE_WORD.sub(lambda found: found[1] or "", instance.address)
    text = text.replace(f"{instance.type}.", instance.type.partition("_")[2] + ".", 1)
    return re.sub(r"^(?=\d)", "_", "_".join(re.findall(r"[A-Za-z0-9]+", text)))
