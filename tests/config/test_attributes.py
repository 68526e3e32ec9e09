"""A type says which of its attributes may stand in a key or an endpoint. Their names mean nothing."""

from dataclasses import replace

import pytest

from gitstate.sdk import Output, ResourceType
from tests.config.loading import HEADER, load_files, problems_of, shown
from tests.support.memory.provider import NOTE, Box

OUTPUTS = {name: Output("Assigned.") for name in ("arn", "url", "endpoint", "port")}
ATTRIBUTES = ("id", *OUTPUTS, "note", "token")


@pytest.fixture(autouse=True)
def box(monkeypatch):
    monkeypatch.setattr(Box, "outputs", OUTPUTS)
    monkeypatch.setattr(Box, "properties", {"note": NOTE, "token": replace(NOTE, sensitive=True)})


def config(place, text):
    name, host = (f"${{{{ {text} }}}}", "h") if place == "key" else ("b", f"${{{{ {text} }}}}")
    return {
        "gitstate.yaml": f"""{HEADER}
providers:
  inner: {{type: memory, host: "{host}"}}
resources:
  a: {{type: memory.box, key: {{name: a}}}}
  b: {{type: memory.box, key: {{name: "{name}"}}, provider: inner}}
"""
    }


def allowed(project, place):
    def loads(attribute):
        project.commit_files(config(place, f"resources.a.{attribute}"))
        outcome = project.run("validate", status=None)
        assert outcome.status == 0 or f"can't use `resources.a.{attribute}`" in outcome.stdout + outcome.stderr
        return outcome.status == 0

    return " ".join(filter(loads, ATTRIBUTES))


def test_a_type_that_says_nothing_allows_all_but_a_secret_in_a_key(project, monkeypatch):
    for name in ("for_keys", "for_endpoints"):
        monkeypatch.setattr(Box, name, getattr(ResourceType, name))
    assert allowed(project, "key") == "id arn url endpoint port note"
    assert allowed(project, "endpoint") == "id arn url endpoint port note token"


def test_a_type_that_lists_some_allows_only_those(project, monkeypatch):
    monkeypatch.setattr(Box, "outputs", OUTPUTS | {"url": Output("Assigned.", identifies=True)})
    monkeypatch.setattr(Box, "for_keys", ("note",))
    monkeypatch.setattr(Box, "for_endpoints", ("port",))
    assert allowed(project, "key") == "id url note"
    assert allowed(project, "endpoint") == "id url port note"


def test_flatten_takes_only_an_identifying_output_for_text(project, monkeypatch):
    monkeypatch.setattr(Box, "outputs", OUTPUTS | {"url": Output("Assigned.", identifies=True)})
    monkeypatch.setattr(Box, "for_keys", ("port",))
    tree = load_files(project, config("key", "([[resources.a.url]] | flatten)[0]"))
    assert shown(dict(tree.resources["b"].key)) == {"name": "<resources.a.url>"}
    (problem,) = problems_of(project, config("key", "([[resources.a.port]] | flatten)[0]"))
    assert problem.message == "A key can't compute with `resources.a.port`."
