"""`discover`."""

from dataclasses import replace

import pytest
import yaml

from gitstate.sdk import Field, Provider, ProviderError, ResourceType
from tests.support.memory.provider import TEXT, Box, MemoryProvider, Part, Pin
from tests.support.resources import OURS, ref

MEMORY = "version: 1\nproject: shop\nproviders: {memory: {}}\ninclude: found.yaml\n"


@pytest.fixture
def plant(cloud):
    def plant(kind, name=None, parent=None, owner=None, **properties):
        key = {"name": name} | ({"parent": parent} if parent else {}) if name else {}
        return cloud.plant(f"memory.{kind}", key, properties, owner).id

    return plant


def discover(project, *arguments, **options):
    return project.run("discover", "--format", "json", *arguments, **options)


def adopt(project, *arguments):
    """Write the file as a shell would, and reconcile it. Gives its resources, and what adopting changed."""
    project.write({"found.yaml": ""})
    text = project.run("discover", *arguments).stdout
    project.commit_files({"found.yaml": text.encode()})
    changes = project.reconcile(*arguments).document["changes"]
    assert {change["action"] for change in changes} == {"adopt"}
    assert project.reconcile(*arguments).changes == []
    return yaml.safe_load(text)["resources"], {c["address"]: [*c["diff"]] for c in changes if c["diff"]}


def test_what_cannot_be_read_is_named_and_the_rest_is_found(project, plant, monkeypatch):
    def find(self, queries):
        if any(query.key["name"] == "shut" for query in queries):
            raise ProviderError("GetBox failed:\nresources: denied")
        return Part.find(self, queries)

    monkeypatch.setattr(Box, "find", find)
    monkeypatch.setattr(Part, "scan", ResourceType.scan)
    plant("box", "open")
    plant("pin", "www", plant("box", "shut", owner="other/prod"))
    project.write({"gitstate.yaml": MEMORY})

    result = project.run("discover", status=1)
    assert [*yaml.safe_load(result.stdout)["resources"]] == ["box_open"]
    for text in (result.stdout, result.stderr):
        assert "INCOMPLETE" in text and "memory.box in memory was scanned without name=shut: GetBox failed" in text
        assert "memory.part in memory was not scanned" in text and "may be another owner's: memory.pin" in text


def test_text_is_read_back_as_it_was(project, plant):
    texts = ["1.10", "1e3", "-0", "NO", "null", "~", "true", "2012-10-17", "012", "22:22", " padded ", "a: b # c", "<<"]
    texts += ["${{ vars.x }}", "$${{", "${aws:username}", "*star", "é\u202e\x1b[31m\x85\u2028\U000e0001", "tab\t"]
    texts += ["two\nlines", "ends\n", "ends\n\n", "\n", " in\ndent\n", "\nfirst", "crlf\r\n", "x\n<<<<<<< y\n---\n \n"]
    for number, text in enumerate(texts):
        plant("net", tags={"Name": f"n{number}", text: text}, note=text)
    project.write({"gitstate.yaml": MEMORY})
    found, changed = adopt(project)
    assert (len(found), changed) == (len(texts), {})
    assert all(each["properties"].keys() == {"tags", "note"} for each in found.values())
    assert (project.path / "found.yaml").read_text().replace("\n", "").isprintable()


def test_keys_of_tags(project, plant):
    plant("net", tags={"Name": "one", "app": "one"})
    plant("net", tags={"Name": "web", "stage": "dev", "size": "s"})
    plant("net", tags={"Name": "web", "stage": "prod", "size": "s"}, owner="other/prod")
    plant("net", tags={"Name": "api", "stage": "dev", "size": "s"}, owner="other/prod")
    twins = [plant("net", tags={"Name": "twin"}) for _ in range(2)]
    project.write({"gitstate.yaml": MEMORY})
    found, changed = adopt(project)
    assert {address: each["key"]["tags"] for address, each in found.items() if address not in changed} == {
        "net_one": {"Name": "one"},
        "net_web_dev": {"Name": "web", "stage": "dev"},
    }
    assert sorted((found[a]["adopt_id"], found[a]["key"]["tags"]["AdoptedId"]) for a in changed) == [
        (t, t) for t in twins
    ]


