"""What a delete would take along."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gitstate.sdk import Live
from gitstate_postgres.resource import Commented

USER_SCHEMA = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
IN_SCHEMAS = f"""
    SELECT n.nspname AS schema, o.type AS kind,
        (SELECT extname FROM pg_extension x WHERE (x.tableoid, x.oid) = (d.classid, d.objid)) AS extension
    FROM pg_depend d JOIN pg_namespace n ON n.oid = d.refobjid, pg_identify_object(d.classid, d.objid, 0) o
    WHERE d.refclassid = 'pg_namespace'::regclass AND d.deptype = 'n' AND {USER_SCHEMA}
        AND (%(schema)s::text IS NULL OR n.nspname = %(schema)s)
        AND NOT EXISTS (SELECT FROM pg_depend e WHERE (e.classid, e.objid, e.deptype) = (d.classid, d.objid, 'e'))
"""


class Holding(NamedTuple):
    kind: str  # such as "table"
    place: str = ""
    goes_with: str | None = None  # the id of an object whose delete comes first, and removes it


class Holder(Commented):
    """A type whose objects can hold data."""

    @abstractmethod
    def holdings(self, live: Live) -> Sequence[Holding]:
        """Everything of users that it has."""

    def contents(self, live: Live) -> str | None:
        counts = Counter((each.kind, each.place) for each in self.holdings(live))
        parts = [
            f"{count} {kind if count == 1 else _plural(kind)}" + (f" in {place}" if place else "")
            for (kind, place), count in sorted(counts.items())
        ]
        return ", ".join(parts) or None

    def content_ids(self, live: Live) -> Sequence[str]:
        ids = {each.goes_with for each in self.holdings(live)}
        return () if None in ids else sorted(filter(None, ids))


def _plural(noun: str) -> str:
    return noun + "es" if noun.endswith(("s", "x")) else noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
