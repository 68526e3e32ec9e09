"""`gitstate.sdk.testing` for an AWS type on an emulator."""

import contextlib

from gitstate.sdk.testing import Sweep
from gitstate_aws import AwsProvider
from tests.support.aws.cases import case_of
from tests.support.aws.conduct import actions
from tests.support.aws.reads import Reads, tags_from

OWNER = "gitstate:owner"


class AwsSweep(Sweep):
    def __init__(self, kind, aws=None, written=None):
        self.aws, self.written = aws, written or case_of(kind.name)
        super().__init__(AwsProvider, kind, self.written.common_on(aws and aws.name, kind), {"region": "us-east-1"})
        self.forget()

    def forget(self):
        """What was read holds until the next command."""
        self._tags, self.reads = None, Reads(self.written.reads, self.aws and self.aws.client, self.kind.service)

    def tags(self):
        """Those of each object under the key."""
        if self._tags is None:
            self._tags = self._read_tags() if self.written.exists else self._listed_tags()
        return self._tags

    def _read_tags(self):
        if not self.reads.search(self.written.exists):
            return []
        return [tags_from(self.written.tags and self.reads.search(self.written.tags))]

    def _listed_tags(self):
        key = self.case["key"]
        wanted = self.kind.name, self.written.listed_as or key.get("name") or key["tags"]["Name"]
        return [tags for kind, name, tags in self.objects() if (kind, name) == wanted]

    def objects(self):
        return self.aws.objects()

    def owners(self):
        return [tags.get(OWNER) for tags in self.tags()]

    def see(self, expected):
        if expected.keys() == {"tags"}:
            seen = [{name: value for name, value in tags.items() if name != OWNER} for tags in self.tags()]
            wanted = [self.case["key"].get("tags", {}) | expected["tags"]]
        else:
            seen = {expression: self.reads.search(expression) for expression in expected}
            wanted = self.reads.resolve(expected)
        assert seen == wanted, f"Expected {wanted}, but the separate client saw {seen}."

    @contextlib.contextmanager
    def outage(self):
        self.aws.on_call = lambda call: self.aws.fail(call.name)
        yield
        self.aws.heal()

    def audit(self, allowed, writes):
        assert not self.aws.crashes, self.aws.crashes[0]
        assert self.aws.refusals == []
        assert actions(self.aws.calls) - allowed == set(), "These are missing from `permissions`."
        assert writes or self.aws.writes == []
        self.aws.clear()
        self.forget()
