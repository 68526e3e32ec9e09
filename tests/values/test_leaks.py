"""Random edits around a secret. Whatever becomes of it, no report shows it."""

import base64
import json
import os
import random
import re

import pytest

from tests.support.memory.resources import lookup, parameter, policy, queue
from tests.support.resources import expression

SEEDS = range(int(os.environ.get("LEAK_SEEDS", "16")))
VALUES = [("hunter-one", "hunter-two"), ("zq7", "zq8"), ("7391864", "7391975"), ("hunter=&é/", "hunter two")]
SOURCES = ["secrets.TOKEN", "secrets.TOKEN", "resources.found.value", "resources.made.value"]
SPELLINGS = ["{}", "'me:' ~ {} ~ '@host'", "{} | base64", "{} | upper"]
PLACES = {
    "member": lambda source, name: {name: expression(source)},
    "item": lambda source, name: {name: ["--password", expression(source), "--quiet"]},
    "variable": lambda source, name: {
        "env": [{"name": name, "value": expression(source)}, {"name": "L", "value": "1"}]
    },
    "item's name": lambda source, name: {"env": [{"name": expression(source), "value": name}, {"name": "L"}]},
    "mapping's key": lambda source, name: {name: expression(f"[[{source}, 'on']] | to_mapping")},
    "list": lambda source, name: {name: expression(f"({source} ~ ',b') | split(',')")},
    "json": lambda source, name: {name: expression(f"{{'password': {source}}} | to_json")},
    "literal": lambda source, name: {name: "none"},
    "parameter": lambda source, name: {name: expression("parameters.word")},
    "removed": lambda source, name: {},
}


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def resources(chance, places, team):
    source = f"({chance.choice(SPELLINGS).format(chance.choice(SOURCES))})"
    place = PLACES[chance.choice(places)](source, chance.choice(["first", "second"]))
    document = policy({"Sid": "a", "team": team, "size": 1} | place, {"Sid": "b", "note": "kept"})
    made = parameter("made", None, secure=True, generate=True)
    del made["properties"]["value"]
    written = json.dumps(document) if chance.random() < 0.3 and not re.search("to_|split", str(place)) else document
    return {"found": lookup("parameter", name="found"), "made": made, "q": queue(policy=written)}


def edit_by_hand(chance, thing, secret):
    live = thing.properties["policy"]
    document = json.loads(live) if isinstance(live, str) else live
    statement = chance.choice(document["Statement"])
    copies = [secret, f"pw={secret};", encoded(secret), "hunter-by-hand", {secret: "on"}, [secret, "b"]]
    copy = int(secret) if secret.isdigit() and len(secret) < 9 else chance.choice(copies)
    statement[chance.choice(["team", "note", "size", "extra"])] = copy
    if chance.random() < 0.3:
        for name in ("first", "second", "env"):
            document["Statement"][0].pop(name, None)
    thing.properties["policy"] = document


@pytest.mark.parametrize("seed", SEEDS)
def test_no_report_shows_it(cloud, project, monkeypatch, tmp_path, seed):
    chance = random.Random(seed)
    old, new = chance.choice(VALUES)
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", old)
    cloud.plant("memory.parameter", {"name": "found"}, {"value": old, "secure": True})
    project.commit(resources(chance, list(PLACES)[:-3], "web"), "parameters: [word]")
    project.reconcile()
    made = cloud.value("made", "value")
    if chance.random() < 0.6:
        edit_by_hand(chance, cloud.named("orders"), chance.choice([old, old, made]))
    now = chance.choice([old, new, ""])
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", now)
    cloud.named("found").properties["value"] = now or new
    project.commit(resources(chance, list(PLACES), "data"), "parameters: [word]")

    file, edit, given = tmp_path / "plan.json", "HEAD~1..HEAD", ("--set", "word=hello")
    form = ("--format", chance.choice(["text", "markdown"]))
    plan = project.run("plan", edit, *given, *form, "--out", file)
    assert "data" in plan.stdout or "policy: (sensitive)" in plan.stdout
    others = [("drift", "--format", "json"), ("diff", edit, *form), ("log", "q"), ("apply", file, "--yes")]
    results = [plan, *(project.run(*arguments, status=None) for arguments in others)]
    shown = "".join(each.stdout + each.stderr for each in results) + file.read_text()
    secrets = ["hunter", old, new, made, *(encoded(each).rstrip("=") for each in (old, new, made))]
    assert [secret for secret in secrets if secret.lower() in shown.lower()] == []
