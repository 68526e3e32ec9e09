"""Hidden, write-only and generated values, and secrets that linger."""

import pytest

from tests.providers.aws.scenario import OURS, TRUST, assert_settled, named


class Parameter:
    field, write = "value", "PutParameter"

    def __init__(self, aws):
        self.api = aws.client("ssm")

    def config(self, **properties):
        return {"it": named("ssm_parameter", "shop", type="SecureString", **properties)}

    def value(self):
        return self.api.get_parameter(Name="shop", WithDecryption=True)["Parameter"]["Value"]


class Secret:
    field, write = "secret_string", "PutSecretValue"

    def __init__(self, aws):
        self.api = aws.client("secretsmanager")

    def config(self, **properties):
        return {"it": named("secretsmanager_secret", "shop", **properties)}

    def value(self):
        return self.api.get_secret_value(SecretId="shop")["SecretString"]


@pytest.fixture(params=[Parameter, Secret])
def store(request, aws):
    return request.param(aws)


@pytest.fixture
def secret(aws):
    return Secret(aws)


def write_only(store, value, version):
    return store.config(**{f"{store.field}_wo": value, f"{store.field}_wo_version": version})


def decrypted(aws):
    return [c for c in aws.calls if c.operation == "GetSecretValue" or c.params.get("WithDecryption")]


def test_a_declared_value_is_never_shown(aws, project, store):
    first = project.apply(store.config(**{store.field: "hunter-one"}))
    project.commit(store.config(**{store.field: "hunter-two"}))
    text, second = project.run("reconcile", "--dry-run"), project.reconcile()
    assert second.change("update", "it")["diff"][store.field]["sensitive"]
    assert "hunter" not in "".join(each.stdout + each.stderr for each in (first, text, second))
    assert store.value() == "hunter-two"


def test_a_write_only_value_is_sent_when_its_version_changes(aws, project, store):
    project.apply(write_only(store, "hunter-one", 1))
    assert project.apply(write_only(store, "hunter-two", 1)).changes == []
    assert decrypted(aws) == []
    assert store.value() == "hunter-one"
    assert "hunter" not in project.apply(write_only(store, "hunter-two", 2)).stdout
    assert store.value() == "hunter-two"
    assert_settled(aws, project)


def test_the_version_is_recorded_only_after_the_value(aws, project, store):
    project.apply(write_only(store, "hunter-one", 1))
    aws.fail(store.write, times=1)
    project.apply(write_only(store, "hunter-two", 2), status=1)
    assert project.reconcile().changes == ["update it"]
    assert store.value() == "hunter-two"


def test_a_generated_value_is_made_once(aws, project, store):
    result = project.apply(store.config(generate={"length": 12, "upper": False, "override_special": "@"}))
    value = store.value()
    assert len(value) == 12 and "@" in value and value == value.lower()
    assert value not in result.stdout + result.stderr
    assert decrypted(aws) == []
    assert project.apply(store.config(generate={"length": 40}, description="Changed")).changes == ["update it"]
    assert store.value() == value


def test_a_plain_parameter_is_shown_but_not_the_secure_value_it_had(aws, project):
    plain = {"it": named("ssm_parameter", "shop", type="String", value="hello")}
    assert project.apply(plain).change("create", "it")["diff"]["value"]["after"] == "hello"
    project.apply(Parameter(aws).config(value="hunter-one"))
    assert "hunter" not in project.apply(plain).stdout


def test_lingering(aws, project, secret):
    access = {"Version": "2012-10-17", "Statement": [TRUST["Statement"][0] | {"Resource": "*"}]}
    project.apply(secret.config(secret_string="hunter-one", kms_key_id="alias/old", policy=access, tags={"old": "1"}))
    arn = secret.api.describe_secret(SecretId="shop")["ARN"]
    assert project.apply({}).changes == ["delete it"]
    assert "DeletedDate" in secret.api.describe_secret(SecretId="shop")
    assert_settled(aws, project)

    assert project.apply(secret.config(secret_string="hunter-two")).changes == ["create it"]
    restored = secret.api.describe_secret(SecretId="shop")
    assert (restored["ARN"], restored.get("KmsKeyId", ""), secret.value()) == (arn, "", "hunter-two")
    assert "ResourcePolicy" not in secret.api.get_resource_policy(SecretId="shop")
    assert aws.objects() == [("aws.secretsmanager_secret", "shop", {"gitstate:owner": OURS})]
    assert_settled(aws, project)


def test_a_restore_that_is_cut_short_still_gets_its_write_only_value(aws, project, secret):
    project.apply(write_only(secret, "hunter-one", 1))
    project.apply({})
    aws.fail("PutSecretValue", times=1)
    project.apply(write_only(secret, "hunter-two", 1), status=1)
    project.reconcile()
    assert secret.value() == "hunter-two"
    assert_settled(aws, project)


def test_a_restored_secret_keeps_its_generated_value(aws, project, secret):
    project.apply(secret.config(generate={}))
    value = secret.value()
    project.apply({})
    project.apply(secret.config(generate={}))
    assert secret.value() == value


@pytest.mark.parametrize("tags", [[{"Key": "gitstate:owner", "Value": "bank/prod"}], [{"Key": "a", "Value": "b"}]])
def test_another_owners_deleted_secret_is_not_restored(aws, project, secret, tags):
    secret.api.create_secret(Name="shop", SecretString="theirs", Tags=tags)
    secret.api.delete_secret(SecretId="shop")
    assert "awaits deletion" in project.apply(secret.config(generate={}), status=1).stdout
    assert aws.writes == []
