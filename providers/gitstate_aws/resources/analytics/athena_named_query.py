from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Live, Permissions, ProviderError, Values
from gitstate_aws.client import batches
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Sighting, keyed, member


class NamedQuery(DeclaredType):
    name = "aws.athena_named_query"
    doc = "A query that is saved in a workgroup. Saving it doesn't run it."
    given = "aws.athena_workgroup aws.athena_database"
    example = """\
failures:
  type: aws.athena_named_query
  key: {workgroup: "${{ resources.analysts.name }}", name: Recent failures}
  properties:
    database: ${{ resources.access_logs.name }}
    query: SELECT * FROM requests WHERE status >= 500 LIMIT 100
"""
    notes = (
        "Every edit replaces it. One that someone has already saved under the name is a conflict until `adopt: true`."
    )
    key = {
        "workgroup": keyed(
            "WorkGroup",
            "The workgroup.",
            default="primary",
            parent="aws.athena_workgroup",
            holds="aws.athena_workgroup",
        ),
        "name": keyed("Name", "The query's name."),
    }
    properties = {
        "database": member("Database", "The database that it runs in.", required=True, immutable=True),
        "query": member("QueryString", "The SQL.", required=True, immutable=True, normalize=str.strip),
        "description": member("Description", "What it is for.", default="", immutable=True),
    }
    plain = "database"
    permissions = Permissions(read=("athena:BatchGetNamedQuery",))
    unique = False

    service = "athena"
    id = "{NamedQueryId}"
    finds = Read("ListNamedQueries", "NamedQueryIds", WorkGroup="{workgroup}")
    creates = Create("CreateNamedQuery", "@")
    deletes = Call("DeleteNamedQuery", NamedQueryId="{id}")
    data = [Nothing()]
    absent = ("InvalidRequestException:not found", "InvalidRequestException:does not exist")

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        """The list has only ids."""
        for ids in batches(list(super().items_for(read, request, unless)), 50):
            reply = self.api.read("BatchGetNamedQuery", NamedQueryIds=ids)
            for unread in reply.get("UnprocessedNamedQueryIds", ()):
                if (code := unread.get("ErrorCode")) != "INVALID_INPUT":  # which says that it has just gone
                    raise ProviderError(f"athena:BatchGetNamedQuery failed: {code}", "Run again.")
            yield from reply.get("NamedQueries", ())

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        """People save queries in any workgroup, so that one of ours proves nothing."""
        live = super().parse(sighting, wanted)
        return live and replace(live, accounted_for=False)

    def places_to_scan(self, read: Read) -> Iterable[Values]:
        return [{"workgroup": "primary"}, *super().places_to_scan(read)]
