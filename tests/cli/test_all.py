"""`--all` on the commands that read real objects."""

import os
import pty
import signal
import threading

import pytest

from tests.support.estate import commit, config, output
from tests.support.memory.resources import box, lookup, net, parameter, part, queue
from tests.support.resources import expression, ref

STAGES = {"environments": {"dev": None, "prod": None, "pr-*": None}}


def network(name="main", **more):
    return config("network", {"net": net(name, **more)}, outputs={"net_id": ref("net")})


def service(name="service"):
    web = {"type": "memory.part", "key": {"name": name, "parent": output("network", "net_id")}}
    return config(name, {"web": web}, outputs={"id": ref("web")})


def alone(name, **top):
    return config(
        name, {"jobs": queue(name + ("-" + expression("environment") if top.get("environments") else ""))}, **top
    )


def states(result):
    return {f"{each['project']}/{each['environment']}": each["state"] for each in result.document["projects"]}


def changes(result):
    return [f"{each['project']}: {each['action']} {each['address']}" for each in result.document["changes"]]


def reconcile(project, *arguments, **options):
    return project.reconcile("--all", *arguments, **options)


@pytest.mark.parametrize("jobs", [1, 8])
def test_producers_go_first(project, cloud, jobs):
    app = config("app", {"setting": parameter("setting", output("service", "id"))})
    commit(project, app, service(), network())
    result = reconcile(project, "--jobs", jobs, "--detailed-exitcode", status=2)
    assert changes(result) == ["network: create net", "service: create web", "app: create setting"]
    assert [(each["id"], each["status"]) for each in result.document["changes"]] == [
        (f"c{n}", "done") for n in (1, 2, 3)
    ]
    assert cloud.value("setting", "value") == cloud.named("service").id
    assert set(states(reconcile(project, "--detailed-exitcode")).values()) == {"unchanged"}


def test_independent_projects_run_side_by_side(project, remote, cloud):
    commit(project, *map(alone, "abc"))
    project.git("push", "--quiet", "origin", "main")
    together = threading.Barrier(3, timeout=60)
    cloud.before = lambda call: call.verb == "create" and together.wait()
    assert set(states(reconcile(project)).values()) == {"applied"}
    assert len(remote.git("for-each-ref", "refs/gitstate/applied").splitlines()) == 3
    assert remote.git("for-each-ref", "refs/gitstate/locks") == ""


@pytest.mark.parametrize("span", [[], ["HEAD~1..HEAD"]])
def test_a_plan_shows_what_a_producer_has_yet_to_make_as_unknown(project, cloud, span):
    project.commit_files({"README": ""})
    worker = config("worker", {"setting": parameter("setting", output("network", "net_id"))})
    files = {f"{each['project']}/gitstate.yaml": each for each in (network(), worker)}
    project.commit_files(files) if span else project.write(files)
    result = project.run("plan", "--all", *span, "--format", "json", "--detailed-exitcode", status=2)
    assert changes(result) == ["network: create net", "worker: create setting"]
    assert result.change("create", "setting")["diff"]["value"]["unknown"]
    text = project.run("plan", "--all", *span).stdout
    assert text.index("Plan for network/") < text.index("Plan for worker/") < text.index("2 environments: 2 planned.")
    assert (cloud.sent, project.git("for-each-ref", "refs/gitstate")) == ([], "")


def test_one_run_finishes_the_deletes_that_wait_for_consumers(project, cloud):
    app = config("app", {"setting": parameter("setting", output("service", "id"))})
    commit(project, network(size=1), service(), app)
    reconcile(project)
    commit(project, network("core", size=2))
    planned = project.run("plan", "--all", "HEAD~1..HEAD", "--allow-mass-delete").stdout
    assert (
        "network/default DESTROYS 1 object after the runs of app/default, service/default:\n  - DELETE net" in planned
    )
    cloud.clear()
    result = reconcile(project)
    assert cloud.sent == ["create core", "create service", "update setting", "delete service", "delete main"]
    assert (set(states(result).values()), result.document["diagnostics"]) == ({"applied"}, [])
    assert "delete waits" not in result.stderr
    assert project.run("status", "--all").stdout.endswith("3 environments: 3 applied.\n")


@pytest.mark.parametrize("jobs", [1, 8])
@pytest.mark.parametrize("user", ["app", "service"])
@pytest.mark.parametrize("lock", ["file", "none"])
def test_a_commit_that_removes_an_object_and_its_user_deletes_the_user_first(project, cloud, jobs, user, lock):
    commit(project, network() | {"lock": lock}, service(user) | {"lock": lock})
    reconcile(project)
    commit(project, config("network", lock=lock), config(user, lock=lock))
    cloud.clear()
    reconcile(project, "--jobs", jobs)
    assert cloud.sent == [f"delete {user}", "delete main"]


