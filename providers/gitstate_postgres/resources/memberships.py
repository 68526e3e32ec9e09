"""The roles that a role is a member of."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitstate.sdk import Values
from gitstate_postgres.statements import Value

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

# From version 16, whoever makes a role gets a membership in it that gives nothing but the ADMIN option. Going through
# JSON lets older servers, which lack these columns, run the same query.
IS_REAL = """NOT to_jsonb(m) @> '{"admin_option": true, "inherit_option": false, "set_option": false}'"""
_GRANTS = f"""
    SELECT pg_get_userbyid(m.roleid) AS role, pg_get_userbyid(m.grantor) AS grantor
    FROM pg_auth_members m WHERE pg_get_userbyid(m.member) = %(member)s AND {IS_REAL}
"""


def write(session: Session, member: str, changes: Values) -> None:
    if not changes.keys() & {"roles", "inherit"}:
        return
    grants = session.rows(_GRANTS, member=member)
    present = {grant["role"] for grant in grants}
    wanted = set(changes.get("roles", present))
    for grant in grants:
        role, grantor = grant["role"], grant["grantor"]
        # From version 16, each grantor's grant stands alone, and keeps the INHERIT that the member had at the time.
        if session.version < 16:
            if role not in wanted:
                session.run("REVOKE {} FROM {}", role, member)
        elif role not in wanted:
            with session.acting_for([grantor]):
                session.run("REVOKE {} FROM {} GRANTED BY {}", role, member, grantor)
        elif "inherit" in changes:
            with session.acting_for([grantor]):
                inherit = Value(changes["inherit"])
                session.run("GRANT {} TO {} WITH INHERIT {} GRANTED BY {}", role, member, inherit, grantor)
    if missing := sorted(wanted - present):
        session.run("GRANT {} TO {}", missing, member)
