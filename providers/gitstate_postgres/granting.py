"""What grants and default privileges share.

The server keeps one list of privileges per object, which several declarations and other people all add to. So a
privilege is revoked only if a commit declared it under this key, and no declaration at the head still wants it.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gitstate.sdk import Desired, Live, Marking, Permissions, ProviderError, Values, holds_nothing, is_known
from gitstate_postgres import declared_grants, fields, privileges
from gitstate_postgres.privileges import Rights
from gitstate_postgres.resource import Keyed, PostgresType, key_of
from gitstate_postgres.statements import Part, Sql

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

_NONE = Rights()


def grantee(name: str) -> str:
    return "public" if name == "PUBLIC" else name


ROLE = fields.role("The role that gets them, or `public` for everyone.", required=True, within=True, normalize=grantee)
RIGHTS = """
    SELECT CASE a.grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(a.grantee) END AS role,
        pg_get_userbyid(a.grantor) AS grantor, unnest(ARRAY[a.privilege_type]
            || CASE WHEN a.is_grantable THEN ARRAY[a.privilege_type || '*'] END) AS right
    FROM aclexplode({}) a
"""


@dataclass(frozen=True)
class Target:
    """One thing that a key's privileges are on, and what the key's role has there."""

    kind: str
    name: str
    part: Part  # how a statement names it
    owners: tuple[str, ...]  # the roles to act for
    held: Rights
    revocable: Rights
    by_default: Rights = _NONE  # what default privileges give to an object like it


class Granting(PostgresType):
    properties = privileges.FIELDS
    outputs = {"schema_id": fields.SCHEMA_ID}
    permissions = Permissions(read=("CONNECT",), write=("CREATEROLE",))
    marking = Marking.NEVER
    parent_fields = {
        "database": "postgres.database",
        "schema": "postgres.schema",
        "schema_id": "postgres.schema",
        "role": "postgres.role",
        "owner": "postgres.role",
    }
    contents = holds_nothing

    _head: Mapping[str, Desired] = {}
    _past: Mapping[str, Sequence[Desired]] = {}
    _by_role: Mapping[tuple[str, ...], Sequence[Desired]] = {}
    _tried: Mapping[tuple[str, ...], Sequence[Desired]] = {}

    @abstractmethod
    def targets(self, session: Session, keys: Sequence[Values]) -> Sequence[Sequence[Target] | None]:
        """For each key, what it covers now; `None` if its role, schema or database doesn't exist."""

    @abstractmethod
    def covers(self, key: Values, target: Target) -> bool:
        """For a key with the target's database, schema and role."""

    @abstractmethod
    def prefix(self, key: Values) -> Sql:
        """What comes before GRANT or REVOKE."""

    @abstractmethod
    def on(self, key: Values, targets: Sequence[Target]) -> Sql:
        """What follows ON."""

    def missing(self, key: Values, targets: Sequence[Target]) -> list[str]:
        """The objects that the key names, and that don't exist."""
        return []

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        current, earlier, by_role = {}, defaultdict[str, list[Desired]](list), defaultdict(list)
        for desired in filter(_has_key, head):
            current[self.predict(desired.key)["id"]] = desired
            by_role[_place(desired.key)].append(desired)
        tried = defaultdict[tuple[str, ...], list[Desired]](list)
        for desired in filter(_has_key, [*head, *past]):
            tried[_place(desired.key)] += [] if desired.untried or desired.distant else [desired]
        for desired in filter(_has_key, past):
            versions = earlier[self.predict(desired.key)["id"]]
            versions += [] if desired in versions else [desired]
        declared_grants.remember(self.connection, self.name, filter(_has_key, [*head, *past]))
        self._head, self._past, self._by_role, self._tried = current, earlier, by_role, tried

    def predict(self, key: Values) -> Values:
        parts = [grantee(key["role"]), *(key.get(name, "") for name in ("owner", "schema") if name in self.key)]
        objects = fields.unordered(key.get("objects", []))
        return {"id": fields.id_in(key["database"], self.name.partition(".")[2], *parts, key["object_type"], *objects)}

    def read(self, session: Session, keys: Sequence[Values]) -> Sequence[Live | None]:
        found = zip(keys, self.targets(session, keys), strict=True)
        return [None if targets is None else self._found(session, key, targets) for key, targets in found]

    def create(self, desired: Desired) -> Live:
        self._write(desired.key, desired.properties)
        return self._live(desired.key, desired.properties)

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        self._write(desired.key, {**live.properties, **changes})

    def delete(self, live: Live, force: bool) -> None:
        self._write(key_of(live), {}, at_most=live.on_delete.get("revokes", ()))

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterator[tuple[str, str]]:
        yield from super().check(key, properties)
        if not is_known(dict(properties)):
            yield "privileges", "the commit alone must say what is granted, or history couldn't tell what to revoke"
        elif known := privileges.BY_TYPE.get(key["object_type"]):
            for name in sorted(set(privileges.spelled(properties["privileges"])) - {*known, "ALL"}):
                yield "privileges", f"a {key['object_type']} has no privilege {name}, only {', '.join(known)} and ALL"
        if properties.get("with_grant_option") is True and key["role"] in ("public", "PUBLIC"):
            yield "with_grant_option", "PostgreSQL gives it only to roles, and not to `public`"

    def _live(self, key: Values, values: Values) -> Live:
        properties = {"privileges": values["privileges"], "with_grant_option": values.get("with_grant_option", False)}
        schema = fields.id_in(key["database"], "schema", key["schema"]) if "schema" in key else None
        return Keyed(self.predict(key)["id"], None, properties, {"schema_id": schema}, key=key)

    def _found(self, session: Session, key: Values, targets: Sequence[Target]) -> Live | None:
        stale = _NONE.union(*self._stale(session, key, targets))
        values, head = self._as_declared(session, key, targets, stale), self._head.get(self.predict(key)["id"])
        is_new = head is not None and head.untried
        before = self._given_by_others(session, head, targets) if head and is_new else _NONE
        if not (values or before):
            return None
        # What only some of the targets have must show too, or the grant's removal would take it from them.
        live = self._live(key, values or {"privileges": []})
        revokes = sorted(map(privileges.in_words, stale))
        accounted_for = not before if is_new else None
        return replace(live, on_delete={"revokes": revokes}, accounted_for=accounted_for)

    def _given_by_others(self, session: Session, new: Desired, targets: Sequence[Target]) -> Rights:
        """What the role has of a new declaration's rights, though none that a run has applied gives it them."""

        def rights(each: Desired) -> Rights:
            return privileges.declared(each.properties, each.key["object_type"], session.version)

        ours = self._tried.get(_place(new.key), ())
        given = (t.revocable.difference(*(rights(each) for each in ours if self.covers(each.key, t))) for t in targets)
        defaults = (each for each in declared_grants.on(self.connection) if _gave_at_birth(each, new.key))
        return (rights(new) & _NONE.union(*given)).difference(*map(rights, defaults))

    def _as_declared(self, session: Session, key: Values, targets: Sequence[Target], stale: Rights) -> Values | None:
        """The part of what the role has that is this key's, in the words of the declaration that it matches."""

        def rights(properties: Values) -> Rights:
            return privileges.declared(properties, key["object_type"], session.version)

        id = self.predict(key)["id"]
        head, past = self._head.get(id), [version.properties for version in self._past.get(id, ())]
        if past and not head:
            return next((version for version in past if rights(version) & stale), None)
        wanted = rights(head.properties) if head else _NONE
        held = _held_on_all(targets) if targets else wanted
        held = _NONE if self.missing(key, targets) else held
        # What has no mark is known as ours by equalling a version, so `ALL` must read as `ALL`.
        for version in [head.properties, *past] if head else ():
            if rights(version) and stale <= rights(version) <= held | stale:
                return version
        shown = held & wanted | stale if head else held
        names = privileges.plain(shown)
        option = bool(privileges.passed_on(stale)) or privileges.passed_on(shown) == names
        return {"privileges": names, "with_grant_option": option} if names else None

    def _stale(self, session: Session, key: Values, targets: Sequence[Target]) -> list[Rights]:
        """For each target, what is to be revoked.

        A distant version counts only while all of it is still there: a part is someone's later doing, and what default
        privileges give may have come with a newer object.
        """

        def union(*versions: Desired) -> Rights:
            each = (privileges.declared(one.properties, key["object_type"], session.version) for one in versions)
            return _NONE.union(*each)

        past, others = self._past.get(self.predict(key)["id"], ()), self._by_role.get(_place(key), ())
        held = _held_on_all(targets)
        recent = union(*(version for version in past if not version.distant))
        distant = union(*(version for version in past if version.distant and union(version) <= held))
        return [
            ((recent | (distant - target.by_default)) & target.revocable)
            - union(*(other for other in others if self.covers(other.key, target)))
            for target in targets
        ]

    def _write(self, key: Values, properties: Values, at_most: Collection[str] | None = None) -> None:
        """`at_most` bounds what is revoked, in the words of a plan."""
        with self.connection.writing(self.database_of(key)) as session:
            wanted = privileges.declared(properties, key["object_type"], session.version)
            (targets,) = self.targets(session, [key])
            if targets is None and not wanted:
                return
            if targets is None:
                names = ", ".join(
                    f"{name} {key[name]}" for name in ("role", "owner", "schema", "database") if name in key
                )
                raise ProviderError(f"one of these does not exist: {names}", "Check the names, or declare them.")
            if wanted and (missing := self.missing(key, targets)):
                message = f"the schema {key['schema']} has no {key['object_type']} {', '.join(missing)}"
                raise ProviderError(
                    message, "Create it first, or give its privileges with postgres.default_privileges."
                )
            work = self._work(session, key, targets, wanted, at_most)
            with session.acting_for(owner for group in work.values() for target in group for owner in target.owners):
                for (add, remove), group in work.items():
                    self.send(session, key, group, add, remove)
            # Where the right to grant is missing, the server only warns.
            (targets,) = self.targets(session, [key])
            for target, *_ in self._work(session, key, targets or (), wanted, at_most).values():
                message = f"PostgreSQL did not change the privileges on the {target.kind} {target.name}"
                raise ProviderError(message, f"The provider's user must be able to act for {target.owners[0]}.")

    def _work(
        self, session: Session, key: Values, targets: Sequence[Target], wanted: Rights, at_most: Collection[str] | None
    ) -> dict[tuple[Rights, Rights], list[Target]]:
        """The targets that need a change, by what to grant and what to revoke."""
        work = defaultdict(list)
        for target, stale in zip(targets, self._stale(session, key, targets), strict=True):
            allowed = Rights(right for right in stale if at_most is None or privileges.in_words(right) in at_most)
            if any(change := (wanted - target.held, allowed - wanted)):
                work[change].append(target)
        return work

    def send(self, session: Session, key: Values, targets: Sequence[Target], add: Rights, remove: Rights) -> None:
        for template, names in (
            ("{} REVOKE GRANT OPTION FOR {} ON {} FROM {}", privileges.passed_on(remove)),
            ("{} REVOKE {} ON {} FROM {}", privileges.plain(remove)),
            ("{} GRANT {} ON {} TO {}", privileges.plain(add)),
            ("{} GRANT {} ON {} TO {} WITH GRANT OPTION", privileges.passed_on(add)),
        ):
            if names:  # the server reads "public" as PUBLIC, even in quotes
                words = [Sql(name) for name in names]
                session.run(template, self.prefix(key), words, self.on(key, targets), grantee(key["role"]))


def _has_key(desired: Desired) -> bool:
    return is_known(dict(desired.key))


def _gave_at_birth(other: Desired, key: Values) -> bool:
    """Whether it is default privileges that were applied, and that a grant's objects may have been made under."""
    if other.untried or "owner" in key or "owner" not in other.key:
        return False
    kind = "function" if key["object_type"] in ("procedure", "routine") else key["object_type"]
    database, schema, _, role = _place(other.key)
    is_same = (database, role, other.key["object_type"]) == (key["database"], grantee(key["role"]), kind)
    return is_same and schema in ("", key.get("schema"))


def _held_on_all(targets: Sequence[Target]) -> Rights:
    return Rights.intersection(*(target.held for target in targets)) if targets else _NONE


def _place(key: Values) -> tuple[str, ...]:
    return key["database"], key.get("schema", ""), key.get("owner", ""), grantee(key["role"])
