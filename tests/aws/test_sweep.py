"""One life cycle for every type, from the file of its name in sweep/. A file has:

key, base   the key, and the properties that are always declared
listed_as   its name in the inventory, if that is not the key's `name` or `Name` tag
deletion    `force` for a type that always counts as holding data
given       other resources that it needs
reads       name -> [boto3 method, parameters, service if another]: how a separate client sees the object
steps       each `set`s more properties, may be a `replace`, and says what to `see` afterwards
dropped     what to see once the steps' properties are gone again
keep        properties to go on declaring then
setup       [service, boto3 method, parameters] for what gitstate has no type for
variants    more objects, each with its own `key`, `properties` and `see`, for what only a create can do
exclusive   properties that only variants set, since they rule out one that the steps have
apart       properties that the family's own tests cover, since what they refer to would slow every run here
discovered  `false` if `discover` writes it as a property of another type, and not by itself
stubbed     properties that moto lacks, which tests with botocore's Stubber cover

`see` maps a JMESPath expression over the reads to its value. Text that starts with `=` is such an expression too.
"""

import json
from operator import attrgetter
from pathlib import Path

import jmespath
import pytest
import yaml
from botocore.exceptions import ClientError

from gitstate.sdk import NO_DEFAULT, Marking
from gitstate_aws import AwsProvider
from tests.aws.scenario import OURS, assert_settled
from tests.support.aws.conduct import actions
from tests.support.project import HEADER

NAME = attrgetter("name")
UNMARKED = [kind for kind in AwsProvider.types if kind.marking is Marking.NEVER]
MARKED = [kind for kind in AwsProvider.types if kind not in UNMARKED]
every_type = pytest.mark.parametrize("kind", AwsProvider.types, ids=NAME)


def data_of(kind):
    return yaml.safe_load((Path(__file__).parent / "sweep" / f"{kind.name.removeprefix('aws.')}.yaml").read_text())


class Sweep:
    def __init__(self, kind, aws, project):
        self.kind, self.aws, self.project, self.data = kind, aws, project, data_of(kind)
        self.key, self.given = self.data["key"], self.data.get("given", {})
        self.name = self.data.get("listed_as") or self.key.get("name") or self.key["tags"]["Name"]
        for service, method, params in self.data.get("setup", ()):
            getattr(aws.client(service), method)(**params)

    def apply(self, properties, status=0, **more):
        it = {"type": self.kind.name, "key": self.key, "properties": self.data.get("base", {}) | properties}
        more |= {"deletion": self.data["deletion"]} if "deletion" in self.data else {}
        return self.project.apply(self.given | {"it": it | more}, status=status)

    def owners(self):
        return [tags.get("gitstate:owner") for tags in self.tags()]

    def tags(self):
        """Those of each object under the key."""
        return [tags for kind, name, tags in self.aws.objects() if (kind, name) == (self.kind.name, self.name)]

    def see(self, expected):
        replies = {}

        def resolve(value):
            if isinstance(value, dict):
                return {name: resolve(item) for name, item in value.items()}
            if isinstance(value, list):
                return [resolve(item) for item in value]
            return search(value[1:]) if isinstance(value, str) and value.startswith("=") else value

        def search(expression):
            for name, (method, params, *service) in self.data["reads"].items():
                if f"{name}." in expression and name not in replies:
                    client = self.aws.client(*service or [self.kind.service])
                    try:
                        replies[name] = parsed(getattr(client, method)(**resolve(params)))
                    except ClientError as error:
                        replies[name] = {"error": error.response["Error"]["Code"]}
            return jmespath.search(expression, replies)

        assert {expression: search(expression) for expression in expected} == resolve(expected)

    def assert_discovered(self):
        """Once released, what `discover` writes lets a project with no history adopt it all, and change nothing."""
        self.project.apply({}, top="removed: {'*': keep}")
        self.assert_proper_calls()
        self.aws.clear()
        header = HEADER.replace("shop", "fresh") + "include: found.yaml\n"
        self.project.write({"gitstate.yaml": header})
        result = self.project.run("discover", *(f"--type={kind.name}" for kind in self.kinds()))
        assert actions(self.aws.calls) <= {a for k in self.kinds() for a in k.permissions.read + k.permissions.scan}
        assert self.aws.writes == []
        self.aws.clear()
        found = yaml.safe_load(result.stdout)["resources"]
        assert all("may hold a secret" in line for line in result.stderr.splitlines()[:-1]), result.stderr
        assert any(each["type"] == self.kind.name for each in found.values()) == self.data.get("discovered", True)

        self.project.commit_files({"found.yaml": result.stdout.encode()})
        changes = self.project.reconcile().document["changes"]
        assert {change["address"]: (change["action"], [*change["diff"]]) for change in changes} == {
            address: ("adopt", ["tags"] if "adopt_id" in each else [])
            for address, each in found.items()
            if each["type"] not in map(NAME, UNMARKED)
        }, result.stdout
        self.assert_settled()
        assert self.owners() == [None if self.kind in UNMARKED else "fresh/default"]

    def kinds(self):
        names = {self.kind.name, *(resource["type"] for resource in self.given.values())}
        return [kind for kind in AwsProvider.types if kind.name in names]

    def assert_proper_calls(self):
        assert self.aws.refusals == []
        allowed = {action for kind in self.kinds() for action in kind.permissions.read + kind.permissions.write}
        assert actions(self.aws.calls) <= allowed

    def assert_settled(self):
        """And a run that changes nothing needs only the permissions to read."""
        self.assert_proper_calls()
        assert_settled(self.aws, self.project)
        assert actions(self.aws.calls) <= {action for kind in AwsProvider.types for action in kind.permissions.read}


