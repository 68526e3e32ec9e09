"""Gives a type every sample of each shape that its calls can answer with, and judges what came of it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import product

from gitstate.config.schemas.places import as_declared
from gitstate.config.schemas.validation import field_violations
from gitstate.values.compare import same
from tests.replay import shapes
from tests.replay.account import Sample
from tests.replay.excuses import excuse
from tests.replay.made_up import CHOICES, Maker, Style, is_made_up
from tests.replay.reads import read

_STATELESS = "with no state"


def outcomes(kind, samples_of):
    """A sample can lead to calls that the type had not made before, whose shapes then get their turn."""
    waiting, done = dict(read(kind).asked), set()
    while waiting:
        (service, name), shape = waiting.popitem()
        done.add((service, name))
        for sample in samples_of(service, shape):
            outcome = read(kind, sample)
            if outcome.crashes and sample.operation.startswith("List"):
                outcome = read(kind, replace(sample, is_summary=True))
            waiting |= {place: each for place, each in outcome.asked.items() if place not in done}
            yield sample, outcome


def modelled(service, shape):
    """With every member, and in each state with hardly any."""
    for choice, troubled in product(CHOICES, (False, True)):
        value = Maker(service, style=Style(choice, troubled)).full(shape)
        yield Sample(service, shape, value, f"{shape.name} with every member")
    for state in shapes.states(shape):
        yield Sample(service, shape, Maker(service).bare(shape, state), f"{shape.name} with only its ids, {state}")


@dataclass
class Survey:
    shape: str = ""  # that of the type's own objects
    states: Counter = field(default_factory=Counter)  # of those that it parsed
    others: int = 0  # further objects, replies and refusals that its reads were given
    crashes: dict = field(default_factory=lambda: defaultdict(list))  # what happened -> recordings
    excused: dict = field(default_factory=lambda: defaultdict(list))
    misfits: dict = field(default_factory=lambda: defaultdict(list))


def survey(kind, recordings):
    result, parsed, variety = Survey(), defaultdict(Counter), defaultdict(set)
    # What the made-up replies around a sample lead to says nothing about the sample.
    made_up = [read(kind), *(outcome for _, outcome in outcomes(kind, modelled))]
    regardless = {
        str(crash) for each in made_up for crash in each.crashes if crash.is_about_format and is_made_up(crash.error)
    }
    for crash in made_up[0].crashes:
        regardless.add(str(crash))
        (result.excused if crash.is_about_format else result.crashes)[str(crash)].append("replies made from the model")
    checked = {repr(each) for outcome in made_up for properties in outcome.declarable for each in properties.items()}
    for sample, outcome in outcomes(kind, recordings.samples):
        result.others += outcome.is_served
        if outcome.is_parsed and isinstance(sample.value, dict):
            parsed[sample.shape.name][sample.state or _STATELESS] += 1
            variety[sample.shape.name] |= {repr({**live.properties, "tags": None}) for _, live in outcome.found}
        for crash in {str(each): each for each in outcome.crashes if str(each) not in regardless}.values():
            if why := excuse(sample, crash, recordings.samples(sample.service, sample.shape)):
                result.excused[f"{crash}: {why}"].append(sample.source)
            else:
                result.crashes[str(crash)].append(sample.source + (f" ({sample.state})" if sample.state else ""))
        for properties in outcome.declarable:
            for name, value in properties.items():
                if repr((name, value)) not in checked and not is_made_up(value):
                    checked.add(repr((name, value)))
                    if complaint := _misfit(kind.properties[name], value):
                        result.misfits[f"{name}: {complaint}"].append(f"{str(value)[:80]} in {sample.source}")
    if parsed:  # its own objects are named like it, or else they decide most of what it reads
        alike = [name for name in parsed if shapes.stem(name).endswith(re.split(r"[._]", kind.name)[-1])]
        alike = [name for name in alike if len(variety[name]) > 1 or all(len(each) == 1 for each in variety.values())]
        result.shape = max(
            alike or parsed, key=lambda name: (parsed[name].keys() != {_STATELESS} and bool(alike), len(variety[name]))
        )
        result.states = parsed[result.shape]
        result.others -= result.states.total()
    return result


def _misfit(spec, value):
    """What config would say to the value, if `discover` wrote it."""
    value = as_declared(_listed(value), spec)
    if same(spec, value, spec.default):
        return None
    found = field_violations(spec, value)
    return found and " ".join([*(step for step in found[0].path if step in found[0].schema_names), found[0].complaint])


def _listed(value):
    if isinstance(value, dict):
        return {name: _listed(each) for name, each in value.items()}
    return [_listed(each) for each in value] if isinstance(value, list | tuple) else value
