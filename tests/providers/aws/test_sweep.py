"""Every type through `gitstate.sdk.testing`, with the case of its name in sweep/.

docs/providers.md has the format of a case. `labels` is `tags` wherever a type has them, and a file may also have:

listed_as   its name in the inventory, if that is not the key's `name` or `Name` tag
reads       name -> [boto3 method, parameters, service if another]: how a separate client sees the object
setup       [service, boto3 method, parameters] for what gitstate has no type for
stubbed     properties that moto lacks, which tests with botocore's Stubber cover

`see` maps a JMESPath expression over the reads to its value. Text that starts with `=` is such an expression too.
"""

import contextlib
import json
from operator import attrgetter
from pathlib import Path

import jmespath
import pytest
import yaml
from botocore.exceptions import ClientError
from botocore.session import Session

from gitstate.sdk.testing import Sweep
from gitstate_aws import AwsProvider
from tests.support.aws.conduct import actions

OWNER = "gitstate:owner"
MANAGED = [kind for kind in AwsProvider.types if not kind.lookup_only]
every_type = pytest.mark.parametrize("kind", MANAGED, ids=attrgetter("name"))


def test_every_type_with_a_case_is_in_the_catalog():
    names = sorted(f"aws.{file.stem}" for file in (Path(__file__).parent / "sweep").glob("*.yaml"))
    assert sorted(kind.name for kind in MANAGED) == names
    assert [AwsProvider.type_named(name).name for name in names] == names
    assert AwsProvider.type_named("aws.routing") is None  # a module, but no type


class AwsSweep(Sweep):
    def __init__(self, kind, aws=None):
        file = Path(__file__).parent / "sweep" / f"{kind.name.removeprefix('aws.')}.yaml"
        case = yaml.load(file.read_text(), yaml.CSafeLoader)
        self.aws, self.reads = aws, case.pop("reads")
        self.setup, self.stubbed = case.pop("setup", ()), case.pop("stubbed", ())
        self.name = case.pop("listed_as", None) or case["key"].get("name") or case["key"]["tags"]["Name"]
        case |= {
            "apart": [*case.get("apart", ()), *self.stubbed],
            "labels": "tags" if "tags" in kind.properties else None,
        }
        super().__init__(AwsProvider, kind, case, {"region": "us-east-1"})
        self._tags = None

    def tags(self):
        """Those of each object under the key, as of the last command."""
        if self._tags is None:
            self._tags = [
                tags for kind, name, tags in self.aws.objects() if (kind, name) == (self.kind.name, self.name)
            ]
        return self._tags

    def owners(self):
        return [tags.get(OWNER) for tags in self.tags()]

    def see(self, expected):
        if expected.keys() == {"tags"}:
            unmarked = [{name: value for name, value in tags.items() if name != OWNER} for tags in self.tags()]
            assert unmarked == [self.case["key"].get("tags", {}) | expected["tags"]]
            return
        replies = {}

        def resolve(value):
            if isinstance(value, dict):
                return {name: resolve(item) for name, item in value.items()}
            if isinstance(value, list):
                return [resolve(item) for item in value]
            return search(value[1:]) if isinstance(value, str) and value.startswith("=") else value

        def search(expression):
            for name, (method, params, *service) in self.reads.items():
                if f"{name}." in expression and name not in replies:
                    client = self.aws.client(*service or [self.kind.service])
                    try:
                        replies[name] = parsed(getattr(client, method)(**resolve(params)))
                    except ClientError as error:
                        replies[name] = {"error": error.response["Error"]["Code"]}
            return jmespath.search(expression, replies)

        assert {expression: search(expression) for expression in expected} == resolve(expected)

    @contextlib.contextmanager
    def outage(self):
        self.aws.on_call = lambda call: self.aws.fail(call.name)
        yield
        self.aws.heal()

    def audit(self, allowed, writes):
        assert self.aws.refusals == []
        assert actions(self.aws.calls) - allowed == set()
        assert writes or self.aws.writes == []
        self.aws.clear()
        self._tags = None


def parsed(value):
    """With the JSON text inside it read too."""
    if isinstance(value, dict):
        return {name: parsed(item) for name, item in value.items()}
    return json.loads(value) if isinstance(value, str) and value.startswith("{") else value


@pytest.fixture(scope="module")
def lasting_clients():
    """Spares each of a thousand commands the building of its clients."""
    clients, create = {}, Session.create_client

    def lasting(session, service, **options):
        place = service, options["region_name"]
        if options.get("endpoint_url"):  # the separate client
            return create(session, service, **options)
        return clients.get(place) or clients.setdefault(place, create(session, service, **options))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Session, "create_client", lasting)
        yield


@every_type
def test_metadata(kind):
    sweep = AwsSweep(kind)
    sweep.run("metadata")
    assert [name for name in sweep.stubbed if f"`{name}`" not in kind.notes] == []


@pytest.mark.parametrize("check", [check for check in Sweep.CHECKS if check != "metadata"])
@every_type
def test_sweep(kind, check, aws, lasting_clients):
    sweep = AwsSweep(kind, aws)
    for service, method, params in sweep.setup:
        getattr(aws.client(service), method)(**params)
    sweep.run(check)
