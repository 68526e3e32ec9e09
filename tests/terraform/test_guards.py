"""What is refused, and what heals, with real OpenTofu."""

import json
import os
import signal
import tempfile
import threading
import time
from pathlib import Path

import pytest

from gitstate.report.terminal import Terminal
from tests.support.project import Project
from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, OWNER, apply, commit, names, plan, problems, resource, topic

PROTECT = "lifecycle { prevent_destroy = true }"
VPC = resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")
GROUP = resource("aws_security_group", "web", "vpc_id = aws_vpc.main.id", name="web")


def tags(owner):
    return [{"Key": "gitstate:owner", "Value": owner}]


def test_all_that_cannot_be_rebuilt_is_refused_together(project, warm, aws, monkeypatch):
    aws.client("sns").create_topic(Name="taken")
    aws.client("sns").create_topic(Name="theirs", Tags=tags("other/prod"))
    for name in ("stage", "tier", "site", "team"):
        monkeypatch.setenv(f"TF_VAR_{name}", "blue")
    code = [
        topic("taken"),
        topic("theirs"),
        topic("twice"),
        resource("aws_sns_topic", "again", name="twice"),
        resource("aws_iam_group", "timed", name="shop-${uuid()}"),
        'variable "stage" {}\n' + resource("aws_sns_topic", "staged", name="shop-${var.stage}"),
        'variable "tier" {}\n' + resource("aws_sns_topic", "hashed", name="shop-${md5(var.tier)}"),
        'variable "site" {}\n' + resource("aws_vpc", "chosen", 'tags = { Name = var.site == "blue" ? "a" : "b" }'),
        'variable "team" {}\n' + resource("aws_vpc", "fixed", 'tags = { Name = "c", Team = var.team }'),
        resource("aws_sns_topic", "dated", name='shop-${formatdate("YYYY", plantimestamp())}'),
        resource("aws_sns_topic", "here", name="shop-${md5(path.cwd)}"),
        'data "aws_availability_zones" "all" {}\n',
        resource("aws_sns_topic", "zoned", name="shop-${data.aws_availability_zones.all.names[0]}"),
        resource("aws_vpc_ipam_preview_next_cidr", "unknown", ipam_pool_id="pool"),
        resource("terraform_data", "trigger"),
        resource("aws_sns_topic", "lost", name="shop-${terraform_data.trigger.id}"),
    ]
    commit(project, "".join(code), top='terraform: {keys: {terraform_data: "{input}"}}')
    result = apply(project, status=1)
    assert problems(result) == [
        ("conflict", "aws_sns_topic.taken"),
        ("conflict", "aws_sns_topic.theirs"),
        ("duplicate_key", "aws_sns_topic.twice"),
        *[("key_from_outside", f"aws_sns_topic.{name}") for name in ("dated", "hashed", "here", "staged")],
        ("key_from_outside", "aws_vpc.chosen"),
        ("no_key", "aws_iam_group.timed"),
        ("state_only", "terraform_data.trigger"),
        ("unknown_type", "aws_vpc_ipam_preview_next_cidr.unknown"),
    ]
    assert result.codes("warning") == []
    assert all(each["remedy"] and each["line"] for each in result.document["diagnostics"])
    assert aws.writes == [] and project.git("for-each-ref", "refs/gitstate") == ""


def test_an_estate_is_checked_and_then_adopted(project, warm, aws):
    ec2 = aws.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    group = ec2.create_security_group(GroupName="web", Description="Managed by Terraform", VpcId=vpc)["GroupId"]
    arn = aws.client("sns").create_topic(Name="alerts")["TopicArn"]
    ids = {"aws_vpc.main": vpc, "aws_security_group.web": group, "aws_sns_topic.alerts": arn, "aws_vpc.gone": "vpc-1"}
    managed = {"mode": "managed", "provider": 'provider["registry.opentofu.org/hashicorp/aws"]'}
    resources = [
        managed
        | {"type": address.split(".")[0], "name": address.split(".")[1], "instances": [{"attributes": {"id": id}}]}
        for address, id in ids.items()
    ]
    project.write({"terraform.tfstate": {"version": 4, "serial": 1, "lineage": "real", "resources": resources}})
    code = VPC + GROUP + topic("alerts")
    commit(project, code)
    checked = project.run("tf", "check", "--format", "json", status=1).document["instances"]
    assert {row["address"]: row["verdict"] for row in checked} == {
        "aws_sns_topic.alerts": "needs_adoption",
        "aws_vpc.main": "not_found",
        "aws_security_group.web": "not_found",
        "aws_vpc.gone": "not_in_code",
    }
    assert aws.writes == []

    # The network has no key yet, so it is imported, and only then can its group be found.
    commit(project, code + f'import {{\n  to = aws_vpc.main\n  id = "{vpc}"\n}}\n', top="adopt: true")
    assert sorted(apply(project).changes) == sorted(f"adopt {address}" for address in list(ids)[:3])
    assert names(aws) == ["alerts", "main", "web"] and set(aws.writes) == {"CreateTags", "TagResource"}
    assert project.git("status", "--porcelain") == ""


