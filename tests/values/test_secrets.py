"""Secrets are hidden wherever they flow."""

import base64
import hashlib
import json
from urllib.parse import quote_plus

import pytest

from tests.support.memory.resources import (
    lookup,
    only_with,
    parameter,
    policy,
    queue,
)
from tests.support.resources import expression

TOKEN = expression("secrets.TOKEN")
DIGEST = hashlib.sha256(b"hunter-one").hexdigest()


@pytest.fixture(autouse=True)
def set_secret(monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    return lambda value: monkeypatch.setenv("GITSTATE_SECRET_TOKEN", value)


def said(*results):
    return "".join(result.stdout + result.stderr for result in results)


def everything_shown(project):
    """A text plan, a saved plan, and the run that applies it."""
    file = project.path.parent / "plan.json"
    planned = project.run("plan", "HEAD~1..HEAD", "--out", file)
    return said(planned, project.run("apply", file, "--yes", "--format", "json")) + file.read_text()


def assert_hidden(text, *more):
    assert "(sensitive)" in text
    assert [part for part in ("hunter", *more) if part in text.lower()] == []


def test_in_tags_policies_and_derived_values(cloud, project, set_secret):
    resources = {
        "q": queue(tags={"Token": TOKEN}, policy=policy(only_with(TOKEN)), delay_seconds=5),
        "digest": parameter("digest", expression("vars.digest")),
        "copy": parameter("copy", expression("resources.q.tags.Token | upper")),
    }
    project.commit(resources, "variables:\n  digest: ${{ secrets.TOKEN | sha256 }}")
    shown = everything_shown(project)
    assert_hidden(shown, DIGEST)
    assert "delay_seconds: 5" in shown
    assert (cloud.value("digest", "value"), cloud.value("copy", "value")) == (DIGEST, "HUNTER-ONE")
    assert project.reconcile().changes == []

    set_secret("hunter-two")
    assert_hidden(everything_shown(project), DIGEST)
    assert (cloud.value("orders", "tags"), cloud.value("copy", "value")) == ({"Token": "hunter-two"}, "HUNTER-TWO")
    assert cloud.value("orders", "policy")["Statement"][0]["Condition"] == only_with("hunter-two")["Condition"]


def test_through_a_module(cloud, project):
    project.write({"m/module.yaml": {"inputs": {"a": {}}, "outputs": {"b": "user:" + expression("inputs.a")}}})
    top = "modules: " + json.dumps({"m": {"source": "./m", "inputs": {"a": TOKEN}}})
    project.commit({"p": parameter("p", expression("modules.m.b"))}, top)
    assert_hidden(everything_shown(project))
    assert cloud.value("p", "value") == "user:hunter-one"


@pytest.mark.parametrize("address", ["q", "renamed"])
def test_the_old_value_after_a_literal_replaces_it(cloud, project, set_secret, address):
    project.apply({"q": queue(tags={"Token": TOKEN}, policy=policy(only_with(TOKEN)))})
    set_secret("")
    project.commit({address: queue(tags={"Token": "none"}, policy=policy({}))})
    assert_hidden(everything_shown(project))
    assert cloud.value("orders", "tags") == {"Token": "none"}


def test_the_old_value_of_a_copy(cloud, project, set_secret):
    project.apply({"q": queue(tags={"Token": TOKEN}), "p": parameter("p", expression("resources.q.tags.Token"))})
    set_secret("")
    project.commit({"p": parameter("p", "none")})
    assert_hidden(everything_shown(project))


def test_a_dropped_secret_stays_hidden_on_the_object(cloud, project, set_secret):
    project.apply({"q": queue(tags={"Token": TOKEN})})
    set_secret("")
    ignoring = {"ignore": ["tags.Token"]}
    assert project.apply({"q": queue() | ignoring}).changes == []
    project.commit(
        {"q": queue(tags={"Team": "web"}) | ignoring, "p": parameter("p", expression("resources.q.tags | to_json"))}
    )
    assert_hidden(everything_shown(project))
    assert cloud.value("orders", "tags") == {"Token": "hunter-one", "Team": "web"}


def test_a_secret_that_no_commit_put_on_the_object(cloud, project):
    cloud.plant("memory.queue", {"name": "orders"}, {"tags": {"Login": "admin:hunter-one"}})
    project.commit({"q": queue(tags={"Team": "web"}) | {"adopt": True}})
    shown = everything_shown(project)
    assert '+ Team: "web"' in shown and '"Login": null' in shown and "hunter" not in shown


def test_a_looked_up_secure_value(cloud, project):
    cloud.plant("memory.parameter", {"name": "secure"}, {"secure": True, "value": "hunter-two"})
    cloud.plant("memory.parameter", {"name": "plain"}, {"secure": False, "value": "hello"})
    resources = {name: lookup("parameter", name=name) for name in ("secure", "plain")}
    resources["hidden"] = parameter("hidden", expression("resources.secure.value | upper"))
    project.commit(resources | {"shown": parameter("shown", expression("resources.plain.value"))})
    cloud.fail("create", "memory.parameter", "Neither HUNTER-TWO nor hello.")
    refused = project.reconcile(status=1)
    assert "Neither (sensitive) nor hello." in refused.stderr
    assert_hidden(said(refused))
    cloud.heal()
    shown = everything_shown(project)
    assert_hidden(shown)
    assert 'value: "hello"' in shown
    assert cloud.value("hidden", "value") == "HUNTER-TWO"

    cloud.remove("secure")
    project.commit({"hidden": parameter("hidden", "none")})
    assert_hidden(everything_shown(project))


ODD = 'hunter "é"/+ 1'
ECHOES = {
    "as it is": ("hunter-one", "secrets.TOKEN", "hunter-one"),
    "in another case": ("Hunter-One", "secrets.TOKEN", "hunter-one"),
    "trimmed": ("hunter-one\n", "secrets.TOKEN", "hunter-one"),
    "one line": ("first-line\nhunter-one\n", "secrets.TOKEN", "hunter-one"),
    "in JSON": (ODD, "secrets.TOKEN", json.dumps(ODD, ensure_ascii=False)[1:-1]),
    "in a form": (ODD, "secrets.TOKEN", quote_plus(ODD)),
    "in base64": ("hunter-one", "'user:' ~ secrets.TOKEN", base64.b64encode(b"user:hunter-one").decode()),
    "derived": ("hunter-one", "secrets.TOKEN | sha256", DIGEST),
    "a part": ('{"password": "hunter-one"}', "(secrets.TOKEN | from_json).password", "hunter-one"),
    "a number": ('{"pin": 80417}', "(secrets.TOKEN | from_json).pin", "80417"),
    "short": ("e", "secrets.TOKEN", "e"),
}


@pytest.mark.parametrize("echo", ["got hunter-one-a...", "got 'hunter-on'", "got hunter-one-and"])
def test_an_api_error_that_cuts_it_short(cloud, project, set_secret, echo):
    set_secret("hunter-one-and-a-long-tail")
    cloud.fail("create", "memory.parameter", echo)
    result = project.apply({"p": parameter("p", TOKEN)}, status=1)
    assert "(sensitive)" in result.stderr and "hunter" not in result.stdout + result.stderr


@pytest.mark.parametrize("form", ECHOES)
def test_an_api_error_that_echoes_it(cloud, project, set_secret, form):
    secret, source, echo = ECHOES[form]
    set_secret(secret)
    cloud.fail("create", "memory.parameter", f"Refused [{echo}].")
    result = project.apply({"p": parameter("p", expression(source))}, status=1)
    message = "p: create failed: create of memory.parameter failed: Refused [(sensitive)]."
    assert [problem["message"] for problem in result.document["diagnostics"]] == [message]
    assert message in result.stderr


def test_an_api_error_that_echoes_the_old_value(cloud, project, set_secret):
    resources = {"orders": queue(tags=expression("{'Service': 'orders'} | merge({'Token': secrets.TOKEN})"))}
    project.apply(resources)
    set_secret("hunter-two")
    cloud.fail("update", "memory.queue", "orders has hunter-one, not hunter-two.")
    assert "orders has (sensitive), not (sensitive)." in project.reconcile(status=1).stderr


@pytest.mark.parametrize(
    "properties",
    [
        {"delay_seconds": TOKEN},
        {"policy": TOKEN},
        {"order": TOKEN},
        {"delay_seconds": expression("secrets.TOKEN | number")},
        {"tags": expression("secrets.TOKEN | from_json")},
        {"overflow": expression("secrets.TOKEN | cidrsubnet(8, 1)")},
        {"overflow": expression("{'a': 'b'}[secrets.TOKEN]")},
        {"overflow": expression("'a' | regex_replace('(' ~ secrets.TOKEN, '')")},
        {"tags": expression("[[secrets.TOKEN | upper, 1], [secrets.TOKEN | upper, 2]] | to_mapping")},
    ],
)
def test_an_error_about_its_value(cloud, project, properties):
    result = project.apply({"q": queue(**properties)}, status=1)
    assert len(result.codes()) == 1
    assert "hunter" not in said(result).lower()
    assert cloud.sent == []


def test_a_missing_secret(cloud, project, set_secret):
    set_secret("")
    project.commit({"q": queue(), "p": parameter("p", "user:" + TOKEN)})
    planned = project.plan()
    assert planned.codes("warning") == ["secret_missing"]
    assert planned.change("create", "p")["diff"]["value"]["unknown"]
    refused = project.reconcile(status=1)
    assert refused.codes() == ["secret_missing"]
    assert "GITSTATE_SECRET_TOKEN" in refused.stderr
    assert cloud.sent == []
    assert project.reconcile("--exclude", "p").changes == ["create q"]


def test_a_missing_secret_is_not_called_drift(cloud, project, set_secret):
    project.apply({"p": parameter("p", TOKEN)})
    set_secret("")
    assert project.plan("HEAD..HEAD").change("update", "p")["reason"] == "config"


def test_a_plan_saved_without_the_secret_applies_with_it(cloud, project, set_secret, tmp_path):
    project.commit({"p": parameter("p", TOKEN)})
    set_secret("")
    project.run("plan", "HEAD~1..HEAD", "--out", tmp_path / "plan.json")
    set_secret("hunter-one")
    project.run("apply", tmp_path / "plan.json", "--yes")
    assert cloud.value("p", "value") == "hunter-one"


def test_deleting_needs_no_secret(cloud, project, set_secret):
    kept = {"kept": parameter("kept", TOKEN)}
    project.apply(kept | {"old": parameter("old", TOKEN), "q": queue()})
    project.commit({"kept": parameter("kept", "plain"), "q": queue()})
    set_secret("")
    result = project.reconcile()
    assert (result.changes, result.document["diagnostics"]) == (["update kept", "delete old"], [])
    project.commit(kept)
    project.run("destroy", "--yes")
    assert cloud.inventory() == []
