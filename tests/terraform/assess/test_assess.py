"""`gitstate tf assess`, with no Terraform, no credentials and mostly no repository."""

import json

import pytest

from gitstate.sdk.testing.project import Project
from tests.terraform.estate import CONFIG, problems, resource, topic

PROVIDER = 'provider "aws" {\n  region = "us-east-1"\n}\n'
STRANGE = resource("acme_widget", "w", name="w")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    (tmp_path / "copy" / ".github").mkdir(parents=True)
    return Project(tmp_path / "copy")


def assess(place, *arguments, ready, folder="."):
    result = place.run("tf", "assess", "--format", "json", *arguments, status=int(not ready), folder=folder)
    assert result.document["ready"] is ready
    assert all(each["file"] and each["remedy"] for each in result.document["diagnostics"])
    return result


def test_plain_code_is_ready_and_nothing_is_written(folder):
    code = topic("a") + resource("aws_vpc", "nameless") + resource("aws_iam_role", "r", name_prefix="r-")
    folder.write({"main.tf": PROVIDER + code})
    assert assess(folder, ready=True).document["diagnostics"] == []
    assert folder.run("tf", "assess").stdout.startswith("Ready:")
    assert sorted(path.name for path in folder.path.iterdir()) == [".github", "main.tf"]


def test_a_refusal_has_its_place_even_in_a_module_above_the_folder(folder):
    folder.write({"live/main.tf": PROVIDER + 'module "m" { source = "../shared" }', "shared/w.tf": "\n" + STRANGE})
    (found,) = assess(folder, ready=False, folder="live").document["diagnostics"]
    assert (found["code"], found["address"]) == ("unknown_type", "module.m.acme_widget.w")
    assert (found["file"], found["line"]) == ("../shared/w.tf", 2)


SWITCHED = """
variable "create" { default = true }
variable "rules" {
  type    = map(object({ on = optional(bool, false) }))
  default = {}
}
locals { create = var.create && length([for rule in var.rules : rule if rule.on]) > 0 }
resource "acme_widget" "w" { count = local.create ? 1 : 0 }
"""


@pytest.mark.parametrize(
    ("inputs", "values", "ready"),
    [
        ("", "", True),
        ("rules = { a = {} }", "", True),
        ("rules = { a = { on = true } }", "", False),
        ("rules = { a = { on = true } }\ncount = 0", "", True),
        ("rules = { a = { on = var.on } }", "", True),
        ("rules = { a = { on = var.on } }", "on = true", False),
        ("rules = { a = { on = each.value } }\nfor_each = { x = false, y = true }", "", False),
        ("rules = data.aws_region.here.id == 1 ? { a = { on = true } } : {}", "", False),
        ("create = false\nrules = data.aws_region.here.id", "", True),
    ],
)
def test_only_what_may_have_an_instance_counts(folder, inputs, values, ready):
    root = 'variable "on" { default = false }\ndata "aws_region" "here" {}\n'
    root += f'module "m" {{\nsource = "./m"\n{inputs}\n}}\n'
    folder.write({"main.tf": PROVIDER + root, "m/main.tf": SWITCHED, "a.auto.tfvars": values})
    assess(folder, ready=ready)


def named(kind, label, expression, *lines):
    return resource(kind, label, f"name = {expression}", *lines)