def test_guards_outlive_their_blocks(project, warm, aws, tmp_path, monkeypatch):
    library = Project.init(tmp_path / "library")
    version = library.commit_files({"main.tf": topic("vital", PROTECT)})
    module = f'module "shared" {{\n  source = "git::{library.path.as_uri()}?ref={version}"\n}}\n'
    alias = provider_block(more='alias = "files"')
    bucket = resource("aws_s3_bucket", "files", "provider = aws.files", bucket="shop-files")
    versioning = resource(
        "aws_s3_bucket_versioning",
        "files",
        "bucket = aws_s3_bucket.files.id",
        'versioning_configuration { status = "Enabled" }',
    )
    commit(project, alias + module + topic("kept") + topic("stolen") + bucket + versioning)
    # As a run of that commit leaves them, but for one that has changed hands.
    for name, owner in {"vital": OWNER, "kept": OWNER, "stolen": "other/prod"}.items():
        aws.client("sns").create_topic(Name=name, Tags=tags(owner))
    s3 = aws.client("s3")
    s3.create_bucket(Bucket="shop-files")
    s3.put_bucket_tagging(Bucket="shop-files", Tagging={"TagSet": tags(OWNER)})
    s3.put_bucket_versioning(Bucket="shop-files", VersioningConfiguration={"Status": "Enabled"})
    s3.put_object(Bucket="shop-files", Key="order", Body=b"1")

    commit(project, alias)
    commit(project, f"{alias}# unrelated\n", top="removed: {aws_sns_topic.kpet: keep}")
    result = project.run("tf", "apply", "--yes", "--format", "markdown", status=1)
    for text in ("`prevent_destroy`", "holds 1 object", "all 4 objects", "Did you mean `aws_sns_topic.kept`"):
        assert text in result.stderr
    assert "Destroys 4 objects" in result.stdout and aws.writes == []

    removed = {"module.shared.aws_sns_topic.vital": "if_empty", "aws_s3_bucket.files": "force"}
    keep = "removed {\n  from = aws_sns_topic.kept\n  lifecycle { destroy = false }\n}\n"
    commit(project, alias + keep, top=f"removed: {json.dumps(removed)}")

    def give(owner):
        for name in ("vital", "kept"):
            arn = f"arn:aws:sns:us-east-1:123456789012:{name}"
            aws.client("sns").tag_resource(ResourceArn=arn, Tags=tags(owner))

    with monkeypatch.context() as patch:  # while the plan awaits approval
        shown = Terminal.planned
        patch.setattr(Terminal, "planned", lambda *arguments: (shown(*arguments), give("other/prod")))
        late = apply(project, status=1)
    addresses = ["aws_sns_topic.kept", "module.shared.aws_sns_topic.vital"]
    assert problems(late) == [("changed_hands", address) for address in addresses]
    assert (names(aws, owner="other/prod"), names(aws)) == (["kept", "stolen", "vital"], ["shop-files"])
    give(OWNER)
    text = project.run("tf", "apply", "--yes").stdout
    assert "release aws_sns_topic.kept" in text and "Applied: 4 changes done." in text
    assert aws.inventory() == [("aws.sns_topic", "kept", None), ("aws.sns_topic", "stolen", "other/prod")]


def test_a_failed_read_is_not_absence_and_a_broken_commit_is_skipped(project, warm, aws):
    commit(project, VPC + topic("alerts"))
    aws.client("ec2").create_vpc(
        CidrBlock="10.0.0.0/16",
        TagSpecifications=[{"ResourceType": "vpc", "Tags": [*tags(OWNER), {"Key": "Name", "Value": "main"}]}],
    )
    commit(project, topic("typo", "display_name = var.undeclared"))
    commit(project, topic("alerts"))
    aws.fail("DescribeVpcs")
    result = apply(project, status=1)
    assert (result.codes("warning"), result.codes()) == (["commit_skipped"], ["commit_unreadable"])
    assert aws.writes == []


