"""`terraform_remote_state` of a project, and outputs published to an old backend. These run OpenTofu."""

import json
import subprocess

import pytest

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import apply, commit, names, plan, problems, resource, topic
from tests.terraform.test_other_projects import value

WHERE = 'bucket = "states"\nkey = "net"\nregion = "us-east-1"\nuse_path_style = true\nskip_metadata_api_check = true\n'
BACKEND = f'terraform {{\nbackend "s3" {{\n{WHERE}}}\n}}\n'
READER = f'data "terraform_remote_state" "net" {{\nbackend = "s3"\nconfig = {{\n{WHERE}}}\n}}\n'


def state(**outputs):
    outputs = {name: {"value": text, "type": "string"} for name, text in outputs.items()}
    return json.dumps({"version": 4, "serial": 1, "lineage": "x", "resources": [], "outputs": outputs})


def root(project, name, code, **section):
    """With no provider, which keeps a run short."""
    config = {"version": 1, "project": name, "terraform": section}
    return project.commit_files({f"{name}/gitstate.yaml": json.dumps(config), f"{name}/main.tf": code})


def local_reader(path, label="net", more=""):
    return f'data "terraform_remote_state" "{label}" {{\n{more}\nbackend = "local"\nconfig = {{ path = {path} }}\n}}\n'


def outputs(project, folder):
    found = project.run("outputs", "-C", folder, "--format", "json").document["outputs"]
    return {name: "hidden" if each["sensitive"] else each["value"] for name, each in found.items()}


@pytest.mark.long
def test_a_reader_follows_its_producer_from_the_old_state_to_todays_outputs(project, warm, aws):
    def network(name):
        return BACKEND + topic(name) + f'output "topic" {{ value = aws_sns_topic.{name}.name }}\n'

    (s3 := aws.client("s3")).create_bucket(Bucket="states")
    s3.put_object(Bucket="states", Key="net", Body=state(topic="old"))
    project.write({"net/main.tf": network("old"), "net/providers.tf": provider_block('"net/default"')})
    name = 'name = "of-${data.terraform_remote_state.net.outputs.topic}"'
    commit(
        project, READER + resource("aws_ssm_parameter", "it", name, type="String", value="x"), folder="app", name="app"
    )
    apply(project, folder="app")
    assert value(aws, "of-old") == "x"

    commit(project, network("old"), folder="net", name="net")
    assert apply(project, folder="app", status=1).codes() == ["not_produced"]
    apply(project, folder="net")
    s3.delete_object(Bucket="states", Key="net")
    assert apply(project, folder="app").changes == []

    commit(project, network("new"), folder="net", name="net")
    first = apply(project, "--allow-mass-delete", folder="net", status=None)
    assert (first.changes, first.codes("warning")) == (["create aws_sns_topic.new"], ["delete_waits"])
    project.reconcile("--all", "--allow-mass-delete")
    assert (names(aws, owner="net/default"), names(aws, owner="app/default")) == (["new"], ["of-new"])


def test_each_way_of_reading_gives_what_terraform_reads_from_a_real_state(project, tofu):
    producer = """
output "id" { value = "a $${b} \\"c\\"" }
output "zones" { value = toset(["y", "x"]) }
output "map" { value = { k = [1, 2] } }
output "nothing" { value = null }
"""
    path = '"../net/terraform.tfstate"'
    project.write({
        "app/part/main.tf": local_reader('"${path.module}/../../net/terraform.tfstate"')
        + 'output "id" { value = data.terraform_remote_state.net.outputs["id"] }\n',
        "app/foreign.json": state(id="foreign"),
    })  # fmt: skip
    in_json = {
        "data": {"terraform_remote_state": {"js": {"backend": "local", "config": {"path": json.loads(path)}}}},
        "locals": {"js": "${data.terraform_remote_state.js.outputs}"},
        "output": {"json": {"value": ["${local.js.map}", 'js "${local.net.id}"'], "depends_on": ["local.js"]}},
    }
    project.write({"app/more.tf.json": json.dumps(in_json)})
    readers = [
        local_reader(path),
        local_reader(path, "counted", "count = length(local.net.zones) - 1"),
        local_reader(path, "lacking", 'defaults = { nothing = "d", absent = "e", id = "f" }'),
        local_reader('"../${each.key}/terraform.tfstate"', "all", 'for_each = toset(["net", "dns"])'),
        local_reader('"foreign.json"', "foreign"),
        'locals { net = data.terraform_remote_state.net.outputs }\nmodule "a" { source = "./part" }\n',
        'module "b" {\nsource = "./part"\ndepends_on = [data.terraform_remote_state.net]\n}\n',
    ]
    texts = {
        "text": '"data.terraform_remote_state.net ${local.net.id}"',
        "item": "DATA.net.outputs.map.k[1]",
        "keys": "[for key, zone in local.net.zones : key]",
        "splat": "DATA.counted[*].outputs.id",
        "tried": '[try(DATA.net.outputs.nothing, "n"), try(DATA.net.outputs.absent, "m")]',
        "defaults": "[DATA.lacking.outputs.nothing, DATA.lacking.outputs.absent, DATA.lacking.outputs.id]",
        "each": '[DATA.all["dns"].outputs.id, { for name, it in DATA.all : name => it.outputs.id }]',
        "others": "[module.a.id, module.b.id, DATA.foreign.outputs.id]",
    }
    code = "".join([*readers, *(f'output "{name}" {{ value = {text} }}\n' for name, text in texts.items())])
    root(project, "net", producer)
    root(project, "dns", 'output "id" { value = "zone" }\n')
    root(project, "app", code.replace("DATA", "data.terraform_remote_state").replace("\n", "\r\n"))
    ours = outputs(project, "app")
    tofu.run(project.path / "app", "init")
    for name in ("net", "dns", "app"):
        tofu.run(project.path / name, "apply", "-auto-approve")
    assert ours == {name: each["value"] for name, each in tofu.json(project.path / "app", "output").items()}
    assert ours.keys() == {*texts, "json"}