REFUSED = {
    "the same name": (topic("a") + named("aws_sns_topic", "b", 'lower("A")'), "duplicate_key", "aws_sns_topic.b"),
    "one name in a loop": (named("aws_sns_topic", "a", '"a"', "count = 9"), "duplicate_key", "aws_sns_topic.a[1]"),
    "one part twice": (
        resource("aws_s3_bucket", "b", bucket="b")
        + "".join(resource("aws_s3_bucket_policy", n, "bucket = aws_s3_bucket.b.id", policy="{}") for n in "pq"),
        "duplicate_key",
        "aws_s3_bucket_policy.q",
    ),
    "inline and apart": (
        resource("aws_s3_bucket", "b", bucket="b", policy="{}")
        + resource("aws_s3_bucket_policy", "p", "bucket = aws_s3_bucket.b.id", policy="{}"),
        "clash",
        "aws_s3_bucket_policy.p",
    ),
    "a variable with no value": (
        'variable "n" {}\n' + named("aws_sns_topic", "a", "var.n"),
        "key_from_outside",
        "aws_sns_topic.a",
    ),
    "a loop with no value": (
        'variable "n" {}\n' + named("aws_sns_topic", "a", '"a${count.index}"', "count = var.n"),
        "key_from_outside",
        "aws_sns_topic.a",
    ),
    "the clock": (named("aws_sns_topic", "a", "md5(plantimestamp())"), "key_from_outside", "aws_sns_topic.a"),
    "chance": (named("aws_iam_group", "a", "uuid()"), "no_key", "aws_iam_group.a"),
    "a secret": (named("aws_sns_topic", "a", 'sensitive("a")'), "no_key", "aws_sns_topic.a"),
    "an id that may be taken": (
        resource("aws_vpc", "v") + named("aws_sns_topic", "a", "aws_vpc.v.id"),
        "no_key",
        "aws_sns_topic.a",
    ),
    "ignored marks": (
        'provider "aws" {\nalias = "b"\nregion = "eu-west-1"\nignore_tags { key_prefixes = ["git"] }\n}\n'
        + topic("a", "provider = aws.b"),
        "mark_missing",
        None,
    ),
    "a key that only a state has": (
        resource("tls_private_key", "k", algorithm="RSA") + topic("a", "display_name = tls_private_key.k.id"),
        "state_only",
        "tls_private_key.k",
    ),
    "a time with no pin": (resource("time_static", "t"), "value_unpinned", "time_static.t"),
    "a password that is stored nowhere": (
        resource("random_password", "p", "length = 20")
        + resource("aws_db_instance", "d", "password = random_password.p.result", identifier="d"),
        "secret_needed",
        "random_password.p",
    ),
    "a keeper with no value": (
        'variable "n" {}\n' + resource("random_pet", "p", "keepers = { n = var.n }"),
        "key_from_outside",
        "random_pet.p",
    ),
    "a login that look-ups can't repeat": (
        'provider "postgresql" { aws_rds_iam_auth = true }\n' + resource("postgresql_role", "r", name="r"),
        "connection",
        None,
    ),
    "a store that is switched off": (
        resource("random_password", "p", "length = 20")
        + resource("aws_ssm_parameter", "p", "count = 0", "value = random_password.p.result", name="p")
        + resource("aws_db_instance", "d", "password = random_password.p.result", identifier="d"),
        "state_only",
        "random_password.p",
    ),
    "a file outside the repository": (
        resource("local_file", "out", filename="${path.module}/../a", content="a")
        + resource("local_file", "in", filename="${path.root}/b/../a", content="a"),
        "file_outside",
        "local_file.out",
    ),
    "a setting of the wrong form": (
        'provider "aws" {\nalias = "b"\nassume_role = 3\n}\n' + topic("a", "provider = aws.b"),
        "connection",
        None,
    ),
    "an undeclared name": (topic("a", "display_name = local.generated"), "terraform_code", None),
    "broken syntax": ('resource "a" {', "terraform_syntax", None),
    "a missing module": ('module "m" { source = "./gone" }', "terraform_code", None),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_a_run_would_refuse(folder, case):
    code, *expected = REFUSED[case]
    folder.write({"main.tf": PROVIDER + code})
    assert problems(assess(folder, ready=False)) == [tuple(expected)]


def test_what_only_looks_like_a_refusal(folder):
    code = [
        'provider "aws" {\nalias = "eu"\nregion = "eu-west-1"\n}\nvariable "token" {}\ndata "aws_region" "here" {}\n',
        topic("a", "display_name = var.token") + named("aws_sns_topic", "far", '"a"', "provider = aws.eu"),
        resource("random_pet", "p") + named("aws_sns_topic", "random", "random_pet.p.id"),
        resource("random_password", "p", "length = 20"),
        resource("aws_ssm_parameter", "p", "value = random_password.p.result", name="p", type="SecureString"),
        resource("aws_iam_role_policy", "nameless", "count = 2", role="r", policy="${count.index}"),
        resource("aws_ecs_cluster", "c", name="c"),
        resource("aws_ecs_service", "s", "cluster = aws_ecs_cluster.c.id", name="s"),
        resource(
            "aws_appautoscaling_target",
            "s",
            resource_id='service/${split("/", aws_ecs_cluster.c.arn)[1]}/s',
            service_namespace="ecs",
            scalable_dimension="ecs:service:DesiredCount",
        ),
        resource("aws_vpc", "twins", "count = 2", 'tags = { Name = "same" }'),
        named("aws_sqs_queue", "either", '"q"', 'count = data.aws_region.here.id == "us-east-1" ? 1 : 0'),
        named("aws_sqs_queue", "or", '"q"', 'count = data.aws_region.here.id == "us-east-1" ? 0 : 1'),
    ]
    folder.write({"main.tf": PROVIDER + "".join(code)})
    assert problems(assess(folder, ready=True), "warning") == [("variable_unset", None)]


@pytest.mark.parametrize(("second", "ready"), [("eu-west-1", True), ("us-east-1", False)])
def test_each_instance_goes_to_its_own_provider(folder, second, ready):
    root = f"""
        locals {{ regions = {{ a = "us-east-1", b = "{second}" }} }}
        provider "aws" {{
          alias    = "each"
          for_each = local.regions
          region   = each.value
        }}
        module "looped" {{
          source    = "./plain"
          for_each  = local.regions
          providers = {{ aws = aws.each[each.key] }}
        }}
        module "own" {{ source = "./own" }}
    """
    own = PROVIDER.replace("us-east-1", "ap-south-1") + topic("t")
    folder.write({"main.tf": root, "plain/main.tf": topic("t"), "own/main.tf": own})
    assert assess(folder, ready=ready).codes() == ([] if ready else ["duplicate_key"])


@pytest.mark.parametrize(("environment", "ready"), [("default", True), ("prod", False)])
def test_a_time_is_ready_where_it_is_pinned(folder, environment, ready):
    pins = {environment: {"time_static.t": {"arguments": {}, "value": "2020-01-01T00:00:00Z"}}}
    values = json.dumps({"format_version": 1, "environments": pins})
    folder.write({"main.tf": resource("time_static", "t"), "gitstate.values.json": values})
    assess(folder, ready=ready)


def test_json_code_is_read(folder):
    code = {"locals": {"n": 0}, "resource": {"acme_widget": {"off": {"count": "${local.n}"}, "on": {"count": 1}}}}
    folder.write({"main.tf.json": json.dumps(code)})
    assert problems(assess(folder, ready=False)) == [("unknown_type", "acme_widget.on[0]")]


def test_the_settings_of_a_gitstate_yaml_count(folder):
    code = PROVIDER + 'variable "n" {}\n' + named("aws_sns_topic", "a", '"${var.n}-${terraform.workspace}"')
    folder.write({"main.tf": code, "env/prod.tfvars": 'n = "a"'})
    assert assess(folder, ready=True).codes("warning") == ["var_files_needed"]
    config = CONFIG + "environments: {prod: {}, dev: {}}\nterraform:\n  var_files: {prod: env/prod.tfvars}\n"
    folder.write({"gitstate.yaml": config, "more.tf": STRANGE})
    assert sorted(assess(folder, "--env", "prod", ready=False).codes()) == ["unknown_type", "workspace"]
    folder.write({"gitstate.yaml": config + '  workspaces: true\n  keys: {acme_widget: "{name}"}\n'})
    assess(folder, "--env", "prod", ready=True)
    (found,) = (each for each in assess(folder, ready=False).document["diagnostics"] if each["severity"] == "error")
    assert found["code"] == "key_from_outside"
    assert found["message"].endswith("(in dev)")


def test_a_file_of_values_counts_beside_the_root_but_not_outside_its_repository(folder):
    code = 'variable "n" {}\n' + named("aws_sns_topic", "a", "var.n")
    folder.write({"main.tf": code, "app/main.tf": code, "../else/prod.tfvars": 'n = "a"'})
    assess(folder, ready=False)
    folder.write({"other/main.tf": "", "other/terraform.tfvars": 'n = "a"'})
    assess(folder, ready=False, folder="app")
    folder.write({"values/prod.tfvars.json": '{"n": "a"}'})
    assess(folder, ready=True, folder="app")


def test_in_a_repository_only_what_git_would_have_counts(project):
    project.write(
        {"net/main.tf": PROVIDER + topic("a"), "net/scratch.tf": STRANGE, ".gitignore": "scratch.tf\n*.tfvars"}
    )
    assess(project, ready=True, folder="net")
    project.write({"net/terraform.tfvars": ""})
    assert assess(project, ready=False, folder="net").codes() == ["uncommitted_values"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"modules/app/terragrunt.hcl": ""}, "terragrunt.hcl"),
        ({"live/a/terragrunt.hcl": 'terraform { source = "../../modules//app" }'}, "../../live/a/terragrunt.hcl"),
        ({"a/terragrunt.hcl": 'terraform { source = "${get_repo_root()}/modules/app" }'}, "../../a/terragrunt.hcl"),
        (
            {"a/terragrunt.hcl": 'terraform { source = "git::https://example.com/us/copy.git//modules/app?ref=v1" }'},
            "../../a/terragrunt.hcl",
        ),
        (
            {
                "live/a/terragrunt.hcl": 'include "app" { path = find_in_parent_folders("app.hcl") }',
                "live/app.hcl": 'terraform { source = "${get_parent_terragrunt_dir()}/../modules/app" }',
            },
            "../../live/app.hcl",
        ),
        ({"a/terragrunt.hcl": 'terraform { source = "../modules//other" }', "b/terragrunt.hcl": "{{"}, None),
        ({"a/terragrunt.hcl": 'terraform { source = "git::https://example.com/they.git//modules/app" }'}, None),
    ],
)
def test_terragrunt_is_named_as_the_cause(folder, files, place):
    folder.write({"modules/app/main.tf": PROVIDER + topic("a"), **files})
    found = assess(folder, ready=not place, folder="modules/app").document["diagnostics"]
    assert [(each["code"], each["file"]) for each in found] == ([("terragrunt", place)] if place else [])


