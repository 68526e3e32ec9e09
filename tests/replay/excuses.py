"""Tells the crashes that a recording is to blame for from the faults of a type."""

import re
from collections import Counter

from botocore.utils import parse_timestamp

from tests.replay import shapes

_FEWEST_PEERS = 5  # to tell what is usual


def excuse(sample, crash, peers):
    """Why the crash is no fault, if a rule can tell. `peers` are all the recorded samples of the same shape."""
    if not isinstance(sample.value, dict):
        return None
    if sample.is_guess:
        return "the snapshot may be another call's reply"
    if (time := re.fullmatch(r"Invalid isoformat string: '(.*)'", str(crash.error))) and not _is_time(time[1]):
        return "edited: botocore can't read that time either"
    if str(crash.error).startswith("not valid JSON") and "'{...}'" in repr(sample.value):
        return "edited: a document is cut out"
    member = crash.error.args[0] if isinstance(crash.error, KeyError) else None
    parts = shapes.structures(sample.shape, sample.value)
    lacking = {shape.name: shape for shape, value in parts if member in shape.members and member not in value}
    if any(member in shape.required_members for shape in lacking.values()):
        return "trimmed: the model requires that member"
    peers = [each for each in peers if isinstance(each.value, dict) and not each.is_guess]
    if shapes.is_passing(sample.state):  # AWS itself leaves much out of these, so a settled one must bear it out
        settled = [each for each in peers if each.state and not shapes.is_passing(each.state)]
        if not any(each.year >= sample.year and not _has(each, lacking, member) for each in settled):
            return None
        return _as_old(sample, peers, lacking, member)
    if member in shapes.status_path(sample.shape) and sample.state is None:
        return "trimmed: it has no state"
    counts = Counter(name for each in peers for name in each.value)
    usual = {name for name, count in counts.items() if count >= max(_FEWEST_PEERS, 0.75 * len(peers))}
    if 3 * len(usual - sample.value.keys()) > len(usual):
        return "trimmed: it lacks over a third of what such objects have"
    return _as_old(sample, peers, lacking, member)


def _is_time(text):
    try:
        return bool(parse_timestamp(text))
    except ValueError:
        return False


def _as_old(sample, peers, lacking, member):
    years = sorted(each.year for each in peers if each.year and _has(each, lacking, member))
    if years and 0 < sample.year <= years[len(years) // 10] and sample.year < years[-1]:
        return "old: nine in ten recordings that have that member are no older"
    return None


def _has(sample, lacking, member):
    parts = shapes.structures(sample.shape, sample.value)
    return any(shape.name in lacking and member in value for shape, value in parts)
