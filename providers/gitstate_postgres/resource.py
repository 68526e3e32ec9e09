"""What the types share: reading database by database, scanning, and the mark in a comment."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar

from gitstate.sdk import Desired, Links, Live, NotYet, Query, ResourceType, Values
from gitstate_postgres.comments import Comment
from gitstate_postgres.databases import SERVICE_DATABASES
from gitstate_postgres.fields import id_in, names_in, overlong_names
from gitstate_postgres.statements import Row, Sql, Value

if TYPE_CHECKING:
    from gitstate_postgres.connection import PostgresConnection
    from gitstate_postgres.session import Session


@dataclass(frozen=True)
class Keyed(Live):
    key: Values = field(default_factory=dict)


def key_of(live: Live) -> Values:
    assert isinstance(live, Keyed)
    return live.key


class PostgresType(ResourceType):
    connection: PostgresConnection

    for_keys = for_endpoints = ()

    @abstractmethod
    def read(self, session: Session, keys: Sequence[Values]) -> Sequence[Live | None]:
        """The object for each of these keys, which are all in the session's database."""

    @abstractmethod
    def listed(self, session: Session, database: str | None) -> Iterable[Values]:
        """The keys of what users have made in this database."""

    def database_of(self, key: Values) -> str | None:
        """Where to connect for this object; `None` for what belongs to the whole server."""
        return key.get("database")

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        groups: dict[str | None, list[int]] = defaultdict(list)
        for index, query in enumerate(queries):
            groups[self.database_of(query.key)].append(index)
        answers = self.connection.read_each(
            groups, lambda session, database: self.read(session, [queries[index].key for index in groups[database]])
        )
        found = {i: live for name, lives in answers.items() for i, live in zip(groups[name], lives, strict=True)}
        return [[live] if (live := found.get(index)) else [] for index in range(len(queries))]

    def scan(self) -> Iterable[Query]:
        inside = "database" in self.key
        databases = self.connection.databases() if inside else {}
        names = sorted(databases.keys() - SERVICE_DATABASES)
        places: Sequence[str | None] = [name for name in names if databases[name]] if inside else [None]
        listings = self.connection.read_each(places, lambda session, database: list(self.listed(session, database)))
        # Reading these fails, so a database that shuts us out is reported and doesn't hide the others.
        shut: list[Values] = [{"database": name} for name in names if not databases[name]]
        return [Query(key) for keys in (*listings.values(), shut) for key in keys]

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        """A name that is spelled out orders the run as a reference does."""
        values, specs = {**key, **properties}, {**cls.key, **cls.properties}
        needs = [
            f"{spec.holds} {name}" for each, spec in specs.items() if spec.holds for name in names_in(values.get(each))
        ]
        needs += [f"postgres.schema {values.get('database')}\0{name}" for name in names_in(values.get("schema"))]
        place = f"{key['database']}\0" if "database" in key else ""
        return Links([f"{cls.name} {place}{name}" for name in names_in(key.get("name"))], needs)

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterable[tuple[str, str]]:
        return overlong_names({**cls.key, **cls.properties}, {**key, **properties})


class Commented(PostgresType):
    """A type with a name, and a comment that holds its mark."""

    noun: ClassVar[str]  # as in COMMENT ON

    query: ClassVar[str]
    """Lists them all, with `name`, `comment`, `built_in`, the role whose members may change it as `controller`, and
    a column for each property or output that the server has."""

    def rows(self, session: Session, names: Sequence[str] | None = None) -> dict[str, Row]:
        query = f"SELECT * FROM ({self.query}) o WHERE %(names)s::text[] IS NULL OR name = ANY(%(names)s::text[])"
        return {row["name"]: row for row in session.rows(query, names=names)}

    def row(self, session: Session, key: Values) -> Row:
        if row := self.rows(session, [key["name"]]).get(key["name"]):
            return row
        raise NotYet(f"the {self.noun.lower()} {key['name']} is gone", "Run again to plan from what exists now.")

    def values(self, key: Values, row: Row) -> Values:
        """The properties and outputs, spelled as config spells them."""
        return row

    def read(self, session: Session, keys: Sequence[Values]) -> Sequence[Live | None]:
        rows = self.rows(session, [key["name"] for key in keys])
        return [self.live(session, key, rows[key["name"]]) if key["name"] in rows else None for key in keys]

    def live(self, session: Session, key: Values, row: Row) -> Live:
        comment = Comment.parse(row["comment"])
        values = {**self.values(key, row), "comment": comment.text, "password_version": comment.password_version}
        return Keyed(
            self.predict(key)["id"],
            comment.owner,
            {name: values[name] for name in self.properties if name in values},
            {name: values[name] for name in self.outputs},
            managed_by=None if self.controls(session, row) else "another administrator",
            creator=comment.creator,
            key=key,
        )

    def listed(self, session: Session, database: str | None) -> Iterable[Values]:
        place = {"database": database} if database else {}
        return [
            {**place, "name": name}
            for name, row in self.rows(session).items()
            if not row["built_in"] or Comment.parse(row["comment"]).owner
        ]

    def predict(self, key: Values) -> Values:
        return {"id": id_in(key["database"], self.noun.lower(), key["name"]) if "database" in key else key["name"]}

    def mark(self, live: Live, owner: str | None) -> None:
        key = key_of(live)
        with self.connection.writing(self.database_of(key)) as session:
            row = self.row(session, key)
            with session.acting_for(self.owners(row)):
                self.comment(session, row, owner=owner, creator=live.creator)

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        with self.connection.writing(self.database_of(desired.key)) as session:
            row = self.row(session, desired.key)
            with session.acting_for([*self.owners(row), changes.get("owner")]):
                fields = {"comment": "text", "password_version": "password_version"}
                if parts := {fields[name]: value for name, value in changes.items() if name in fields}:
                    self.comment(session, row, **parts)
                self.alter(session, row, changes)

    @abstractmethod
    def alter(self, session: Session, row: Row, changes: Values) -> None:
        """Set the properties that aren't kept in the comment."""

    def controls(self, session: Session, row: Row) -> bool:
        return row["controller"] in session.administered | session.inherited

    def owners(self, row: Row) -> Iterable[str]:
        """The roles to act for when changing it."""
        return [row["controller"]]

    def comment(self, session: Session, row: Row, **parts: Any) -> None:
        stored = replace(Comment.parse(row["comment"]), **parts).stored()
        session.run("COMMENT ON {} {} IS {}", Sql(self.noun), row["name"], Value(stored))

    def marked(self, session: Session, desired: Desired, **parts: Any) -> Live:
        """Finish a create, in its transaction."""
        if "comment" in desired.properties:
            parts["text"] = desired.properties["comment"]
        self.comment(session, self.row(session, desired.key), owner=desired.owner, creator=desired.creator, **parts)
        return self.live(session, desired.key, self.row(session, desired.key))