def test_a_computed_path_to_a_projects_state_is_refused_until_a_setting_names_it(project, tofu, monkeypatch):
    shown = 'output "it" { value = data.terraform_remote_state.net.outputs.id }\n'
    backend = 'terraform {\n  backend "local" { path = "../old.json" }\n}\n'
    project.write({"old.json": state(id="old")})
    root(project, "net", backend + 'output "id" { value = "new" }\n')
    root(project, "app", computed := local_reader('lower("../OLD.json")') + shown)
    refused = plan(project, folder="app", status=1)
    assert problems(refused) == [("remote_state", "data.terraform_remote_state.net")]
    assert "data.terraform_remote_state.net: net/default" in refused.document["diagnostics"][0]["remedy"]
    for owner, expected in (("net/default", "new"), (False, "old")):
        root(project, "app", computed, remote_state={"data.terraform_remote_state.net": owner})
        assert outputs(project, "app") == {"it": expected}

    root(project, "app", 'variable "path" { default = "../old.json" }\n' + local_reader("var.path") + shown)
    monkeypatch.setenv("TF_VAR_path", "../other.json")
    assert "TF_VAR_path" in project.run("outputs", "-C", "app", status=1).stderr
    monkeypatch.delenv("TF_VAR_path")
    root(project, "net", 'output "id" { value = "new" }\n')  # with its backend taken out
    assert "old state of net/default" in project.run("outputs", "-C", "app", status=1).stderr


def test_published_outputs_keep_the_old_resources_and_stop_a_plain_apply(project, tofu, aws):
    def code(**values):
        secret = {name: str(name != "id").lower() for name in values}
        return BACKEND + "".join(
            f'output "{n}" {{\nvalue = "{v}"\nsensitive = {secret[n]}\n}}\n' for n, v in values.items()
        )

    def stored():
        return json.load(s3.get_object(Bucket="states", Key="net")["Body"])

    (s3 := aws.client("s3")).create_bucket(Bucket="states")
    root(project, "net", code(id="one"), publish_outputs=True)
    assert apply(project, folder="net", status=1).codes() == ["not_published"]
    project.write({"plain/main.tf": code(id="one", token="first") + 'resource "terraform_data" "old" {}\n'})
    for command in (["init"], ["apply", "-auto-approve"]):
        tofu.run(plain := project.path / "plain", *command)
    before = stored()
    project.write({".gitignore": "plain\n"})

    root(project, "net", code(id="two", token="second", added="hunter2"), publish_outputs=True)
    assert apply(project, folder="net").codes("warning") == ["not_published"]
    after = stored()
    assert {name: each["value"] for name, each in after["outputs"].items()} == {"id": "two", "token": "second"}
    assert before["resources"][0] in after["resources"] and before["lineage"] == after["lineage"]
    apply(project, folder="net")
    assert stored() == after

    stopped = subprocess.run([tofu.program, "apply", "-auto-approve"], cwd=plain, capture_output=True, text=True)
    assert stopped.returncode == 1 and "use_gitstate_tf_instead" in stopped.stderr
    tofu.run(plain, "state", "rm", "terraform_data.gitstate_runs_this_root")
    assert stored()["resources"] == before["resources"]
    tofu.run(plain, "plan")
    project.run("tf", "destroy", "-C", "net", "--yes")
    assert stored()["outputs"] == {}


