"""What a delete would lose. Every declaration says so with these, and its reference page repeats their words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from gitstate.sdk import Live
from gitstate_aws import additions, emulator
from gitstate_aws.declared import paths
from gitstate_aws.declared.calling import Calling, described
from gitstate_aws.declared.calls import Call, Read, filled


@dataclass(frozen=True)
class Data:
    """By itself, it is what the type's own `contents` or `parts` finds."""

    words: str

    def contents(self, api: Calling, live: Live) -> str | None:
        return None

    def parts(self, api: Calling, live: Live) -> dict[str, str]:
        return {}

    def clear(self, api: Calling, live: Live, force: bool) -> None:
        """Just before the delete."""

    def calls(self) -> Iterable[Call]:
        return ()


@dataclass(frozen=True)
class Nothing(Data):
    """A commit can make all of it again. `words` may say why, as a clause."""

    words: str = ""


@dataclass(frozen=True)
class Always(Data):
    """It has data, or no call can tell."""

    def contents(self, api: Calling, live: Live) -> str | None:
        return self.words


@dataclass(frozen=True)
class Sometimes(Data):
    shown_by: Read | str
    """A call that gives an item while there is data, or an expression that is then true of the document."""

    def contents(self, api: Calling, live: Live) -> str | None:
        return self.words if any(_items(api, live, self.shown_by)) else None

    def calls(self) -> Iterable[Call]:
        return [self.shown_by] if isinstance(self.shown_by, Read) else []


@dataclass(frozen=True)
class Parts(Data):
    """What others may have added to it. Templates see each one as `item`."""

    shown_by: Read | str

    each: str
    """The words for one, such as `the alias {item.Name}`."""

    id: str = "{id}/{item}"
    """If it is an object of another type, its `id` there. Then it doesn't count when the run deletes it too."""

    declared_in: str = ""
    """A property whose items or names are parts too. What a commit declared there doesn't count."""

    name: str = "{item}"
    """How that property spells one."""

    removes: Call | None = None
    """For an API that refuses the delete while there is one."""

    def parts(self, api: Calling, live: Live) -> dict[str, str]:
        ours = additions.declared(live, *self.declared_in.split(".")) if self.declared_in else set()
        return {
            str(filled(self.id, facts)): str(filled(self.each, facts))
            for facts in self._all(api, live)
            if not ours or filled(self.name, facts) not in ours
        }

    def clear(self, api: Calling, live: Live, force: bool) -> None:
        for facts in self._all(api, live) if self.removes and (force or self.declared_in) else ():
            assert self.removes
            api.send(self.removes.ignoring(api.absent), facts)

    def calls(self) -> Iterable[Call]:
        return [each for each in (self.shown_by, self.removes) if isinstance(each, Call)]

    def _all(self, api: Calling, live: Live) -> list[dict[str, Any]]:
        return [api.facts(live, item=item) for item in _items(api, live, self.shown_by)]


def _items(api: Calling, live: Live, source: Read | str) -> Iterator[Any]:
    if isinstance(source, Read):
        return emulator.held(api.items(source, api.facts(live)))
    found = paths.get(described(live).document, source)
    return filter(None, found if isinstance(found, list) else [found])


def sentence(data: Iterable[Data]) -> str:
    """For the reference page."""
    lost = [each.words for each in data if not isinstance(each, Nothing)]
    if not lost:
        why = "; ".join(filter(None, (each.words for each in data)))
        return f"A delete loses nothing that a commit can't make again{why and f': {why}'}."
    when = "always needs" if any(isinstance(each, Always) for each in data) else "needs"
    return f"A delete or replace {when} `deletion: force` to lose {'; '.join(lost)}."