def test_a_replace_is_made_once_a_former_consumer_has_let_go(project, cloud):
    worker = config("worker", {"setting": parameter("setting", output("network", "net_id"))})
    commit(project, network(size=1), service(), worker)
    reconcile(project)
    commit(project, network(size=2), config("service"))
    result = reconcile(project, "--jobs", 1)
    assert sorted(changes(result)) == ["network: replace net", "service: delete web", "worker: update setting"]
    assert cloud.value("setting", "value") == cloud.named("main").id


def _network_and_reader(size, **more):
    resources = {"net": net("main", size=size), "spare": net("spare"), "it": parameter("size", str(size))}
    outputs = {"net_id": ref("net"), "spare_id": ref("spare")}
    kept = parameter("kept", output("network", "spare_id"))
    return config("network", resources, outputs=outputs), config(
        "service", {"kept": kept} | more, outputs={"id": ref("kept")}
    )


@pytest.mark.parametrize("jobs", [1, 8])
def test_a_consumer_that_still_reads_another_output_lets_go_before_a_replace(project, cloud, jobs):
    commit(project, *_network_and_reader(1, **service()["resources"]))
    reconcile(project)
    commit(project, *_network_and_reader(2), config("app", {"it": parameter("app", output("service", "id"))}))
    cloud.clear()
    result = reconcile(project, "--jobs", jobs)
    assert (cloud.sent[0], cloud.sent[-1], "create main" in cloud.sent) == ("delete service", "create app", True)
    assert (set(states(result).values()), result.codes()) == ({"applied"}, [])


def test_a_consumer_that_went_ahead_lets_no_other_pass_a_producer_that_then_fails(project, cloud):
    commit(project, *_network_and_reader(1, **service()["resources"]))
    reconcile(project)
    commit(project, *_network_and_reader(2), config("app", {"it": parameter("app", output("service", "id"))}))
    cloud.fail("delete", "memory.net")
    assert list(states(reconcile(project, status=1)).values()) == ["failed", "applied", "skipped"]


def test_a_consumer_that_went_ahead_finishes_its_own_deletes_whatever_becomes_of_the_producer(project, cloud):
    producer, reader = _network_and_reader(1, **service()["resources"], own=net("own"))
    user = config("user", {"it": parameter("user", output("service", "own_id"))})
    commit(project, producer, reader | {"outputs": {"own_id": ref("own")}}, user)
    reconcile(project)
    commit(project, *_network_and_reader(2), config("user"))
    cloud.fail("delete", "main")
    assert states(reconcile(project, "--jobs", 1, status=1))["network/default"] == "failed"
    assert "own" not in cloud.owners()


def test_a_former_producer_may_retag_its_object_while_a_consumer_plans(project, cloud):
    def producers(version):
        return [config(name, {"net": net(name + version)}, outputs={"id": ref("net")}) for name in "ab"]

    parts = {name: {"type": "memory.part", "key": {"name": name, "parent": output(name, "id")}} for name in "ab"}
    commit(project, *producers("1"), config("former", parts))
    reconcile(project)
    commit(project, *producers("2"), config("former"))
    project.reconcile(folder="a")
    second = cloud.named("b1")
    cloud.before = lambda call: call.type == "memory.part" and second.properties.update(tags={"Name": "b2"})
    project.reconcile("--allow-mass-delete", folder="former")
    assert cloud.owners() == {"a2": "a/default", "b2": "b/default"}


def test_a_broken_config_does_not_lift_the_need_for_an_environment_to_destroy(project, cloud):
    commit(project, alone("shop", **STAGES), alone("zone"))
    reconcile(project)
    project.commit_files({"shop/gitstate.yaml": "{"})
    cloud.clear()
    result = project.run("destroy", "--all", "--yes", "--format", "json", status=1)
    assert (result.codes()[-1], cloud.sent) == ("environment_required", [])


def test_a_delete_goes_on_waiting_for_a_consumer_that_is_not_in_the_run(project, cloud):
    commit(project, network(size=1), service())
    reconcile(project)
    commit(project, network("core", size=2))
    result = reconcile(project, "--only", "network/")
    assert (states(result), result.codes("warning")) == ({"network/default": "waiting"}, ["delete_waits"])
    assert result.document["projects"][0]["waiting_deletes"][0]["waits_for"] == ["service/default"]
    project.run("plan", "--all", "--only", "network", "HEAD..HEAD", "--detailed-exitcode", status=2)


