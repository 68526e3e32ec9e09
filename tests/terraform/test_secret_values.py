"""Secret values that Terraform code gives: which are data, and when a write-only one must be sent again."""

from tests.terraform.estate import apply, commit, plan, problems, resource

VARIABLES = 'variable "old" {\n  sensitive = true\n}\nvariable "new" {\n  sensitive = true\n}\n'


def parameter(name, *lines):
    return resource("aws_ssm_parameter", name, *lines, name=name, type="SecureString")


def secret(name, *lines):
    version = resource(
        "aws_secretsmanager_secret_version", name, f"secret_id = aws_secretsmanager_secret.{name}.id", *lines
    )
    return resource("aws_secretsmanager_secret", name, name=name) + version


def test_secret_values(project, warm, aws, monkeypatch):
    def code(source="var.old", more=""):
        return VARIABLES + "".join(
            [
                parameter("plain", "value = var.old"),
                parameter("filled", 'value = "placeholder"', "lifecycle { ignore_changes = [value] }"),
                parameter("moved", f"value_wo = {source}", "value_wo_version = 1"),
                parameter("unread", "value_wo = var.new", "value_wo_version = 1"),
                secret("known", 'secret_string = "from-the-code"'),
                secret("unseen", "secret_string_wo = var.new", "secret_string_wo_version = 1"),
                secret("rotated", "secret_string_wo = var.new", "secret_string_wo_version = 1"),
                more,
            ]
        )

    monkeypatch.setenv("TF_VAR_old", "old-password")
    monkeypatch.setenv("TF_VAR_new", "new-password")
    commit(project, code())
    apply(project)
    aws.client("ssm").put_parameter(Name="filled", Value="typed-by-hand", Type="SecureString", Overwrite=True)
    aws.client("secretsmanager").put_secret_value(SecretId="rotated", SecretString="typed-by-hand")

    unsent = [("write_only_unsent", "aws_ssm_parameter.moved")]
    commit(project, code("var.new"))
    assert problems(plan(project, status=1)) == unsent
    commit(project, code("local.same", "locals {\n  same = var.old\n}\n"))
    assert plan(project).changes == []
    monkeypatch.setenv("TF_VAR_old", "rotated-password")
    assert problems(plan(project, status=1)) == unsent

    monkeypatch.setenv("TF_VAR_old", "old-password")
    commit(project, VARIABLES)
    refused = plan(project, "--allow-mass-delete", status=1)
    assert problems(refused) == [
        ("holds_data", "aws_secretsmanager_secret.rotated"),
        ("holds_data", "aws_ssm_parameter.filled"),
    ]
    assert "typed-by-hand" not in refused.stdout + refused.stderr
