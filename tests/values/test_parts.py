"""A secret, a parameter or an unknown inside a larger value hides only its own leaf."""

import json

import pytest

from gitstate.sdk import UNKNOWN, Field
from gitstate.values.gaps import _STAND_INS, SECRET
from gitstate.values.inputs import Inputs
from gitstate.values.screen import Hidden, Screen, for_screen
from gitstate.values.shown import spelled
from tests.support.memory.resources import box, firewall, only_with, policy, queue
from tests.support.resources import expression, ref

pytestmark = pytest.mark.usefixtures("cloud")

TOKEN = expression("secrets.TOKEN")


@pytest.fixture(autouse=True)
def set_secret(monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    return lambda value: monkeypatch.setenv("GITSTATE_SECRET_TOKEN", value)


def lines(project, command="plan", *more):
    shown = project.run(command, "HEAD~1..HEAD", *more).stdout
    return [line.strip() for line in shown.splitlines() if line.startswith("      ") and "# " not in line]


def assert_no_leak(project, *secrets):
    file = project.path.parent / "plan.json"
    runs = [("plan", "--format", form) for form in ("text", "json", "markdown")] + [("plan", "--out", file)]
    results = [project.run(command, "HEAD~1..HEAD", *more) for command, *more in runs]
    results.append(project.run("apply", file, "--yes"))
    shown = "".join(each.stdout + each.stderr for each in results) + file.read_text()
    assert [secret for secret in secrets or ["hunter"] if secret in shown] == []


def statements(action, password, as_text=False):
    document = policy({"Sid": "b", "Action": [action]} | only_with(password), {"Sid": "a", "Action": ["read"]})
    return json.dumps(document) if as_text else document


EDITED = ["~ policy:", "~ Statement:", "~ Sid b:", '~ Action: "send" -> "purge"', "(1 unchanged)"]


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("leaf", [TOKEN, "user:" + TOKEN, expression("parameters.word")])
def test_an_edit_beside_it_is_shown_and_applied(cloud, project, leaf, as_text):
    project.commit({"q": queue(policy=statements("send", leaf, as_text))}, "parameters: [word]")
    project.reconcile("--set", "word=hello")
    was = cloud.value("orders", "policy")
    project.commit({"q": queue(policy=statements("purge", leaf, as_text))}, "parameters: [word]")
    assert lines(project) == lines(project, "diff") == EDITED
    assert_no_leak(project)
    old, new = (json.loads(each) if isinstance(each, str) else each for each in (was, cloud.value("orders", "policy")))
    assert new["Statement"][0] == old["Statement"][0] | {"Action": ["purge"]}


@pytest.mark.parametrize("as_text", [False, True])
def test_an_unknown_leaves_the_rest_as_it_is_compared(cloud, project, tmp_path, as_text):
    def resources(size):
        return {"box": box("box", size=size), "q": queue(policy=statements("send", "id:" + ref("box"), as_text))}

    project.apply(resources(1))
    old = cloud.named("box").id
    project.commit(resources(2))
    changed = [line for line in lines(project) if not line.endswith(":")]
    assert changed == [f'~ password: "id:{old}" -> (known after apply)', "(1 unchanged)"]
    project.run("plan", "HEAD~1..HEAD", "--out", tmp_path / "plan.json")
    project.run("apply", tmp_path / "plan.json", "--yes")
    assert f"id:{cloud.named('box').id}" in str(cloud.value("orders", "policy"))


def test_an_unknown_in_a_list_that_the_server_regroups(project):
    project.apply({"web": firewall((80, "a", "b"))})
    project.commit({"box": box("box"), "web": firewall((80, "b", ref("box"), "a"))})
    assert lines(project)[-3:] == ["~ rules:", "+ {port: 80, sources: [(known after apply)]}", "(2 unchanged)"]


def test_a_new_secret_shows_as_one_leaf(project, set_secret):
    project.apply({"q": queue(tags={"Token": TOKEN, "Team": "web"})})
    project.commit({"q": queue(tags={"Token": TOKEN, "Team": "data"})})
    set_secret("hunter-two")
    assert lines(project) == ["~ tags:", "~ Token: (sensitive)", '~ Team: "web" -> "data"']
    assert project.plan().change("update", "q")["diff"]["tags"] == {
        "before": {"Token": None, "Team": "web"},
        "after": {"Token": None, "Team": "data"},
        "sensitive": True,
    }
    assert_no_leak(project)


def test_drift_beside_a_secret_that_is_not_set(cloud, project, set_secret):
    project.apply({"q": queue(tags={"Token": TOKEN, "Team": "web"})})
    set_secret("")
    assert project.run("drift", "--format", "json", status=None).changes == []
    assert project.plan("HEAD..HEAD").change("update", "q")["reason"] == "config"
    cloud.named("orders").properties["tags"]["Team"] = "data"
    result = project.run("drift", "--format", "json", status=None)
    assert result.change("update", "q")["reason"] == "drift" and "hunter" not in result.stdout + result.stderr
    assert result.change("update", "q")["diff"]["tags"]["after"] == {"Token": None, "Team": "web"}
    assert project.plan("HEAD..HEAD").change("update", "q")["reason"] == "drift"


def test_log_hides_only_what_was_ever_a_secret(project):
    project.commit({"q": queue(tags={"Token": "hunter-one", "Team": "web"})})
    project.commit({"q": queue(tags={"Token": TOKEN, "Team": "data"})})
    shown = project.run("log", "q").stdout
    assert '~ Team: "web" -> "data"' in shown and "~ Token: (sensitive)" in shown
    assert "hunter" not in shown + project.run("log", "q", "--format", "json").stdout


def test_a_saved_plan_bounds_the_parts_that_it_shows(cloud, project, tmp_path, set_secret):
    source = {"type": "memory.box", "key": {"name": "source"}, "lookup": True}
    cloud.plant("memory.box", {"name": "source"}, {"note": "reviewed"})
    project.commit({"source": source, "q": queue(tags={"Token": TOKEN, "Note": ref("source", "note")})})
    set_secret("")
    project.run("plan", "HEAD~1..HEAD", "--out", tmp_path / "plan.json")
    set_secret("hunter-one")
    cloud.named("source").properties["note"] = "another"
    refused = project.run("apply", tmp_path / "plan.json", "--yes", "--format", "json", status=1)
    assert refused.codes() == ["not_in_saved_plan"]
    cloud.named("source").properties["note"] = "reviewed"
    project.run("apply", tmp_path / "plan.json", "--yes")


BY_HAND = {
    "renamed": {"Password": "hunter-one", "Team": "web"},
    "swapped": {"Token": "web", "Team": "hunter-one"},
    "moved": {"Team": "hunter-one"},
    "copied": {"Token": "hunter-one", "Team": "web", "Copy": "hunter-one"},
    "embedded": {"Token": "hunter-one", "Team": "https://me:hunter-one@host"},
    "made a name": {"Token": "hunter-one", "Team": "web", "hunter-one": "x"},
    "overwritten": {"Token": "hunter-three", "Team": "web"},
}


@pytest.mark.parametrize("now", ["hunter-two", ""])
@pytest.mark.parametrize("edit", BY_HAND)
def test_an_old_secret_that_somebody_moved(cloud, project, set_secret, edit, now):
    project.apply({"q": queue(tags={"Token": TOKEN, "Team": "web"})})
    cloud.named("orders").properties["tags"] = dict(BY_HAND[edit])
    set_secret(now)
    project.commit({"q": queue(tags={"Token": TOKEN if now else "none", "Team": "data"})})
    assert_no_leak(project)


@pytest.mark.parametrize("secret", ["hunter-one", "hu7"])
def test_items_that_move_around_a_secret(project, set_secret, secret):
    set_secret(secret)
    project.apply({"q": queue(policy=policy({"Action": ["a", TOKEN, "z"], "Sid": "s"}))})
    set_secret("zz-" + secret[::-1])
    project.commit({"q": queue(policy=policy({"Action": [TOKEN, "b", "a", "z"], "Sid": "s"}))})
    assert lines(project)[-4:] == ["- (sensitive)", "+ (sensitive)", '+ "b"', "(2 unchanged)"]
    assert_no_leak(project, secret, secret[::-1])


def test_a_literal_that_becomes_a_secret(project, set_secret):
    set_secret("hu7")
    project.apply({"web": firewall((80, "a", "hu7"))})
    project.commit({"web": firewall((80, "a", "b", TOKEN))})
    assert_no_leak(project, "hu7")


@pytest.mark.parametrize(
    "tags",
    [
        "secrets.TOKEN | from_json",
        "{'Team': 'web'} | merge(secrets.TOKEN | from_json)",
        "[[secrets.TOKEN | sha256, 'a']] | to_mapping",
    ],
)
def test_a_secret_that_is_a_mapping_hides_its_names(project, set_secret, tags):
    set_secret('{"hunter": "one"}')
    project.commit({"q": queue(tags=expression(tags))})
    assert lines(project) == ["+ tags: (sensitive)"]
    assert_no_leak(project)


def test_a_template_that_a_parameter_fills(cloud, project):
    def commit(action):
        project.write({"policy.json": statements(action, "WORD")})
        filled = expression("file('policy.json') | replace('WORD', parameters.word) | from_json")
        project.commit({"q": queue(policy=filled)}, "parameters: [word]")

    commit("send")
    project.reconcile("--set", "word=hello")
    commit("purge")
    assert lines(project) == lines(project, "diff") == EDITED
    project.reconcile()
    assert cloud.value("orders", "policy") == statements("purge", "hello")


def test_a_literal_item_that_becomes_a_secret_with_another_value(project):
    project.apply({"web": firewall((80, "a", "hunter-old"))})
    project.commit({"web": firewall((80, "a", TOKEN))})
    assert "hunter" not in project.run("log", "web").stdout + project.run("diff", "HEAD~1..HEAD").stdout
    assert_no_leak(project)


def test_a_value_that_was_set_by_hand_beside_a_secret(cloud, project):
    project.apply({"q": queue(tags={"Token": TOKEN, "Team": "web"})})
    cloud.named("orders").properties["tags"]["Team"] = "hunter-by-hand"
    project.commit({"q": queue(tags={"Token": TOKEN, "Team": "data"})})
    assert lines(project) == ["~ tags:", '~ Team: (sensitive) -> "data"']


def test_a_parameters_old_value_beside_a_secret(cloud, project):
    variables = [{"name": "TOKEN", "value": TOKEN}, {"name": "TAG", "value": expression("parameters.tag")}]
    project.commit({"q": queue(policy=policy({"env": variables}))}, "parameters: [tag]")
    project.reconcile("--set", "tag=v1")
    assert '~ value: "v1" -> "v2"' in project.run("plan", "HEAD..HEAD", "--set", "tag=v2").stdout
    token, tag = cloud.named("orders").properties["policy"]["Statement"][0]["env"]
    token["name"], tag["name"], token["value"] = "TAG", "OTHER", "hunter-old"
    assert "hunter" not in project.run("plan", "HEAD..HEAD", "--set", "tag=v2").stdout


@pytest.mark.parametrize("digit", "08")
def test_a_replace_of_digits_keeps_track_of_a_secret(project, set_secret, digit):
    def commit(action):
        text = statements(action, "WORD", as_text=True).replace("read", digit * 3)
        project.write({"policy.json": text})
        filled = f"file('policy.json') | replace('WORD', secrets.TOKEN) | replace('{digit}', parameters.word)"
        project.commit({"q": queue(policy=expression(filled))}, "parameters: [word]")

    commit("send")
    project.reconcile("--set", "word=x")
    project.commit({"q": queue(policy=statements("purge", "none"))})
    set_secret("")
    assert "hunter" not in project.run("plan", "HEAD~1..HEAD").stdout


def test_text_that_looks_like_a_stand_in_is_sent_as_it_is(cloud, project):
    digits = " ".join(_STAND_INS.values())
    word = expression("parameters.word")
    project.commit(
        {"q": queue(tags={"Word": word, "Digits": f"{digits} {ref('b', 'note')}"}), "b": box("b", note="n")},
        "parameters: [word]",
    )
    project.reconcile("--set", "word=x")
    cloud.named("orders").properties["tags"]["Digits"] = "gone"
    project.reconcile()
    assert cloud.value("orders", "tags") == {"Word": "x", "Digits": f"{digits} n"}


def test_a_document_that_is_sent_as_text_where_config_once_had_other_text():
    screen = Screen([{"policy": {"password": SECRET}}, {"policy": "{}"}], (), Inputs({}, {}))
    assert screen.pair({"policy": "{}"}, {"policy": '{"password": "hu7"}'}) == ({"policy": "{}"}, {"policy": Hidden(0)})


def test_a_stand_in_never_becomes_a_name():
    spec = Field({"type": "array"}, "", normalize=lambda items: {item["name"]: item for item in items})
    assert spelled(spec, [{"name": UNKNOWN}]) == [{"name": UNKNOWN}]
    assert for_screen(spec, [{"name": SECRET}]) is SECRET