def test_what_a_merged_branch_took_out_again_is_not_run(project, warm, aws):
    commit(project, topic("alerts"))
    project.git("switch", "--quiet", "--create", "work")
    steps = {
        "data.aws_lambda_invocation.x": 'data "aws_lambda_invocation" "x" {\n  function_name = "x"\n}\n',
        "module.x": f'module "x" {{ source = "git::{project.path.as_uri()}?ref=v1" }}\n',
        "provider.other": resource("other_thing", "x"),
        "provider.aws.x": provider_block(more='alias = "x"'),
    }
    for text in (*(topic("left") + step for step in steps.values()), topic("trial"), "# done\n"):
        commit(project, topic("alerts") + text)
    project.git("switch", "--quiet", "-")
    project.git("merge", "--quiet", "--no-ff", "--message", "Merge", "work")
    for name in ("alerts", "left", "trial"):
        aws.client("sns").create_topic(Name=name, Tags=tags(OWNER))
    result = plan(project, "HEAD~1..HEAD")
    assert result.changes == ["delete aws_sns_topic.trial"]
    skipped = [each for each in result.document["diagnostics"] if each["code"] == "commit_unreviewed"]
    assert len(skipped) == len(steps) and all("aws_sns_topic.left" in each["remedy"] for each in skipped)
    assert all(any(name in each["message"] for each in skipped) for name in steps)


def test_a_merged_branchs_commit_that_was_applied_is_read_whatever_it_runs(project, warm, aws):
    commit(project, topic("alerts"))
    project.git("switch", "--quiet", "--create", "work")
    applied = commit(project, topic("alerts") + topic("left") + provider_block(more='alias = "x"'))
    project.git("update-ref", f"refs/gitstate/applied/{OWNER}", applied)
    commit(project, topic("alerts") + "# done\n")
    project.git("switch", "--quiet", "-")
    project.git("merge", "--quiet", "--no-ff", "--message", "Merge", "work")
    for name in ("alerts", "left"):
        aws.client("sns").create_topic(Name=name, Tags=tags(OWNER))
    result = plan(project, "HEAD~1..HEAD")
    assert (result.changes, result.codes("warning")) == (["delete aws_sns_topic.left"], [])


def test_a_key_is_followed_through_another_resources_attribute(project, warm, aws, monkeypatch):
    monkeypatch.setenv("TF_VAR_label", "blue")
    source = topic("source", "display_name = var.label", 'tags = { Team = var.label, Tier = "web" }')
    steady = resource(
        "aws_sns_topic", "steady", name="a-${aws_sns_topic.source.name}-${aws_sns_topic.source.tags.Tier}"
    )
    borrowed = resource("aws_sns_topic", "borrowed", name="b-${md5(aws_sns_topic.source.display_name)}")
    commit(project, 'variable "label" {}\n' + source + steady + borrowed)
    assert problems(plan(project, status=1)) == [("key_from_outside", "aws_sns_topic.borrowed")]
    project.write({"main.tf": 'variable "label" {}\n' + source + steady})
    assert len(plan(project).changes) == 2


def test_a_remote_module_must_pin_the_modules_that_it_calls(project, warm, aws, tmp_path):
    inner, outer = Project.init(tmp_path / "inner"), Project.init(tmp_path / "outer")
    inner.commit_files({"main.tf": topic("alerts")})
    pinned = outer.commit_files({"main.tf": f'module "inner" {{ source = "git::{inner.path.as_uri()}" }}\n'})
    commit(project, f'module "outer" {{ source = "git::{outer.path.as_uri()}?ref={pinned}" }}\n')
    assert "module.outer.module.inner is not pinned" in plan(project, status=1).stderr


def test_a_move_between_root_modules_changes_only_the_owner(project, warm, aws):
    commit(project, "", folder="b", name="b")
    commit(project, topic("first") + topic("second"), folder="a", name="a")
    for name in ("first", "second"):
        aws.client("sns").create_topic(Name=name, Tags=tags("a/default"))
    project.write({"a/main.tf": topic("second")})
    commit(project, topic("first"), folder="b", name="b")
    assert plan(project, "HEAD~1..HEAD", "-C", "b").changes == ["adopt aws_sns_topic.first"]
    assert apply(project, "-C", "a").changes == ["release aws_sns_topic.first"]
    assert (names(aws, owner="a/default"), names(aws, owner="b/default")) == (["second"], ["first"])


