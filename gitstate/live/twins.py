"""An object that comes with its parent may also be found as an ordinary type, as a main route table is a table too."""

from __future__ import annotations

from collections.abc import Iterable

from gitstate.live.found import Found


class Twins:
    def __init__(self, objects: Iterable[Found] = ()) -> None:
        self._by_name: dict[str, list[Found]] = {}
        for found in objects:
            self.add(found)

    def add(self, found: Found) -> None:
        for name in found.identifiers:
            self._by_name.setdefault(name, []).append(found)

    def of(self, found: Found) -> Found | None:
        """The same object under its other type."""
        alike = (each for name in found.identifiers for each in self._by_name.get(name, ()))
        return next((each for each in alike if each.type.comes_with_parent != found.type.comes_with_parent), None)