def test_references_addresses_and_environments(project, plant, cloud):
    looped, seen, inner = plant("box", "it's"), plant("box", "seen"), plant("box", "inner")
    theirs = plant("box", "theirs", owner="other/prod")
    first = plant("box", "first", uses=[looped, seen, inner, theirs], note="seen")
    child = plant("part", "child", first)
    cloud.things[first].properties["uses"].append(child)
    plant("box", "spare")
    plant("pin", "www", first)
    plant("pin", "mail", theirs)
    config = """
        environments: {dev: {}, prod: {}}
        modules: {core: {source: ./core}}
        resources:
          loop: {type: memory.box, for_each: ["it's"], key: {name: "${{ each.key }}"}, adopt: true}
          seen: {type: memory.box, key: {name: seen}, lookup: true}
          box_spare: {type: memory.box, key: {name: other}, when: false}
    """
    module = "resources: {inner: {type: memory.box, key: {name: inner}, lookup: true}}"
    project.write({"gitstate.yaml": MEMORY + config.replace("\n        ", "\n"), "core/module.yaml": module})
    assert [*discover(project, "--env=prod", "--type=memory.pin").document["resources"]] == ["pin_www"]

    found, changed = adopt(project, "--env=prod")
    (spare,) = found.keys() - {"box_first", "part_child", "pin_www"}
    assert spare.startswith("box_spare_") and changed == {}
    assert found["box_first"]["properties"] == {
        "note": "seen",
        "uses": ["${{ resources.loop['it\\'s'].id }}", ref("seen"), inner, theirs, child],
    }
    assert found["part_child"]["key"]["parent"] == found["pin_www"]["key"]["parent"] == ref("box_first")
    assert discover(project, "--env=prod").document["resources"] == {}
    assert "box_first" not in project.run("graph", "--env=dev").stdout

    project.write({"found.yaml": ""})
    assert discover(project, "--env=prod").codes("warning") == ["ours_not_declared"]


def test_secrets_and_what_config_cannot_say(project, plant, monkeypatch):
    tasks = Field({"type": "array"}, "Free-form.", default=[])
    fields = {
        "tasks": tasks,
        "pin": Field(TEXT, "", required=True, sensitive=True),
        "env": replace(tasks, guarded=True),
    }
    monkeypatch.setattr(Box, "properties", Box.properties | fields)
    monkeypatch.setattr(Pin, "properties", {"note": Field({"enum": ["known"]}, "", required=True)})
    monkeypatch.setenv("GITSTATE_SECRET_OTHER", "hunter2-from-ci")
    task = {"name": "web", "environment": [{"name": "A", "value": "hunter2"}], "url": "db://me:hunter2@host"}
    task["headers"] = [{"name": "X-Api-Key", "value": "hunter2"}, {"name": "Accept", "value": "*"}]
    box = plant("box", "app", tasks=[task], pin="hunter2", env=["hunter2"], note="is hunter2-from-ci", size="huge")
    plant("pin", "odd", box, note="unknown")
    plant("bin", "https://me:hunter2@host", note="x")
    plant("bin", "https://host?token=hunter2", owner=OURS)
    for _ in range(2):
        plant("part", "twin", box)
    project.write({"gitstate.yaml": MEMORY})

    result = discover(project)
    assert "hunter2" not in result.stdout + result.stderr
    expected = ["object_left_out"] * 4 + ["secret_left_out", "secret_needed", "property_left_out"]
    assert result.codes("warning") == ["ours_not_declared", *expected]
    found, changed = adopt(project)
    assert ([*found], changed) == (["box_app"], {})
    assert found["box_app"]["properties"] == {
        "tasks": [{"name": "web", "headers": [{"name": "X-Api-Key"}, {"name": "Accept", "value": "*"}]}],
        "pin": "${{ secrets.BOX_APP_PIN }}",
    }


def test_what_this_project_once_declared_is_not_reset(project, cloud):
    box = {"type": "memory.box", "key": {"name": "app"}, "properties": {"note": "password=hunter2"}}
    project.apply({"app": box}, header=MEMORY.replace("include", "#"))
    project.apply({}, top="removed: {app: keep}", header=MEMORY.replace("include", "#"))
    project.write({"gitstate.yaml": MEMORY})
    assert adopt(project)[1] == {}
    assert cloud.named("app").properties["note"] == "password=hunter2"


