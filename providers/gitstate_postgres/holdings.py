"""What a delete would take along."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitstate.sdk import Live
from gitstate_postgres.resource import Commented

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

USER_SCHEMA = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
IN_SCHEMAS = f"""
    SELECT n.nspname AS schema, o.type AS kind,
        (SELECT extname FROM pg_extension x WHERE (x.tableoid, x.oid) = (d.classid, d.objid)) AS extension
    FROM pg_depend d JOIN pg_namespace n ON n.oid = d.refobjid, pg_identify_object(d.classid, d.objid, 0) o
    WHERE d.refclassid = 'pg_namespace'::regclass AND d.deptype = 'n' AND {USER_SCHEMA}
        AND (%(schema)s::text IS NULL OR n.nspname = %(schema)s)
        AND NOT EXISTS (SELECT FROM pg_depend e WHERE (e.classid, e.objid, e.deptype) = (d.classid, d.objid, 'e'))
"""
# An extension lists the tables of its own that users write to, each with the clause that leaves out its own rows.
_USERS_TABLES = """
    SELECT c.oid::regclass::text AS name, t.condition
    FROM pg_extension, unnest(extconfig, extcondition) t(oid, condition) JOIN pg_class c ON c.oid = t.oid
    WHERE relkind IN ('r', 'p') AND (%(extension)s::text IS NULL OR extname = %(extension)s)
"""


class Holding(NamedTuple):
    kind: str  # such as "table"
    place: str = ""
    goes_with: str | None = None  # the id of an object whose delete comes first, and removes it


def filled_tables(session: Session, extension: str | None) -> list[Holding]:
    """The tables of an extension, or of any, that have rows of users."""
    return [
        Holding("filled extension table")
        for table in session.rows(_USERS_TABLES, extension=extension)
        if session.rows(f"SELECT 1 FROM {table['name']} {table['condition']} LIMIT 1")
    ]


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
