"""EC2's filters, which find the objects of many keys in one call."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from gitstate.sdk import Query, Values
from gitstate_aws.client import batches
from gitstate_aws.declared.calls import Read

MOST_VALUES = 200  # in one request
_LONGEST_VALUE = 255


class Filtered(Read):
    def __init__(self, operation: str, items: str, /, filters: Values, **more: Any) -> None:
        """`filters` names the filter for `id`, and for each key attribute that has one. Tags need none.

        With MaxResults, EC2 would page through the whole account and then filter each page.
        """
        super().__init__(operation, items, **more)
        self.filters = filters

    def searches(self, queries: Iterable[Query]) -> list[list[Values]]:
        """They match more than was asked: wildcards, and one key's first value with another's second."""
        rows: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
        for query in queries:
            terms = dict(sorted(self._terms(query).items()))
            rows[tuple(terms)].add(tuple(terms.values()))
        return [
            filters_for(names, batch)
            for names, values in rows.items()
            for batch in batches(sorted(values), MOST_VALUES // max(len(names), 1))
        ]

    def _terms(self, query: Query) -> dict[str, str]:
        if query.id and "id" in self.filters:
            return {self.filters["id"]: query.id}
        named = {self.filters[name]: str(value) for name, value in query.key.items() if name in self.filters}
        return named | {f"tag:{name}": value for name, value in query.key.get("tags", {}).items()}


def filters_for(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Values]:
    columns = zip(*rows, strict=True)
    return [{"Name": name, "Values": sorted(set(map(_pattern, c)))} for name, c in zip(names, columns, strict=True)]


def _pattern(value: str) -> str:
    """Each character with a meaning in filters becomes "any one character", which needs no escape."""
    pattern = re.sub(r"[*?\\\[\]]", "?", value)
    return pattern if len(pattern) <= _LONGEST_VALUE else pattern[: _LONGEST_VALUE - 1] + "*"
