"""What `gitstate ci` makes of events that are old, odd or hostile. Both hosts share this logic."""

import pytest

from tests.support.hosts.actions import Event
from tests.support.hosts.forge import BOT, TOKEN

HEADER = "version: 1\nproject: shop\nproviders: {memory: {}}\n"
MARKER = "<!-- gitstate: shop/default -->"


pytestmark = pytest.mark.usefixtures("cloud")


def commit(project, names, top="", **properties):
    boxes = {name: {"type": "memory.box", "key": {"name": name}, "properties": properties} for name in names}
    return project.commit(boxes, top, header=HEADER)


def existing(cloud):
    return "".join(sorted(cloud.owners()))


def test_one_comment_of_our_own_follows_the_request(project, forge, cloud):
    base = commit(project, "a")
    project.git("branch", "topic")
    project.write({"more.yaml": {"resources": {"later": {"type": "memory.box", "key": {"name": "later"}}}}})
    commit(project, "a", "include: [more.yaml]")
    Event(forge, "push", *forge.push()).call("reconcile")
    project.git("switch", "--quiet", "topic")
    for _ in range(101):
        forge.say(f"{MARKER} is what gitstate's comment starts with")
    forge.say(f"Another workflow quotes it:\n{MARKER}", BOT)
    others = [comment["body"] for comment in forge.comments]

    commit(project, "ab")
    first = Event(forge, "pull_request", base, forge.push("topic")[1])
    first.call("plan")
    assert "\n1 to create.\n" in forge.ours()[1] and "later" not in forge.ours()[1]
    project.commit_files({"gitstate.yaml": HEADER + "include: [\n"})
    second = Event(forge, "pull_request", base, forge.push("topic")[1])
    assert "CONFLICT" in second.call("plan", status=1).summary
    first.call("plan")
    *untouched, ours = [comment["body"] for comment in forge.comments]
    assert untouched == others and "CONFLICT" in ours and ours.endswith(f"/runs/99) for {forge.head}")

    forge.head, forge.read_only = first.github["sha"], True
    ((name, _, message),) = first.call("plan").commands
    assert name == "warning" and "403" in message and "pull-requests: write" in message
    assert TOKEN not in first.call("plan", GITHUB_TOKEN=f"{TOKEN}\n{TOKEN}").log
    assert "Diff for" in first.call("plan", "--arguments=--out x", GITHUB_ACTOR="dependabot[bot]").summary
    forge.read_only = False
    Event(forge, "pull_request_target", base, forge.head, source="fork/infra").call("plan")
    assert "Diff for" in forge.ours()[1] and len(forge.ours()) == 2


def test_problems_are_annotated_at_the_requests_lines_and_values_forge_no_command(project, forge, cloud):
    forged = "x\n::error::forged\r::add-mask::a ##[warning]forged %0A::notice::forged"
    box = "resources:\n  a:\n    type: memory.box\n    key: {name: a}\n"
    project.write({"gitstate.yaml": HEADER + "include: ['*.yml']\n"})
    base = project.commit_files({"a,b: c.yml": box})
    project.commit_files({"a,b: c.yml": "# Main has\n# moved on.\n" + box})
    forge.push()
    project.git("switch", "--quiet", "--create", "topic", base)
    cloud.plant("memory.box", {"name": "b"}, {}, owner=forged)
    new = {"type": "memory.box", "key": {"name": forged}, "properties": {"note": forged}}
    taken = "  b:\n    type: memory.box\n    key: {name: b}\n"
    project.commit_files({"a,b: c.yml": box + taken, "new.yml": {"resources": {"c": new}}})
    job = Event(forge, "pull_request", base, forge.push("topic")[1]).call("plan", status=1)
    ((name, where, message),) = job.commands
    assert (name, where["file"], where["line"]) == ("error", "a,b: c.yml", "5")
    assert "##[warning]forged %0A::notice" in message and "a,b: c.yml:5" in job.summary


def test_old_runs_and_force_pushes_never_undo_what_came_later(project, forge, cloud):
    commit(project, "ak")
    first = Event(forge, "push", *forge.push())
    first.call("reconcile")
    commit(project, "bk")
    forge.push()  # its run is cancelled
    commit(project, "bck")
    third = Event(forge, "push", *forge.push())
    third.call("reconcile")
    assert existing(cloud) == "bck" and "stale" in first.call("reconcile").summary

    project.git("reset", "--quiet", "--hard", "HEAD~1")
    back = Event(forge, "push", *forge.push())
    back.call("reconcile")
    assert existing(cloud) == "bk" and "no longer on its branch" in third.call("reconcile").summary
    commit(project, "dk")
    lost = Event(forge, "push", "1" * 40, forge.push()[1]).call("reconcile")
    assert [where["title"] for _, where, _ in lost.commands] == ["gitstate: base_gone"]
    back.call("reconcile")
    assert existing(cloud) == "dk"

    del cloud.things[cloud.named("d").id]
    Event(forge, "workflow_dispatch", head=project.git("rev-parse", "HEAD")).call("reconcile")
    assert existing(cloud) == "dk"


