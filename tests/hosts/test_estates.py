"""The examples for many projects, on both hosts."""

import json

import pytest
import yaml

from gitstate.graphs import reachable
from tests.support.estate import commit, config, output
from tests.support.hosts.actions import Event
from tests.support.hosts.forge import BOT
from tests.support.hosts.pipelines import Pipeline
from tests.support.memory.resources import net, parameter, queue
from tests.support.resources import expression, ref

DEV = {"environments": {"dev": None, "pr-*": None}}


def network(name="main", size=1, **top):
    resources = {"net": net(f"{name}-{expression('environment')}", size=size)}
    return config("network", resources, outputs={"id": ref("net")}, **top)


def service(name="service"):
    web = {"type": "memory.part", "key": {"name": name, "parent": output("network", "id")}}
    return config(name, {"web": web}, outputs={"id": ref("web")}, **DEV)


def reader(name, other):
    return config(name, {"it": parameter(name, output(other, "id"))}, outputs={"id": ref("it")}, **DEV)


def stages_of(job):
    matrices = json.loads(job.outputs["stages"])
    return [[entry for matrix in stage for entry in json.loads(matrix)["include"]] for stage in matrices]


def run_workflow(event):
    done = {"affected": event.run("estate.yml", "affected")[0]}
    done["stage-0"] = event.run("estate.yml", "stage-0", dict(done))
    for number, name in enumerate([*(f"stage-{n}" for n in range(1, 5)), "too-many-stages"]):
        done[name] = event.run("estate.yml", name, {each: done[each] for each in ("affected", f"stage-{number}")})
    return [[job.status for job in jobs] for name, jobs in done.items() if name != "affected" and jobs]


def run_pipeline(forge, span):
    """Each job as late as its `needs` allow."""
    parent = Pipeline.on(forge, "estate.yml", "push", *span)
    parent.run("affected", script=False)
    child = parent.child("each")
    while left := [name for name in child.jobs if name not in child.done]:
        ready = [name for name in left if all(need["job"] in child.done for need in child.jobs[name].get("needs", ()))]
        child.run(ready[-1], script=False)
    return list(child.done)


@pytest.mark.slow
def test_github_applies_producers_first_and_finishes_the_deletes_of_another_environment(project, forge, cloud):
    commit(project, network(), service(), reader("app", "service"))
    assert run_workflow(Event(forge, "push", *forge.push())) == [[0], [0]]
    commit(project, network("core", 2))
    cloud.clear()
    assert run_workflow(Event(forge, "push", *forge.push())) == [[0], [0], [0]]
    assert cloud.sent == [
        "create core-default",
        "create service",
        "update app",
        "delete service",
        "delete main-default",
    ]
    commit(project, network("last", 3))
    cloud.fail("create", "memory.net")
    assert run_workflow(Event(forge, "push", *forge.push())) == [[1]]


def test_gitlab_does_the_same_with_a_job_for_each_project(project, forge, cloud):
    commit(project, network(), service(), reader("app", "service"))
    assert run_pipeline(forge, forge.push()) == ["network/default", "service/dev", "app/dev"]
    commit(project, network("core", 2))
    cloud.clear()
    assert run_pipeline(forge, forge.push())[3:] == ["service/dev (deletes)", "network/default (deletes)"]
    assert cloud.sent[-2:] == ["delete service", "delete main-default"]


def test_a_former_consumer_shares_its_producers_job(project, forge, cloud):
    commit(project, network(**DEV), service(), config("other", {"jobs": queue()}, **DEV))
    project.reconcile("--all")
    forge.push()
    commit(project, config("network", **DEV), config("service", **DEV), config("other", **DEV))
    merged = Event(forge, "push", *forge.push())
    ((shared, alone),) = stages_of(merged.call("affected"))
    assert (shared["directory"], alone["directory"]) == ("network\nservice", "other")
    job = merged.call("reconcile", "-C", shared["directory"], "--env", "dev")
    assert (job.outputs["destroys"], cloud.owners()) == ("2", {"orders": "other/dev"})
    assert "2 environments: 2 applied." in job.summary


