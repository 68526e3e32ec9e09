import re

import pytest

from gitstate.sdk import ProviderError
from tests.report.rendering import Rendered
from tests.support.memory.resources import box

HEADER = "version: 1\nproject: shop\nproviders: {memory: {}}\n"
MARKER = "<!-- gitstate: shop/default -->\n"
OUR_TAGS = {"h3", "h4", "p", "ul", "li", "code", "pre", "strong", "em", "details", "summary"}
HOSTILE = [
    "@team #1 :tada: https://example.invalid [a](b) ![c](d) www.example.invalid",
    "</details><img src=x> &amp; | a \\| b ~~c~~ $d$ \\",
    "`x` @team `` @team",
    "\n```\n@team\n````\n~~~\n/close\n>>>\n# @team\r/merge\u2028\u202e",
    f"{MARKER} @team",
    "`" * 100 + " @team",
]


pytestmark = pytest.mark.usefixtures("cloud")


def comment(project, *arguments, status=0):
    text = project.run(*arguments, "--format", "markdown", status=status).stdout
    assert len(text.encode()) < 65_536 and text.count("<!-- gitstate:") == 1
    return text


def test_a_request_is_shown_destructive_first_and_apart_from_drift_and_leftovers(project, cloud):
    boxes = {name: box(name, note="one") for name in ("edited", "drifted", "lagging", "resized", "gone")}
    project.apply(boxes, header=HEADER)
    project.git("switch", "--quiet", "--create", "topic")
    mine = {"edited": box("edited", note="two"), "resized": box("resized", size=2), "new": box("new")}
    project.commit({name: item for name, item in (boxes | mine).items() if name != "gone"}, header=HEADER)
    project.git("switch", "--quiet", "main")
    project.commit(boxes, "include: [more.yaml]", header=HEADER)
    project.commit_files({"more.yaml": {"resources": {"later": box("later")}}})
    cloud.named("drifted").properties["note"] = "by hand"

    text = comment(project, "plan", "main...topic")
    sections = Rendered(text).sections
    assert text.startswith(MARKER) and "**1 to delete**, **1 to replace**, 2 to update, 2 to create." in text
    rows = {title: re.findall(r"^(\w+ \w+) ·", body, re.M) for title, body in sections.items() if title}
    assert [(title, found) for title, found in rows.items() if found] == [
        ("⚠️ Destroys 2 objects", ["DELETE gone", "REPLACE resized"]),
        ("Changed in config (2)", ["update edited", "create new"]),
        ("Drift repair (1)", ["update drifted"]),
        ("Left over from earlier commits (1)", ["create later"]),
    ]
    assert re.search(r'^! +note: "by hand" -> "one"$', sections["Drift repair (1)"], re.M)
    assert "forced by size" in sections["⚠️ Destroys 2 objects"]


def test_a_failure_before_there_is_a_plan_keeps_the_marker(project):
    top = "environments: {prod: {}}"
    project.commit({"a": box("a", note="one")}, top, header=HEADER)
    project.git("branch", "topic")
    project.commit({"a": box("a", note="two")}, top, header=HEADER)
    project.git("switch", "--quiet", "topic")
    project.commit({"a": box("a", note="three")}, top, header=HEADER)
    planned = comment(project, "plan", "HEAD~1..HEAD", "--env", "prod")
    conflict = comment(project, "plan", "main...topic", "--env", "prod", status=1)
    project.commit_files({"gitstate.yaml": "\ufeffvariables:\r\n  project: other\r\nproject: 'shop'\r\na: [\r\n"})
    broken = comment(project, "reconcile", "--env", "prod", status=1)
    assert {text.split("\n")[0] for text in (planned, conflict, broken)} == {"<!-- gitstate: shop/prod -->"}
    assert "Merge conflict in gitstate.yaml" in " ".join(Rendered(conflict).code.split())
    assert re.search(r"error: gitstate.yaml:\d", Rendered(broken).sections["1 error"])
    assert "@team" not in Rendered(comment(project, "plan", "--env=--> @team", status=1)).prose


