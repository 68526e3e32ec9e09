"""Provisioners run when they would with a state file."""

import json
import shlex

from tests.terraform.estate import apply, commit, names, plan, resource, topic


def provisioner(command, *lines):
    return "\n".join(['provisioner "local-exec" {', f"command = {json.dumps(command)}", *lines, "}"])


def test_an_object_whose_provisioner_failed_is_made_again(project, warm, aws, tmp_path_factory):
    ready = tmp_path_factory.mktemp("provisioner") / "ready"
    commit(project, topic("news", provisioner(f"rm {shlex.quote(str(ready))}")))
    apply(project, status=1)
    ready.touch()
    assert (apply(project).changes, ready.exists()) == (["replace aws_sns_topic.news"], False)
    assert plan(project).changes == []


def test_an_instance_that_its_loop_drops_gets_its_last_provisioner(project, warm, aws, tmp_path_factory):
    log = tmp_path_factory.mktemp("provisioner") / "log"

    def topics(*wanted):
        last = provisioner(f"echo ${{self.name}} >> {shlex.quote(str(log))}", "when = destroy")
        lines = f"count = {len(wanted)}", f"name = {json.dumps(wanted)}[count.index]", last
        commit(project, resource("aws_sns_topic", "each", *lines))
        apply(project)

    topics("a", "b", "c")
    topics("b")
    assert (sorted(log.read_text().split()), names(aws)) == (["a", "c"], ["b"])