@pytest.mark.parametrize("kind", ["folder", "project"])
def test_a_remote_module_is_read_where_it_is_installed_and_else_named(request, kind):
    def install(version):
        entry = {"Key": "m", "Source": "example.com/acme/m/aws", "Version": version, "Dir": ".terraform/modules/m"}
        listed = json.dumps({"Modules": [{"Key": "", "Source": "", "Dir": "."}, entry]})
        place.write({".terraform/modules/modules.json": listed, ".terraform/modules/m/main.tf": STRANGE})

    place = request.getfixturevalue(kind)
    call = 'module "m" {\nsource = "acme/m/aws"\nversion = "1.2.0"\n}\n'
    place.write({"main.tf": PROVIDER + call, ".gitignore": ".terraform"})
    install("1.1.0")
    result = assess(place, ready=True)
    assert (result.document["unseen_modules"], result.codes("warning")) == (["module.m"], ["module_unseen"])
    assert "could not be seen, and a run may yet refuse: module.m." in place.run("tf", "assess").stdout
    install("1.2.0")
    result = assess(place, ready=False)
    assert (result.document["unseen_modules"], problems(result)) == ([], [("unknown_type", "module.m.acme_widget.w")])


def test_a_state_that_may_be_another_projects_is_refused(folder):
    state = 'data "terraform_remote_state" "n" {\nbackend = "s3"\nconfig = { bucket = "b", key = "net" }\n}\n'
    folder.write({"app/main.tf": state + 'terraform {\nbackend "gcs" {}\n}\n'})
    assess(folder, ready=True, folder="app")
    folder.write({"net/gitstate.yaml": CONFIG, "net/main.tf": 'terraform {\nbackend "s3" {}\n}\n'})
    assert assess(folder, ready=False, folder="app").codes() == ["remote_state"]


def test_a_big_root_has_each_cause_once(folder):
    folder.write({"main.tf": "".join(resource("acme_widget", f"w{number}", "count = 9") for number in range(300))})
    assert len(assess(folder, ready=False).codes()) == 300
    lines = folder.run("tf", "assess", status=1).stdout.splitlines()
    assert len(lines) < 12
    assert "    and 297 more" in lines


def test_a_folder_with_no_code_is_not_ready(folder):
    folder.write({"README.md": ""})
    assert assess(folder, ready=False).codes() == ["terraform_code"]
    folder.write({"main.tf": ""})
    assert assess(folder, ready=True).codes("warning") == ["no_resources"]
    assert folder.run("tf", "assess", "-C", "missing", "--format", "json", status=1).document["ready"] is False


def test_loops_past_the_limit_are_refused(folder):
    folder.write({"main.tf": PROVIDER + named("aws_sns_topic", "a", '"a${count.index}"', "count = 1e12")})
    assert assess(folder, ready=False).codes() == ["limit"]