def test_a_type_of_the_project_s_own_with_values_for_an_environment(project, warm, aws):
    top = "environments: {prod: {}}\nterraform:\n  workspaces: true\n  var_files: {prod: prod.tfvars}\n"
    top += '  keys: {aws_iot_thing: "{name}"}\n'
    code = 'variable "groups" {}\n' + resource(
        "aws_iot_thing",
        "this",
        "for_each = var.groups",
        "attributes = { path = each.value }",
        name="${terraform.workspace}-${each.key}",
    )
    project.commit_files(
        {
            "gitstate.yaml": CONFIG + top,
            "main.tf": provider_block('"shop/prod"') + code,
            "prod.tfvars": 'groups = { same = "/", dropped = "/", edited = "/" }',
        }
    )
    project.git("update-ref", "refs/gitstate/applied/shop/prod", "HEAD")
    iot = aws.client("iot")
    for name, path in {"same": "/", "dropped": "/", "edited": "/theirs/"}.items():
        iot.create_thing(thingName=f"prod-{name}", attributePayload={"attributes": {"path": path}})
    project.commit_files({"prod.tfvars": 'groups = { same = "/", new = "/" }'})
    assert problems(apply(project, "--env", "prod", status=1)) == [("holds_data", 'aws_iot_thing.this["dropped"]')]
    project.commit_files({"gitstate.yaml": CONFIG + top + "removed: {aws_iot_thing.this: force}\n"})
    result = apply(project, "HEAD~2..HEAD", "--env", "prod")
    assert result.changes == ['delete aws_iot_thing.this["dropped"]', 'create aws_iot_thing.this["new"]']
    assert problems(result, "warning") == [("left_alone", 'aws_iot_thing.this["edited"]')]
    assert sorted(thing["thingName"] for thing in iot.list_things()["things"]) == [
        "prod-edited",
        "prod-new",
        "prod-same",
    ]


def test_a_signal_in_mid_apply_leaves_no_file_no_duplicate_and_no_orphan(project, tofu, aws, request):
    commit(project, VPC + GROUP)
    made, killed = threading.Event(), threading.Event()
    aws.after = lambda call: call.operation == "CreateSecurityGroup" and (made.set() or killed.wait())
    with tempfile.TemporaryDirectory() as private:
        process = project.spawn("tf", "apply", "--yes", env=os.environ | {"TMPDIR": private})
        while not made.wait(0.1):
            assert process.poll() is None, process.communicate()
        assert [path.stat().st_mode & 0o777 for path in Path(private).iterdir()] == [0o700]
        process.send_signal(signal.SIGKILL)
        process.communicate()
        while os.listdir(private):
            time.sleep(0.05)
    killed.set()
    aws.heal()
    request.getfixturevalue("warm")
    commit(project, VPC + resource("aws_security_group", "db", "vpc_id = aws_vpc.main.id", name="db"))
    aws.before = lambda call: call.operation == "DeleteSecurityGroup" and os.kill(os.getpid(), signal.SIGTERM)
    stopped = apply(project, status=1)
    assert stopped.changes == ["delete aws_security_group.web", "create aws_security_group.db"]
    assert stopped.codes() == ["stopped"] and project.git("for-each-ref", "refs/gitstate/applied") == ""
    aws.heal()
    apply(project)
    assert aws.inventory() == [("aws.security_group", "db", OWNER), ("aws.vpc", "main", OWNER)]


def test_two_types_under_keys_may_have_one_name(project, warm, aws):
    top = 'terraform:\n  keys: {aws_iot_policy: "{name}", aws_iot_thing: "{name}"}'
    commit(
        project,
        resource("aws_iot_policy", "ci", name="ci", policy="{}") + resource("aws_iot_thing", "ci", name="ci"),
        top,
    )
    assert sorted(plan(project).changes) == ["create aws_iot_policy.ci", "create aws_iot_thing.ci"]


@pytest.mark.long
def test_a_parent_may_ignore_what_its_parts_describe(project, warm, aws):
    def code(*lines):
        inline = 'route {\ncidr_block = "0.0.0.0/0"\ngateway_id = aws_internet_gateway.g.id\n}'
        return (
            resource("aws_vpc", "v", 'tags = { Name = "v" }', cidr_block="10.0.0.0/16")
            + resource("aws_internet_gateway", "g", "vpc_id = aws_vpc.v.id", 'tags = { Name = "g" }')
            + resource("aws_route_table", "t", "vpc_id = aws_vpc.v.id", 'tags = { Name = "t" }', inline, *lines)
            + resource(
                "aws_route",
                "r",
                "route_table_id = aws_route_table.t.id",
                "gateway_id = aws_internet_gateway.g.id",
                destination_cidr_block="192.0.2.0/24",
            )
        )

    commit(project, code())
    assert problems(plan(project, status=1)) == [("clash", "aws_route.r")]
    commit(project, code("lifecycle { ignore_changes = [route] }"))
    apply(project)
    assert plan(project).changes == []  # with the route's unset destinations read back as ""


def test_a_data_source_that_changes_its_answer_leaves_no_object_behind(project, warm, aws):
    def answer(text):
        aws.client("ssm").put_parameter(Name="stage", Value=text, Type="String", Overwrite=True)

    code = 'data "aws_ssm_parameter" "stage" { name = "stage" }\n'
    commit(project, code + resource("aws_sns_topic", "news", name="${data.aws_ssm_parameter.stage.insecure_value}"))
    answer("blue")
    apply(project)
    answer("green")
    assert (problems(apply(project, status=1)), names(aws)) == ([("key_from_data", "aws_sns_topic.news")], ["blue"])