def test_without_a_bookmark_an_old_run_is_skipped_only_if_the_config_has_changed(project, forge, cloud):
    commit(project, "a", "lock: none")
    first = Event(forge, "push", *forge.push())
    project.commit_files({"README": "no config"})
    forge.push()
    assert first.call("reconcile").outputs["changes"] == "1"
    commit(project, "ab", "lock: none", note="new")
    Event(forge, "push", *forge.push()).call("reconcile")
    assert "Skipped" in first.call("reconcile").summary and cloud.named("a").properties["note"] == "new"


def test_what_is_not_merged_is_only_planned(project, forge, cloud):
    base = commit(project, "a", "parameters: [tag]")
    merged = Event(forge, "push", *forge.push())
    head = commit(project, "ab", "parameters: [tag]", note="${{ parameters.tag }}")
    forge.push("topic")
    queued, request = (Event(forge, name, base, head) for name in ("merge_group", "pull_request"))
    summary = queued.call("plan", "--parameters", "tag=$(id) --out 'x\r\n\n").summary
    assert f"{base[:7]}..{head[:7]}" in summary and '''note: "$(id) --out 'x"''' in summary and not forge.calls
    assert "not merged" in queued.call("reconcile", status=1).summary
    assert "not merged" in request.call("apply", status=1).summary
    assert "own environment" in request.call("destroy", "--env", "pr-77", status=1).summary
    assert "own environment" in request.call("preview", status=1, GITSTATE_ENV="prod-7").summary
    assert "may not choose" in merged.call("reconcile", "--arguments=--env=default", status=1).summary
    assert "is checked out" in merged.call("reconcile", checkout=head, status=1).summary
    assert "refused its arguments" in merged.call("reconcile", "--arguments=--wrong", status=1).summary
    assert "No closing quotation" in merged.call("reconcile", "--arguments='", status=1).summary
    assert "GITHUB_SHA" in merged.call("reconcile", GITHUB_SHA="", status=1).log
    assert not cloud.writes


def test_a_preview_follows_the_request_as_it_is_now(project, forge, cloud):
    top = 'environments: {"pr-*": {}}'
    base = commit(project, "a", top)
    forge.push()
    forge.push("topic")
    first = Event(forge, "pull_request", base, base)
    commit(project, "ab", top)
    Event(forge, "pull_request", base, forge.push("topic")[1]).call("preview")
    assert "newer commits" in first.call("preview").summary and existing(cloud) == "ab"
    project.git("reset", "--quiet", "--hard", base)
    forge.push("topic")
    Event(forge, "pull_request", base, base, state="closed").call("preview")  # it has since been reopened
    assert cloud.owners() == {"a": "shop/pr-7"}
    forge.is_open = False
    first.call("preview", "--arguments=--allow-mass-delete")
    assert not cloud.things and not forge.remote.git("for-each-ref", "refs/gitstate")


def test_affected_withdraws_a_plan_that_no_longer_holds_and_annotates_its_warnings(project, forge):
    base = commit(project, "a", 'environments: {dev: {}, prod: {}, old: {}, "pr-*": {}}')
    forge.push()
    for name in ("dev", "prod", "pr-7"):
        forge.say(f"<!-- gitstate: shop/{name} -->\nAn earlier plan", BOT)
    commit(project, "a", 'environments: {dev: {deletion: force}, prod: {}, "pr-*": {}}')
    request = Event(forge, "pull_request", base, forge.push("topic")[1])
    request.call("affected", "--env", "dev")
    assert all("An earlier plan" in body for body in forge.ours())
    job = request.call("affected")
    assert ["no longer changes it" in body for body in forge.ours()] == [False, True, False]
    assert [where["title"] for _, where, _ in job.commands] == ["gitstate: environment_removed"]
    assert "1 environment affected" in job.summary and "shop/old has left" in job.summary


def test_a_preview_follows_a_force_push_while_a_stacked_branch_holds_its_old_commit(project, forge, cloud):
    top = 'environments: {"pr-*": {}}'
    base = commit(project, "a", top)
    forge.push()
    commit(project, "ab", top)
    Event(forge, "pull_request", base, forge.push("topic")[1]).call("preview", GITHUB_TOKEN="")
    forge.push("stacked")
    project.git("reset", "--quiet", "--hard", base)
    commit(project, "ac", top)
    Event(forge, "pull_request", base, forge.push("topic")[1]).call("preview", GITHUB_TOKEN="")
    assert existing(cloud) == "ac"
