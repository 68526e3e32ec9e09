"""A credential is read back from its store, or derived from the user's secret. It is never shown, and never lost."""

import json

import pytest

from gitstate.terraform.rebuild.state_only.derivation import SECRET
from tests.terraform import estate
from tests.terraform.estate import apply, plan, problems, resource
from tests.terraform.state_only.roots import commit, follow


def parameter(name, value, *lines):
    return resource("aws_ssm_parameter", name, f"value = {value}", *lines, name=name, type="SecureString")


def stored(aws, name):
    return aws.client("ssm").get_parameter(Name=name, WithDecryption=True)["Parameter"]["Value"]


def failing(*awaited):
    """A step that fails, and so keeps what waits for it from being made."""
    return resource(
        "terraform_data",
        "gate",
        f"depends_on = [{', '.join(awaited)}]",
        'provisioner "local-exec" {\ncommand = "test -n \\"$OPEN\\""\n}',
    )


def test_a_derived_credential_needs_the_very_secret(project, tofu, tmp_path_factory, monkeypatch):
    out = tmp_path_factory.mktemp("token") / "token"

    def version(label, *more):
        writes = f'provisioner "local-exec" {{\ncommand = "echo ${{self.input}} > {out}"\n}}'
        user = resource("terraform_data", "user", f"input = base64encode(random_id.{label}.hex)", writes)
        commit(project, resource("random_id", label, "byte_length = 16"), user, *more)

    version("a")
    monkeypatch.delenv(SECRET, raising=False)
    assert plan(project, status=1).codes() == ["secret_missing"]
    monkeypatch.setenv(SECRET, "0123456789abcdef" * 2)
    follow(project, plan(project, status=1))
    result = apply(project)
    assert out.read_text().strip() not in result.stdout + result.stderr
    assert result.change("create", "random_id.a")["diff"]["hex"].get("after") is None
    version("b")
    follow(project, plan(project, status=1))
    assert plan(project).changes == []
    monkeypatch.setenv(SECRET, "fedcba9876543210" * 2)
    assert plan(project, status=1).codes() == ["secret_changed"]


def test_a_password_outlives_a_run_that_ended_before_it_was_stored(project, warm, aws, monkeypatch):
    copy = resource(
        "aws_cloudwatch_event_rule",
        "copy",
        "description = random_password.db.result",
        'schedule_expression = "rate(1 day)"',
        name="copy",
    )
    login = parameter(
        "login", "jsonencode({ password = random_password.db.result })", "depends_on = [terraform_data.gate]"
    )
    code = (
        resource("random_password", "db", "length = 20", 'override_special = "<&\\"@"', "min_special = 4")
        + copy
        + login
    )
    estate.commit(project, code + failing("aws_cloudwatch_event_rule.copy"))

    def in_use():
        return aws.client("events").describe_rule(Name="copy")["Description"]

    apply(project, status=1)
    lost = in_use()
    monkeypatch.setenv("OPEN", "1")
    result = apply(project)
    password = json.loads(stored(aws, "login"))["password"]
    assert password == in_use() != lost
    assert json.dumps(password)[1:-1] not in result.stdout
    assert plan(project).changes == []
    aws.client("ssm").delete_parameter(Name="login")
    assert problems(plan(project, status=1)) == [("value_lost", "random_password.db")]