def parsed(value):
    """With the JSON text inside it read too."""
    if isinstance(value, dict):
        return {name: parsed(item) for name, item in value.items()}
    return json.loads(value) if isinstance(value, str) and value.startswith("{") else value


@pytest.fixture
def sweep(kind, aws, project):
    sweep = Sweep(kind, aws, project)
    yield sweep
    sweep.assert_proper_calls()


@every_type
def test_the_data_covers_every_property(kind):
    data = data_of(kind)
    stepped = {name for step in data["steps"] for name in step["set"]}
    created = {name for variant in data.get("variants", ()) for name in variant["properties"]}
    stubbed = set(data.get("stubbed", ()))
    assert stepped | created | stubbed | {"tags", *data.get("apart", ())} == {*kind.properties, "tags"}
    fixed = created - stepped - set(data.get("exclusive", ()))
    assert all(kind.properties[name].create_only or kind.properties[name].immutable for name in fixed)
    assert all(f"`{name}`" in kind.notes for name in stubbed)


@every_type
def test_each_property_changes_as_declared_and_is_discovered(sweep):
    assert "create it" in sweep.apply({}).changes
    sweep.assert_settled()
    properties = {}
    for step in sweep.data["steps"]:
        properties |= step["set"]
        result = sweep.apply(properties)
        action = "replace" if step.get("replace") else "update"
        assert result.changes == [f"{action} it"], step
        # Anything more would be an earlier step that did not hold.
        expected = {name for name, value in step["set"].items() if value is not None} | set(step.get("resets", ()))
        assert result.change(action, "it")["diff"].keys() == expected
        sweep.see(step["see"])
    sweep.assert_settled()
    assert sweep.owners() == [None if sweep.kind.marking is Marking.NEVER else OURS]
    sweep.assert_discovered()


@every_type
def test_everything_at_creation_then_back_to_defaults(sweep):
    steps = sweep.data["steps"]
    properties = {name: value for step in steps for name, value in step["set"].items()}
    properties |= {"tags": {"team": "shop"}} if "tags" in sweep.kind.properties else {}
    sweep.apply(properties)
    sweep.see({expression: value for step in steps for expression, value in step["see"].items()})
    sweep.assert_settled()

    specs = sweep.kind.properties
    kept = {n: v for n, v in properties.items() if specs[n].default is NO_DEFAULT or specs[n].immutable}
    kept |= {name: properties[name] for name in sweep.data.get("keep", ())}
    changed = {name for name, value in properties.items() if value not in (None, specs[name].default)}
    diffs = {
        change["address"]: (change["action"], change["diff"].keys()) for change in sweep.apply(kept).document["changes"]
    }
    assert diffs == ({"it": ("update", changed - kept.keys())} if changed - kept.keys() else {})
    sweep.see(sweep.data.get("dropped", {}))
    sweep.assert_settled()


@pytest.mark.parametrize("kind", [kind for kind in MARKED if "tags" in kind.properties], ids=NAME)
def test_tags_release_adopt_and_delete(sweep):
    keyed = sweep.key.get("tags", {})
    sweep.apply({"tags": {"team": "shop", "tier": "web"}})
    assert sweep.apply({"tags": {"team": "web", "cost": ""}}).changes == ["update it"]
    assert sweep.tags() == [keyed | {"team": "web", "cost": "", "gitstate:owner": OURS}]

    assert sweep.project.apply(sweep.given, top="removed: {it: keep}").changes == ["release it"]
    assert sweep.tags() == [keyed | {"team": "web", "cost": ""}]
    before = list(sweep.aws.writes)
    assert sweep.apply({}, status=1).codes()
    assert sweep.aws.writes == before

    assert sweep.apply(
        {"tags": {"team": "web", "cost": "", "new": "yes"}}, adopt=True, deletion="if_empty"
    ).changes == ["adopt it"]
    assert sweep.tags() == [keyed | {"team": "web", "cost": "", "new": "yes", "gitstate:owner": OURS}]

    assert sweep.project.apply(sweep.given).changes == ["delete it"]
    assert sweep.tags() == []
    sweep.assert_settled()


@pytest.mark.parametrize("kind", UNMARKED, ids=NAME)
def test_keep_declare_again_and_delete(sweep):
    sweep.apply({})
    assert sweep.project.apply(sweep.given, top="removed: {it: keep}").changes == []
    assert (sweep.apply({}).changes, sweep.owners()) == ([], [None])
    assert sweep.project.apply(sweep.given).changes == ["delete it"]
    assert sweep.owners() == []
    sweep.assert_settled()


@every_type
def test_examples_and_variants(sweep):
    variants = sweep.data.get("variants", ())
    others = {
        f"variant_{number}": {"type": sweep.kind.name, "key": variant["key"], "properties": variant["properties"]}
        for number, variant in enumerate(variants)
    }
    sweep.given = (sweep.given if variants else {}) | others | yaml.load(sweep.kind.example, yaml.BaseLoader)
    result = sweep.project.apply(sweep.given)
    assert sorted(result.changes) == sorted(f"create {address}" for address in sweep.given)
    for variant in variants:
        sweep.see(variant["see"])
    sweep.assert_settled()