def test_secrets_in_plain_values_are_told_by_their_names_and_forms(project, plant):
    secret = ["password: hunter2\nuser: me", '{"db_password": "hunter2"}', "Server=db;Pwd=hunter2;"]
    secret += ["https://hooks.slack.com/services/T0/B0/hunter2", "glpat-hunter2hunter2"]
    plain = ["arn:aws:secretsmanager:us-east-1:123456789012:secret:db", "The token: see the wiki", "bypass=yes"]
    for number, note in enumerate(secret + plain):
        plant("box", f"n{number}", note=note)
    project.write({"gitstate.yaml": MEMORY})
    found = discover(project).document["resources"].values()
    assert [each["properties"]["note"] for each in found if "properties" in each] == plain

    names = ["/app/SECRET_KEY_BASE", "/app/password/prod", "db_pass", "SECRET_ARN", "/app/tokenizer", "compass"]
    for name in names:
        plant("parameter", name, value="x", secure=False)
    found = discover(project, "--type=memory.parameter", "--all-values").document["resources"].values()
    assert {each["key"]["name"] for each in found if "value" in each["properties"]} == set(names[3:])


def test_a_value_is_out_unless_its_provider_says_that_it_is_plain(project, plant, cloud, monkeypatch):
    def is_plain(kind, key, path):
        return Provider.is_plain(kind, key, path) or path[-1] in ("name", "Effect")

    header = {"type": "object", "properties": {"port": {"type": "integer"}}, "required": ["name", "is"]}
    fields = {
        "tasks": Field({"type": "array"}, "Free-form.", default=[]),
        "policy": Field({"type": ["object", "string"]}, "A document.", default=None),
        "headers": Field({"type": "array", "items": header}, "", required=True),
    }
    monkeypatch.setattr(Box, "properties", Box.properties | fields)
    monkeypatch.setattr(MemoryProvider, "is_plain", is_plain)
    values = {
        "note": "hunter2",
        "tasks": [{"name": "web", "args": ["hunter2"], "pin": 90210, "on": True}],
        "policy": {"Effect": "Allow", "Condition": "hunter2"},
        "headers": [{"name": "X-From", "is": ["hunter2-a", "hunter2-b"], "port": 80}],
    }
    plant("box", "app", size=3, **values)
    project.write({"gitstate.yaml": MEMORY})
    assert discover(project, "--all-values").document["resources"]["box_app"]["properties"] == values | {"size": 3}

    result = project.run("discover")
    assert "hunter2" not in result.stdout + result.stderr and "--all-values" in result.stderr
    found, changed = adopt(project)
    blanks = ["${{ secrets.BOX_APP_HEADERS }}", "${{ secrets.BOX_APP_HEADERS_2 }}"]
    assert found["box_app"]["properties"] == {
        "size": 3,
        "tasks": [{"name": "web", "on": True}],
        "headers": [{"name": "X-From", "is": blanks, "port": 80}],
    }
    assert changed == {} and values.items() <= cloud.named("app").properties.items()


def test_it_says_what_it_did_not_look_for(project, cloud):
    project.write({"gitstate.yaml": MEMORY})
    assert discover(project).document["not_looked_for"] == ["memory: whatever it has no type for"]
    result = project.run("discover", "--type=memory.box")
    for text in (result.stdout, result.stderr):
        assert "Not looked for:" in text and "--type leaves out (memory.bin, memory.firewall" in text


@pytest.mark.parametrize("only", [(), ("--type", "memory.pin")])
def test_what_a_sibling_declares_is_left_out_before_it_has_a_mark(project, plant, only):
    theirs, free = plant("net", tags={"Name": "theirs"}), plant("net", tags={"Name": "free"})
    for name, parent in (("in_theirs", theirs), ("declared", free), ("loose", free)):
        plant("pin", name, parent)
    resources = {
        "net": {"type": "memory.net", "key": {"tags": {"Name": "theirs"}}, "adopt": True},
        "free": {"type": "memory.net", "key": {"tags": {"Name": "free"}}, "lookup": True},
        "pin": {"type": "memory.pin", "key": {"name": "declared", "parent": ref("free")}},
    }
    project.commit_files({"gitstate.yaml": MEMORY})
    project.write({"app/gitstate.yaml": {"version": 1, "project": "app", "resources": resources}})
    result = discover(project, *only)
    keys = [each["key"].get("name") or each["key"]["tags"]["Name"] for each in result.document["resources"].values()]
    assert sorted(keys) == (["loose"] if only else ["free", "loose"])
    assert result.codes("warning") == ["declared_elsewhere"]

    project.write({"app/gitstate.yaml": "version: 1\nproject: app\nresources: {a: {type: memory.nope}}"})
    assert discover(project, *only).codes("warning") == ["sibling_unread"]
