"""Every type through `gitstate.sdk.testing`, with the case of its name in sweep/.

`see` maps a query to its rows, and `owners` is a query for the object's comment. Both run in `shop` if the key has a
database.
"""

import contextlib
import re
from operator import attrgetter
from pathlib import Path

import pytest
import yaml

from gitstate.sdk.testing import Sweep
from gitstate_postgres import PostgresProvider
from tests.support.postgres.server import ADMIN

WRITE = re.compile(r"(?:statement|execute \S+): (.*)")  # the server logs only those that change the catalog


class PostgresSweep(Sweep):
    def __init__(self, kind, server):
        file = Path(__file__).parent / "sweep" / f"{kind.name.removeprefix('postgres.')}.yaml"
        case = yaml.safe_load(file.read_text())
        self.server, self.comments, self.audited = server, case.pop("owners"), 0
        super().__init__(PostgresProvider, kind, case)

    def rows(self, query):
        return [
            list(row) for row in self.server.sql(query, database="shop" if "database" in self.kind.key else "postgres")
        ]

    def owners(self):
        marks = [re.search(r"(?m)^gitstate:owner=(.*)", comment or "") for (comment,) in self.rows(self.comments)]
        return [mark and mark[1] for mark in marks]

    def see(self, expected):
        assert {query: self.rows(query) for query in expected} == expected

    @contextlib.contextmanager
    def outage(self):
        self.server.sql(f"ALTER ROLE {ADMIN} NOLOGIN")
        yield
        self.server.sql(f"ALTER ROLE {ADMIN} LOGIN")

    def audit(self, allowed, writes):
        statements = [each for each in WRITE.findall(self.server.log()) if not each.startswith(f"ALTER ROLE {ADMIN} ")]
        assert writes or statements[self.audited :] == []
        self.audited = len(statements)


@pytest.mark.parametrize("check", Sweep.CHECKS)
@pytest.mark.parametrize("kind", PostgresProvider.types, ids=attrgetter("name"))
def test_sweep(kind, check, postgres, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_APP_PASSWORD", "correct horse")
    PostgresSweep(kind, postgres).run(check)
