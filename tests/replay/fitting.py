"""Finds how to make up an object that a type scans and finds.

With every member it may not: some exclude each other, and one such as `ManagedBy` makes a scan skip the object.
"""

from dataclasses import replace
from functools import cache

from tests.replay.made_up import CHOICES, Style, plain


class Fitting:
    def __init__(self, read):
        self._read = cache(read)

    def best(self):
        best = max(map(Style, CHOICES), key=self._score)
        for choice in CHOICES:
            if not all(self._score(best)):
                best = max(best, self._thinned(Style(choice)), key=self._score)
        return best

    def _score(self, style):
        outcome = self._read(style)
        return not outcome.crashes, outcome.is_scanned, bool(outcome.found)

    def _crashes(self, style):
        return set(map(str, self._read(style).crashes))

    def _thinned(self, style):
        """Take out all optional members, and put each back unless that does harm. More calls may then be reached."""
        tried = set()
        while not all(self._score(style)) and (members := _optional(self._read(style).asked.values()) - tried):
            tried |= members
            earlier = self._crashes(style)
            style = replace(style, without=style.without | members)
            while members:
                missed = {plain(word) for crash in self._read(style).crashes for word in str(crash.error).split()}
                members.remove(member := min(members, key=lambda each: (plain(each[1]) not in missed, each)))
                fuller = replace(style, without=style.without - {member})
                relapses = earlier & self._crashes(fuller) - self._crashes(style)
                if plain(member[1]) in missed or (self._score(fuller) >= self._score(style) and not relapses):
                    style = fuller
        return style


def _optional(asked):
    names = {shape.name for shape in asked}
    return {
        (shape.name, name)
        for shape in asked
        for name, member in shape.members.items()
        if name not in shape.required_members and member.type_name != "list" and member.name not in names
    }