def test_any_number_of_stages_in_one_environment_is_one_job(project, forge, cloud):
    commit(project, network(**DEV), *(reader(f"p{n}", f"p{n - 1}" if n else "network") for n in range(12)))
    ((job,),) = stages_of(Event(forge, "push", *forge.push()).call("affected"))
    assert job["directory"].split() == ["network", *(f"p{n}" for n in range(12))]


def test_github_gets_no_matrix_of_more_than_256_jobs(project, forge, cloud):
    commit(project, *(config(f"p{n}", environments=dict.fromkeys("abcdefghij"), lock="none") for n in range(30)))
    job = Event(forge, "push", *forge.push()).call("affected")
    assert [[len(json.loads(each)["include"]) for each in stage] for stage in json.loads(job.outputs["stages"])] == [
        [256, 44]
    ]
    flat = json.loads(job.outputs["matrix"])["include"]  # for a workflow that has one matrix
    assert [len(entry["directory"].split()) for entry in flat] == [30] * 10


def test_gitlab_gets_no_job_that_needs_more_than_50(project, forge, cloud):
    worker = reader("app", "network") | {"environments": {f"e{n}": None for n in range(60)}, "lock": "none"}
    commit(project, network(lock="none"), worker)
    forge.push()
    commit(project, network("core", 2, lock="none"))
    parent = Pipeline.on(forge, "estate.yml", "push", *forge.push())
    defined = yaml.safe_load(parent.run("affected", script=False).artifacts["gitstate-pipeline.yml"])
    needs = {name: [need["job"] for need in job.get("needs", ())] for name, job in defined.items()}
    assert max(map(len, needs.values())) == 50
    assert len(reachable(["network/default (deletes)"], needs.get)) == 63  # with the idle one


def test_gitlab_gets_shared_jobs_in_the_place_of_too_many(project, forge, cloud):
    commit(project, *(config(f"p{n}", environments=dict.fromkeys("abcdefghij"), lock="none") for n in range(41)))
    parent = Pipeline.on(forge, "estate.yml", "push", *forge.push())
    parent.run("affected", script=False)
    assert list(parent.child("each").jobs) == [f"p0/{name} and 40 more" for name in "abcdefghij"]


def test_a_preview_of_all_projects_has_one_comment_and_is_destroyed_consumers_first(project, forge, cloud):
    base = project.commit_files({"README": ""})
    forge.push()
    commit(project, network(**DEV), service(), config("zone", {"jobs": queue()}))
    event = Event(forge, "pull_request", base, forge.push("topic")[1])
    event.call("preview", GITSTATE_ALL="true")
    forge.is_open = False
    event.call("preview", GITSTATE_ALL="true")
    assert cloud.sent == ["create main-pr-7", "create service", "delete service", "delete main-pr-7"]
    (comment,) = forge.ours()
    assert "2 environments: 2 destroyed." in comment


def test_a_fork_gets_only_a_diff_of_all_projects(project, forge, cloud):
    base = project.commit_files({"README": ""})
    forge.push()
    commit(project, network(**DEV), service())
    event = Event(forge, "pull_request", base, forge.push("topic")[1], source="stranger/infra")
    assert "Diff for `service/dev`" in event.call("plan", "--all").summary
    assert "Skipped" in event.call("drift", "--all").summary
    assert cloud.calls == []


def test_a_request_gets_at_most_50_comments_and_a_notice(project, forge, cloud):
    base = project.commit_files({"README": ""})
    forge.push()
    commit(project, *(config(name, {"jobs": queue(name)}) for name in "abc"))
    for number in range(49):
        forge.say(f"<!-- gitstate: p{number}/default -->", BOT)
        forge.say(f"<!-- gitstate: copied{number}/default -->")
    event = Event(forge, "pull_request", base, forge.push("topic")[1])
    for _ in range(2):
        event.call("plan", "-C", "a\nb\nc")
    assert [body.split()[2] for body in forge.ours()[49:]] == ["a/default", "more"]


def test_an_old_job_without_a_record_leaves_out_only_the_projects_that_have_changed_since(project, forge, cloud):
    commit(project, *(config(name, {"jobs": queue(name)}, lock="none") for name in "ab"))
    old = Event(forge, "push", *forge.push())
    commit(project, config("b", {"jobs": queue("later")}, lock="none"))
    forge.push()
    assert "Skipped b." in old.call("reconcile", "-C", "a\nb").log
    assert cloud.owners() == {"a": "a/default"}