@pytest.mark.long
def test_stored_values_follow_renames_and_keepers(project, warm, aws):
    def version(label, store, keeper):
        estate.commit(
            project,
            resource(
                "random_password",
                label,
                'for_each = toset(["a", "b"])',
                "length = 12",
                f'keepers = {{ v = each.key == "a" ? {keeper} : 0 }}',
            )
            + resource(
                "aws_ssm_parameter",
                "url",
                f"for_each = random_password.{label}",
                'value = "pg://${each.key}:${each.value.result}@db"',
                name=f"{store}-${{each.key}}",
                type="SecureString",
            )
            + resource("random_string", "token", "length = 16", "special = false")
            + resource("aws_secretsmanager_secret", "token", name="token")
            + resource(
                "aws_secretsmanager_secret_version",
                "token",
                "secret_id = aws_secretsmanager_secret.token.id",
                "secret_string = random_string.token.id",
            )
            + resource("tls_private_key", "key", algorithm="ED25519")
            + parameter("pem", "tls_private_key.key.private_key_pem"),
            top='removed: {"aws_ssm_parameter.url": force}' if store == "new" else "",
        )
        return sorted(apply(project).changes)

    version("db", "old", 1)
    before = [stored(aws, name) for name in ("old-a", "old-b", "pem")]
    assert plan(project).changes == []
    assert version("renamed", "new", 1) == ['replace aws_ssm_parameter.url["a"]', 'replace aws_ssm_parameter.url["b"]']
    assert [stored(aws, name) for name in ("new-a", "new-b", "pem")] == before
    assert version("renamed", "new", 2) == ['replace random_password.renamed["a"]', 'update aws_ssm_parameter.url["a"]']
    assert stored(aws, "new-a") != before[0] and stored(aws, "new-b") == before[1]


@pytest.mark.long
def test_a_user_never_gets_a_second_access_key(project, warm, aws, monkeypatch):
    both = "jsonencode({ id = aws_iam_access_key.ci.id, secret = aws_iam_access_key.ci.secret })"
    estate.commit(
        project,
        resource("aws_iam_user", "ci", name="ci")
        + resource("aws_iam_access_key", "ci", "user = aws_iam_user.ci.name")
        + resource("aws_iam_user_login_profile", "ci", "user = aws_iam_user.ci.name")
        + failing("aws_iam_access_key.ci")
        + parameter("key", both, "depends_on = [terraform_data.gate]"),
    )
    iam = aws.client("iam")

    def keys():
        return [each["AccessKeyId"] for each in iam.list_access_keys(UserName="ci")["AccessKeyMetadata"]]

    apply(project, status=1)
    (lost,) = keys()
    monkeypatch.setenv("OPEN", "1")
    assert "replace aws_iam_access_key.ci" in apply(project).changes
    assert keys() == [json.loads(stored(aws, "key"))["id"]] != [lost]
    assert plan(project).changes == []
    iam.delete_access_key(UserName="ci", AccessKeyId=keys()[0])
    iam.create_access_key(UserName="ci")
    assert problems(plan(project, status=1)) == [("value_lost", "aws_iam_access_key.ci")]
    iam.delete_access_key(UserName="ci", AccessKeyId=keys()[0])
    apply(project)
    project.run("tf", "destroy", "--yes")
    assert iam.list_users()["Users"] == []


@pytest.mark.long
def test_a_credential_is_not_lost_with_the_store_that_others_read_nor_by_an_ignored_length(project, warm, aws):
    def version(length):
        ignoring = "lifecycle {\nignore_changes = [length]\n}"
        given = "description = nonsensitive(aws_ssm_parameter.login.value)", 'schedule_expression = "rate(1 day)"'
        estate.commit(
            project,
            resource("random_password", "db", f"length = {length}", ignoring)
            + parameter("login", "random_password.db.result")
            + resource("aws_cloudwatch_event_rule", "copy", *given, name="copy"),
        )
        return apply(project).changes

    version(12)
    assert (version(20), plan(project).changes) == ([], [])
    aws.client("ssm").delete_parameter(Name="login")
    assert problems(plan(project, status=1)) == [("value_lost", "random_password.db")]


@pytest.mark.long
def test_an_encoded_credential_is_hidden_in_plans_and_outputs(project, tofu, monkeypatch):
    monkeypatch.setenv(SECRET, "0123456789abcdef" * 2)
    part = 'part {\ncontent = "token=${random_string.token.result}"\n}'
    commit(
        project,
        resource("random_string", "token", "length = 20"),
        f'data "cloudinit_config" "boot" {{\n{part}\n}}\n',
        resource("terraform_data", "server", "input = data.cloudinit_config.boot.rendered"),
        'output "header" { value = base64encode(random_string.token.result) }',
    )
    follow(project, plan(project, status=1))
    assert apply(project).change("create", "terraform_data.server")["diff"]["input"]["sensitive"]
    assert project.run("outputs", "--format", "json").document["outputs"]["header"]["sensitive"]