def test_a_failed_producer_skips_its_consumers_and_nothing_else(project, cloud):
    app = config("app", {"setting": parameter("setting", output("service", "id"))})
    looking = config("looking", {"net": lookup("net", tags={"Name": "main"}), "web": part("other")})
    commit(project, network(), service(), app, looking, alone("unrelated"))
    cloud.fail("create", "memory.net")
    text = project.run("reconcile", "--all", "--yes", status=1)
    assert "app/default        skipped    because network/default failed" in text.stdout
    assert text.stdout.endswith("5 environments: 1 failed, 3 skipped, 1 applied.\n")
    assert "(in network/default)" in text.stderr
    assert cloud.owners() == {"unrelated": "unrelated/default"}
    cloud.heal()
    assert "skipped" not in states(reconcile(project)).values()


def test_a_project_that_does_not_load_fails_alone(project, cloud):
    commit(project, alone("fine"), config("broken", {"it": {"type": "memory.nothing"}}))
    project.commit_files({"nameless/gitstate.yaml": "{"})
    result = reconcile(project, status=1)
    assert states(result) == {"broken/default": "failed", "fine/default": "applied"}
    assert {each["file"] for each in result.document["diagnostics"]} == {
        "broken/gitstate.yaml",
        "nameless/gitstate.yaml",
    }


def test_which_environments_run(project, cloud):
    commit(project, alone("shop", **STAGES), alone("zone"))
    preview = project.run("reconcile", "--all", "--yes", "--env", "pr-7")
    assert list(cloud.owners().values()) == ["shop/pr-7"]
    assert "Left out, with no environment `pr-7`: zone." in preview.stdout
    assert list(states(reconcile(project))) == ["shop/dev", "shop/prod", "zone/default"]
    assert list(states(reconcile(project, folder="zone"))) == ["zone/default"]
    listed = project.run("status", "--all", "--format", "json").document["projects"]
    assert [[item["name"] for item in each["environments"]] for each in listed] == [
        ["dev", "prod", "pr-7"],
        ["default"],
    ]


def test_a_parameter_goes_to_the_projects_that_have_it(project, cloud):
    released = config("app", {"it": parameter("release", expression("parameters.release"))}, parameters=["release"])
    commit(project, released, alone("other"))
    project.run("diff", "--all", "HEAD~1..HEAD", "--set", "release=1")
    reconcile(project, "--set", "release=1")
    assert cloud.value("release", "value") == "1"
    project.run("drift", "--all", "--skip-parameter", "release", "--detailed-exitcode")
    assert (
        project.run("drift", "--all", "--detailed-exitcode", "--format", "json", status=1).document["complete"] is False
    )


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("reconcile --yes --all --set relase=1", "unknown_parameter"),
        ("diff --all --set relase=1", "unknown_parameter"),
        ("reconcile --yes --all --env prd", "unknown_environment"),
        ("reconcile --yes --all --exclude jobs", "usage"),
        ("reconcile --yes --all --only shp", "no_config"),
        ("reconcile --yes --only shop", "usage"),
        ("destroy --yes --all --env dev -C shop --only=", "usage"),
        ("reconcile --yes --all -C docs", "no_config"),
        ("reconcile --yes --all HEAD~1...HEAD", "bad_range"),
        ("plan --all HEAD~1..HEAD --out all.plan", "usage"),
        ("destroy --yes --all", "environment_required"),
        ("destroy --yes --all --env dev --project shop", "usage"),
        ("status --all --env prd", "unknown_environment"),
    ],
)
def test_a_mistake_is_refused_before_any_project_runs(project, cloud, arguments, code):
    project.commit_files({"docs/README": ""})
    commit(project, alone("shop", **STAGES))
    assert project.run(*arguments.split(), "--format", "json", status=1).codes() == [code]
    assert cloud.calls == []


def test_without_a_terminal_or_yes_nothing_is_written(project, cloud):
    commit(project, network(), service(), alone("other"))
    result = project.run("reconcile", "--all", "--format", "json", status=1)
    assert (set(result.codes()), cloud.sent) == ({"approval_required"}, [])


