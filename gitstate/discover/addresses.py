"""Names each object after its type and key, so that its address is the same from one run to the next."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from gitstate.discover.drafts import Draft
from gitstate.discover.mentions import label
from gitstate.discover.survey import Survey
from gitstate.live.found import Found, ObjectId
from gitstate.sdk import Values
from gitstate.values.inputs import texts

_LONGEST = 64
_QUALIFIERS = re.compile(r"^(?:[a-z-]+:){2}(?:[^:]*:){3}(?:.*[:/])?")  # an id of six parts or more is told by its end


def addresses_for(drafts: Sequence[Draft], survey: Survey, wishes: Mapping[ObjectId, str]) -> dict[str, Draft]:
    """Sorted. All that want one address get a suffix, so that none depends on the order of a listing."""
    taken = {*survey.tree.names, *survey.tree.removed}
    wanted = [wishes.get(draft.found.id) or _address(draft, survey) for draft in drafts]
    counts = Counter([*wanted, *taken])
    named = {}
    for address, draft in zip(wanted, drafts, strict=True):
        digest = hashlib.sha256(repr(draft.found.id).encode()).hexdigest()[:6]
        while counts[address] > 1 or address in named or address in taken:
            address = f"{address}_{digest}"
        named[address] = draft
    return dict(sorted(named.items()))


def _address(draft: Draft, survey: Survey) -> str:
    found = draft.found
    words: list[object] = []
    is_titled = "name" in draft.key or any(spec.entries for spec in found.type.key.values())
    for name, value in draft.key.items():
        spec = found.type.key[name]
        meant = survey.mentions.of(value, label(name, spec), draft.config) if isinstance(value, str) else []
        parent = next((each.found for each in meant if each.found.id != found.id), None)
        if spec.entries:
            words += [_title(found) or found.live.id] if draft.adopt_id else texts(value)
        elif name == "name" or not is_titled or not (parent or spec.holds):
            words.append((parent and _title(parent)) or value)
    noun = _slug(found.type.name.partition(".")[2])
    title = _slug(" ".join(_QUALIFIERS.sub("", str(word)) for word in words))
    return (title if title.startswith(f"{noun}_") else f"{noun}_{title}")[:_LONGEST].rstrip("_")


def _title(found: Found) -> str | None:
    """What a person called it."""
    entries: list[Values] = [found.attribute(name) or {} for name, spec in found.type.key.items() if spec.entries]
    names = (value for part in (found.key, *entries) for name, value in part.items() if name.lower() == "name")
    return next(names, None)


def _slug(text: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", text.lower()))