@pytest.mark.long
def test_a_sensitive_output_reaches_its_reader_unseen_and_a_late_read_is_checked_too(project, warm, aws, tmp_path):
    token = 'output "token" {\nvalue = "hunter2-hunter2"\nsensitive = true\n}\n'
    root(project, "net", token + 'output "name" { value = "news" }\n')
    path = '"../net/terraform.tfstate"'
    lines = "name = local.net.name", "display_name = local.net.token"
    code = "locals { net = data.terraform_remote_state.net.outputs }\n" + resource("aws_sns_topic", "it", *lines)
    late = local_reader('"../net/${aws_sns_topic.it.id}"', "late")
    commit(project, local_reader(path) + code + late, folder="app", name="app")
    assert problems(plan(project, folder="app", status=1)) == [("remote_state", "data.terraform_remote_state.late")]
    commit(project, local_reader(path) + code, folder="app", name="app")
    planned = plan(project, "HEAD..HEAD", "--out", file := tmp_path / "plan.json", folder="app")
    applied = apply(project, file, folder="app")
    assert "hunter2" not in planned.stdout + file.read_text() + applied.stdout + applied.stderr
    found = aws.client("sns").get_topic_attributes(TopicArn="arn:aws:sns:us-east-1:123456789012:news")
    assert found["Attributes"]["DisplayName"] == "hunter2-hunter2"


def test_a_key_from_a_state_that_has_since_been_published_to_is_not_lost(project, tofu):
    named = resource("aws_sns_topic", "it", "name = data.terraform_remote_state.net.outputs.id")
    project.write({"net/main.tf": 'output "id" { value = "old" }\n'})
    applied = root(project, "app", local_reader('"../net/terraform.tfstate"') + named)
    project.git("update-ref", "refs/gitstate/applied/app/default", applied)
    root(project, "net", 'output "id" { value = "new" }\n', publish_outputs=True)
    assert "remote_state" in plan(project, "HEAD~1..HEAD", folder="app", status=1).codes()


@pytest.mark.long
def test_a_workspaces_outputs_are_published_to_its_own_state_after_an_apply(project, tofu):
    def code(text):
        return resource("terraform_data", "it", input=text) + 'output "id" { value = terraform_data.it.output }\n'

    config = (
        "version: 1\nproject: net\nenvironments: {prod: {}}\nterraform: {workspaces: true, publish_outputs: true}\n"
    )
    project.commit_files({"main.tf": code("old"), "gitstate.yaml": config, ".gitignore": "*.tfstate*\n.terraform\n"})
    tofu.run(project.path, "workspace", "new", "prod")
    tofu.run(project.path, "apply", "-auto-approve")
    project.run("tf", "adopt", "--env", "prod", "--yes")
    project.commit_files({"main.tf": code("new")})
    apply(project, "--env", "prod")
    assert tofu.json(project.path, "output")["id"]["value"] == "new"


@pytest.mark.long
def test_publishing_spares_another_roots_state_and_an_output_that_only_an_apply_gives(project, tofu, tmp_path_factory):
    path = tmp_path_factory.mktemp("states") / "old.json"
    code = f'terraform {{\n  backend "local" {{ path = "{path}" }}\n}}\noutput "at" {{ value = [timestamp()] }}\n'
    vpc = {"mode": "managed", "type": "aws_vpc", "name": "other", "provider": 'provider["a.io/b/aws"]'}
    foreign = {"resources": [vpc | {"instances": [{"schema_version": 1, "attributes": {"id": "vpc-1"}}]}]}
    path.write_text(text := json.dumps(json.loads(state(id="theirs")) | foreign))
    root(project, "net", code + resource("terraform_data", "new"), publish_outputs=True)
    assert (apply(project, folder="net", status=1).codes(), path.read_text()) == (["not_published"], text)
    path.write_text(state())
    apply(project, folder="net")
    (moment,) = json.loads(published := path.read_text())["outputs"]["at"]["value"]
    assert moment and (apply(project, folder="net").changes, path.read_text()) == ([], published)
    path.write_text(published := published.replace("net/default", "elsewhere/default"))
    assert (apply(project, folder="net", status=1).codes(), path.read_text()) == (["not_published"], published)
