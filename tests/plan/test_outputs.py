import json

import pytest

from tests.support.memory.resources import (
    lookup,
    parameter,
    queue,
)
from tests.support.resources import expression, ref

LINK = "queue:memory:orders"


def outputs(**expressions):
    return "outputs: " + json.dumps({name: expression(text) for name, text in expressions.items()})


def values(project, *arguments):
    return project.run("outputs", "--format", "json", *arguments).document["outputs"]


def test_every_form(cloud, project):
    top = outputs(url="resources.q.url", facts="[resources.q.link, resources.q.timeout_seconds]")
    project.apply({"q": queue()}, top)
    cloud.clear()
    url = f"https://queues.invalid/{cloud.named('orders').id}"
    assert project.run("outputs").stdout == f'url: "{url}"\nfacts: ["{LINK}", 30]\n'
    assert project.run("outputs", "url").stdout == f"{url}\n"
    assert json.loads(project.run("outputs", "facts").stdout) == [LINK, 30]
    assert values(project, "url") == {"url": {"value": url, "sensitive": False}}
    assert "Did you mean `url`" in project.run("outputs", "urls", status=1).stderr
    assert cloud.sent == []


def test_before_the_first_run(cloud, project):
    project.commit({"q": queue()}, outputs(url="resources.q.url", account="providers.memory.account"))
    assert project.run("outputs", "--format", "json", status=1).codes() == ["not_applied"]
    assert project.run("outputs", "account").stdout == "memory\n"


def test_a_strangers_object_is_not_ours_to_show(cloud, project):
    cloud.plant("memory.queue", {"name": "orders"}, {})
    project.commit({"q": queue()}, outputs(url="resources.q.url"))
    assert project.run("outputs", "--format", "json", status=1).codes() == ["conflict"]


def test_a_parameter(cloud, project):
    project.commit({}, "parameters: [tag]\n" + outputs(image="'shop:' ~ parameters.tag"))
    assert project.run("outputs", "--format", "json", status=1).codes() == ["parameter_unset"]
    assert project.run("outputs", "image", "--set", "tag=1.10").stdout == "shop:1.10\n"


@pytest.mark.parametrize(
    "source",
    ["secrets.TOKEN | base64", "resources.secure.value", "resources.theirs.value | upper", "[resources.q.tags]"],
)
def test_a_sensitive_output_is_never_printed(cloud, project, monkeypatch, source):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    cloud.plant("memory.parameter", {"name": "theirs"}, {"secure": True, "value": "hunter-two"})
    resources = {
        "secure": parameter("secure", "hunter-three", secure=True),
        "theirs": lookup("parameter", name="theirs"),
        "q": queue(tags={"Token": expression("secrets.TOKEN")}),
    }
    project.apply(resources, outputs(it=source, link="resources.q.link"))
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    assert project.run("outputs").stdout == f'it: (sensitive)\nlink: "{LINK}"\n'
    assert values(project)["it"] == {"value": None, "sensitive": True}
    assert project.run("outputs", "it", status=1).stdout == ""


def test_a_secret_that_only_the_object_still_has(cloud, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    top = outputs(tags="resources.q.tags")
    project.apply({"q": queue(tags={"Token": expression("secrets.TOKEN")})}, top)
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    project.apply({"q": queue()}, top)
    assert values(project)["tags"] == {"value": None, "sensitive": True}


def test_a_looked_up_plain_parameter_is_printed(cloud, project):
    cloud.plant("memory.parameter", {"name": "image"}, {"secure": False, "value": "shop:1"})
    project.commit({"image": lookup("parameter", name="image")}, outputs(image="resources.image.value"))
    assert project.run("outputs", "image").stdout == "shop:1\n"


def test_a_property_that_only_a_read_gives_reaches_a_dependent_made_in_the_same_run(cloud, project):
    made = {"type": "memory.parameter", "key": {"name": "made"}, "properties": {"secure": True, "generate": True}}
    copy = parameter("copy", ref("made", "value"), secure=True, note=ref("made", "size"))
    project.apply({"made": made, "copy": copy})
    assert cloud.value("made", "value") == cloud.value("copy", "value")
    assert project.reconcile().changes == []