def test_each_plan_is_approved_by_itself(project, cloud):
    commit(project, alone("first"), network(), service())
    ours, theirs = pty.openpty()
    with project.spawn("reconcile", "--all", stdin=theirs, stderr=theirs) as process:
        os.write(ours, b"yes\nno\n")
        shown = process.stdout.read()
    os.close(ours), os.close(theirs)
    assert (process.returncode, cloud.sent) == (1, ["create first"])
    assert shown.endswith("3 environments: 1 failed, 1 skipped, 1 applied.\n")


@pytest.mark.parametrize("jobs", [1, 8])
def test_an_interrupt_lets_calls_finish_and_starts_nothing_more(project, remote, cloud, jobs):
    commit(project, network(), service())

    def interrupt(call):
        if call.verb == "create":
            process.send_signal(signal.SIGINT)
            while "Stopping" not in (process.stderr.readline() or "Stopping"):
                pass

    cloud.before = interrupt
    process = project.spawn("reconcile", "--all", "--yes", "--jobs", str(jobs))
    shown = process.stdout.read()
    assert "Not every project was finished" in process.communicate()[1]
    assert (process.returncode, cloud.sent) == (1, ["create main"])
    assert "service/default  skipped    it was not started" in shown
    assert remote.git("for-each-ref", "refs/gitstate/locks") == ""


def test_ctrl_c_at_a_terminal_does_not_kill_the_git_that_writes_a_record(project, cloud, tmp_path):
    commit(project, alone("one"), alone("two"))
    once = f'grep -q /applied/one/ && mkdir "{tmp_path}/once" 2>/dev/null'
    project.write({".git/hooks/reference-transaction": f'#!/bin/sh\ntrap "" INT\nif {once}; then kill -s INT 0; fi\n'})
    (project.path / ".git/hooks/reference-transaction").chmod(0o755)
    problems = project.spawn("reconcile", "--all", "--yes", start_new_session=True).communicate()[1]
    assert "Stopping" in problems and "warning" not in problems
    assert project.git("rev-parse", "refs/gitstate/applied/one/default") == project.git("rev-parse", "HEAD")


def test_an_owner_that_is_gone_is_reported_once_and_skips_nobody(project, cloud):
    commit(project, alone("old"))
    reconcile(project)
    commit(project, network(), service())
    project.commit_files({"old/gitstate.yaml": None})
    result = reconcile(project, status=1)
    assert (result.codes(), set(states(result).values())) == (["owner_gone"], {"applied"})
    assert project.run("status", "--all", "--format", "json").codes("warning") == ["owner_gone"]


def test_drift_compares_each_project_with_its_own_applied_commit(project, cloud):
    commit(project, network(), service(), alone("other"))
    reconcile(project)
    commit(project, config("other", {"box": box("box")}))
    project.run("drift", "--all", "--detailed-exitcode")
    cloud.remove("service")
    result = project.run("drift", "--all", "--detailed-exitcode", "--format", "json", status=2)
    assert changes(result) == ["service: create web"]
    assert project.run("drift", "--all").stdout.endswith("3 environments: 1 drifted, 2 unchanged.\n")


def test_a_preview_is_destroyed_consumers_first_with_the_projects_that_its_branch_dropped(project, cloud):
    named = "main-" + expression("environment")
    commit(project, network(named) | STAGES, service() | STAGES, service("dropped") | STAGES, alone("zone"))
    reconcile(project)
    before = cloud.inventory()
    reconcile(project, "--env", "pr-7")
    project.commit_files({"dropped/gitstate.yaml": None})
    destroy = "destroy", "--all", "--env", "pr-7", "--format", "json"
    assert set(states(project.run(*destroy, "--dry-run")).values()) == {"planned"}
    cloud.clear()
    project.run(*destroy, "--yes")
    assert (cloud.sent[-1], cloud.inventory()) == ("delete main-pr-7", before)
    assert "pr-7" not in project.git("for-each-ref", "refs/gitstate")


def test_a_comment_on_many_projects_stays_within_its_limit_and_keeps_the_deletes(project, cloud):
    commit(project, config("zebra", {"old": queue("old"), "kept": queue("kept")}))
    many = {f"{'q' * 60}{number}": parameter(f"p{number}", "v" * 200) for number in range(30)}
    commit(project, config("zebra", {"kept": queue("kept")}), *(config(f"p{n}", many) for n in range(30)))
    comment = project.run("diff", "--all", "HEAD~1..HEAD", "--format", "markdown").stdout
    assert 40_000 < len(comment.encode()) <= 64_001
    assert comment.count("<!-- gitstate:") == 1 and "**DELETE** `old`" in comment
    assert "**31 environments: 31 planned.**" in comment and "more plans not shown here" in comment