def test_a_run_shows_each_status_and_its_rollback(project, cloud):
    project.commit({"old": box("old")}, header=HEADER)
    assert "**Applied: 1 change done.**" in comment(project, "reconcile", "--yes")
    assert "No changes." in comment(project, "plan")
    chain = {"a": box("a"), "b": box("b") | {"depends_on": ["a"]}, "c": box("c") | {"depends_on": ["b"]}}
    project.commit({"old": box("old") | {"deletion": "protect"}, **chain}, header=HEADER)
    create = cloud.create

    def refuse_b(kind, key, *rest):
        if key["name"] == "b":
            raise ProviderError("no room")
        return create(kind, key, *rest)

    cloud.create = refuse_b
    text = comment(project, "reconcile", "--yes", "--rollback", status=1)
    assert "Applied in part: 1 done, 1 failed, 1 skipped" in text and "Rolled back: 1 change done" in text
    rows = re.findall(r"(\w+) · (\w+ \w+) ·", Rendered(text).sections["Changed in config (3)"])
    assert rows == [("failed", "create b"), ("done", "create a"), ("skipped", "create c")]
    assert "Refused: nothing is changed" in comment(project, "destroy", "--yes", status=1)
    project.commit({}, header=HEADER)
    refused = comment(project, "plan", "HEAD~1..HEAD", status=1)
    assert re.search(r"\n( +)removed:\n\1 +old: if_empty\n", refused)


def test_names_and_values_stay_plain_text(project, cloud):
    items = {re.sub(r"[][\n\r\u2028\u202e]", "", text): text for text in HOSTILE}  # as much as an address may hold
    looped = box("${{ each.key }}", note="${{ each.value }}") | {"for_each": items}
    project.commit({"each": looped, "text": box("text", note="- kept\nwas\n")}, header=HEADER)
    texts = [comment(project, "reconcile", "--yes")]
    cloud.plant("memory.box", {"name": HOSTILE[3]}, {}, owner=HOSTILE[0])
    project.commit({"taken": box(HOSTILE[3]), "text": box("text", note="- kept\n" + HOSTILE[3])}, header=HEADER)
    texts.append(comment(project, "plan", "HEAD~1..HEAD", status=1))
    for text in texts:
        rendered = Rendered(text)
        assert rendered.tags <= OUR_TAGS and rendered.comments == ["gitstate: shop/default"]
        assert not re.search(r"[@#|<&$`\\]|:\w+:|example|close", rendered.prose)
        assert not re.search(r"^(/|>>>)|[\r\u2028\u202e]", text, re.M)
        assert all(hostile in rendered.code for hostile in HOSTILE[:3])
    assert re.search(r"^ +- kept\n- +was$", texts[1], re.M)


@pytest.mark.parametrize(("deletes", "shown"), [(700, 700), (1000, range(300, 1000))])
def test_two_thousand_changes_fit_with_every_delete_counted_and_first(project, cloud, deletes, shown):
    def loop(prefix, count):
        names = [f"{prefix}-{number}{'é' * 40 if deletes > 700 else ''}" for number in range(count)]
        return names, {prefix: box("${{ each.key }}", note="x" * 80) | {"for_each": names}}

    names, old = loop("old", deletes)
    project.commit(old, header=HEADER)
    for name in names:
        cloud.plant("memory.box", {"name": name}, {}, owner="shop/default")
    project.commit(loop("new", 2000 - deletes)[1], header=HEADER)
    text = comment(project, "plan", "HEAD~1..HEAD", status=1)
    rendered = Rendered(text)
    _, destroyed, problem, _ = rendered.sections.values()
    listed = set(re.findall(r"old\[(.*?)\]", destroyed))
    assert f"Destroys {deletes} objects" in text and "--allow-mass-delete" in problem
    if shown == deletes:
        assert listed == set(names)
    else:
        assert len(listed) in shown and f"{deletes - len(listed)} more not shown" in destroyed
