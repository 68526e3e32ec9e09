"""`null_resource`, `terraform_data` and `time_sleep` run when they would with a state."""

import json

import pytest

from tests.terraform.estate import apply, plan, resource
from tests.terraform.state_only.roots import commit, moved


def test_each_runs_once_and_again_for_new_triggers(project, tofu, log):
    def version(number, *more):
        commit(
            project,
            resource("null_resource", "a", f"triggers = {{ v = {number} }}", log.says("a")),
            resource("null_resource", "after", "triggers = { a = null_resource.a.id }", log.says("after")),
            resource("terraform_data", "set", 'triggers_replace = [toset(["x"]), { n = null }]', log.says("set")),
            resource("terraform_data", "version", f"input = tolist([{number}])"),
            resource(
                "terraform_data",
                "by",
                "lifecycle {\nreplace_triggered_by = [terraform_data.version]\n}",
                log.says("by"),
            ),
            resource("time_sleep", "wait", 'create_duration = "1ms"'),
            *more,
        )
        return apply(project)

    version(1)
    version(1, "# a first run applies all of the code, whatever its range")
    assert (log.news(), plan(project).changes) == (["a", "after", "by", "set"], [])
    assert sorted(version(2).changes) == [
        "replace null_resource.a",
        "replace null_resource.after",
        "replace terraform_data.by",
        "update terraform_data.version",
    ]
    assert log.news() == ["a", "after", "by"]


def test_one_that_failed_runs_again_and_so_does_one_with_the_time(project, tofu, log):
    failing = f'provisioner "local-exec" {{\ncommand = "rm {log.path}.ready"\n}}'
    always = resource("terraform_data", "always", "triggers_replace = timestamp()", log.says("always"))
    once = resource("terraform_data", "once", log.says("once"))
    commit(project, always, once)
    commit(project, always, once, "# the base has never been applied")
    apply(project)
    assert log.news() == ["always", "once"]
    commit(project, always, once, resource("terraform_data", "new", failing, log.says("new")))
    apply(project, status=1)
    log.news()
    log.path.with_suffix(".ready").touch()
    apply(project)
    assert log.news() == ["always", "new"]


@pytest.mark.long
def test_the_last_provisioner_runs_for_a_dropped_instance_a_replace_and_a_destroy(project, tofu, log):
    def version(name, tenants, *more):
        last = log.says("down ${each.key} ${self.triggers.v}", "when = destroy")
        lines = f"for_each = {json.dumps(tenants)}", "triggers = { v = each.value }", log.says("up ${each.key}"), last
        commit(project, resource("null_resource", name, *lines), *more)
        return sorted(apply(project).changes), log.news()

    version("old", {"a": 1, "b": 1, "c": 1}, resource("terraform_data", "plain"))
    assert version("new", {"a": 1, "b": 1, "c": 1}) == (["delete terraform_data.plain"], [])
    assert version("newer", {"a": 2, "c": 1, "d": 1}, moved("null_resource.new", "null_resource.newer"))[1] == [
        "down a 1",
        "down b 1",
        "up a",
        "up d",
    ]
    project.run("tf", "destroy", "--yes")
    assert log.news() == ["down a 2", "down c 1", "down d 1"]
    apply(project)
    assert log.news() == ["up a", "up c", "up d"]


@pytest.mark.long
def test_a_data_source_waits_for_the_one_shot_that_makes_its_file(project, tofu, log):
    commit(
        project,
        resource("terraform_data", "make", log.says("made")),
        f'data "local_file" "made" {{\nfilename = "{log.path}"\ndepends_on = [terraform_data.make]\n}}',
        resource(
            "terraform_data", "use", "input = data.local_file.made.content", log.says("${trimspace(self.input)}!")
        ),
    )
    apply(project)
    assert (plan(project).changes, log.news()) == ([], ["made", "made!"])
