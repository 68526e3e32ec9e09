"""Code that Terraform doesn't read, and commits that it can't plan."""

import pytest

from gitstate.config.cautions import cautions_in
from tests.terraform.estate import OWNER, commit, plan, problems, resource, topic

PROTECT = "lifecycle { prevent_destroy = true }"


def plant(aws, *names):
    for name in names:
        aws.client("sns").create_topic(Name=name, Tags=[{"Key": "gitstate:owner", "Value": OWNER}])


def test_code_that_is_out_of_sight_is_not_removed(project, warm, aws):
    names = ["renamed", "moved", "emptied", "untracked", "deleted", "named"]
    project.write({f"{name}.tf": topic(name) for name in names})
    code = topic("stays")
    commit(project, code + topic("cut"))
    plant(aws, *names, "stays", "cut")
    for old, new in [
        ("renamed.tf", "renamed.tf.bak"),
        ("moved.tf", "old/moved.tf"),
        ("named.tf", "named.tf.bak"),
    ]:
        project.write({new: (project.path / old).read_bytes(), old: None})
    project.write({"emptied.tf": "", "untracked.tf": None, "deleted.tf": None})
    commit(project, code, top="removed: {aws_sns_topic.named: if_empty}")
    project.write({"untracked.tf": topic("untracked")})
    result = plan(project, "HEAD~1..HEAD", status=1)
    hidden = ["emptied", "moved", "renamed", "untracked"]
    assert problems(result) == [("out_of_sight", f"aws_sns_topic.{name}") for name in hidden]


def test_a_loop_whose_values_are_out_of_sight(project, warm, aws):
    project.write({"names.auto.tfvars": 'names = ["looped"]'})
    loop = resource("aws_sns_topic", "each", "for_each = toset(var.names)", "name = each.key")
    commit(project, topic("stays") + loop + 'variable "names" { default = [] }\n')
    plant(aws, "stays", "looped")
    (project.path / "names.auto.tfvars").rename(project.path / "names.tfvars")
    assert problems(plan(project, status=1)) == [("out_of_sight", 'aws_sns_topic.each["looped"]')]


def test_a_commit_that_does_not_count_can_still_protect(project, warm, aws):
    def topics(**lines):
        names = ("stays", "unparsed", "invalid", "branch", "plain")
        return "".join(topic(name, *filter(None, [lines.get(name)])) for name in names)

    commit(project, topics())
    plant(aws, "stays", "unparsed", "invalid", "branch", "plain")
    project.git("switch", "--quiet", "--create", "work")
    commit(project, topics(branch=PROTECT))
    commit(project, topics())
    project.git("switch", "--quiet", "main")
    commit(project, topics(unparsed=PROTECT) + "resource {")
    commit(project, topics(invalid=PROTECT.replace("destroy", "destory")))
    commit(project, topic("stays"))
    project.git("merge", "--quiet", "--no-edit", "work")
    result = plan(project, "HEAD~1..HEAD", status=1)
    assert problems(result) == [("caution_skipped", f"aws_sns_topic.{n}") for n in ("branch", "invalid", "unparsed")]


def test_a_branch_that_keeps_one_object_and_removes_its_neighbour(project, warm, aws):
    commit(project, topic("stays") + topic("alerts1") + topic("alerts2"))
    plant(aws, "stays", "alerts1", "alerts2")
    project.git("switch", "--quiet", "--create", "work")
    kept = "removed {\n  from = aws_sns_topic.alerts1\n  lifecycle { destroy = false }\n}\n"
    commit(project, topic("stays") + kept, top="deletion: protect")
    project.git("switch", "--quiet", "main")
    changes = plan(project, "main...work").changes
    assert sorted(changes) == ["delete aws_sns_topic.alerts2", "release aws_sns_topic.alerts1"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (topic("a", "lifecycle {", "  prevent_destroy = var.is_prod") + topic("b"), [("block", "aws_sns_topic.a")]),
        (topic("a", "lifecycle { prevent_destroy = false }"), []),
        ("removed {\n  from = module.db\n  lifecycle { destroy = false }\n", [("removed", "module.db")]),
        ("removed {\n  from = module.db\n  lifecycle {\n    destroy = true\n  }\n}\n", []),
    ],
)
def test_what_broken_code_asks_to_spare(code, expected):
    assert [(each.scope, each.name) for each, _ in cautions_in("main.tf", code)] == expected


def test_a_module_that_became_a_submodule_does_not_load(project):
    commit(project, 'module "app" { source = "./app" }\n')
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},app")
    project.git("commit", "--quiet", "--message", "Add a submodule")
    assert "app is a submodule" in project.run("diff", "HEAD~1..HEAD", status=1).stderr


def test_an_lfs_pointer_is_not_given_to_terraform(project, warm, aws):
    project.write({"name.txt": f"version https://git-lfs.github.com/spec/v1\noid sha256:{'ab' * 32}\nsize 5\n"})
    commit(project, topic("a", 'display_name = file("name.txt")'))
    assert plan(project, status=1).codes() == ["lfs_pointer"]
