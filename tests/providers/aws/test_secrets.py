"""Hidden, write-only and generated values, and secrets that linger."""

import json

import pytest

from tests.providers.aws.scenario import OURS, TRUST, assert_settled, named

KEY = "${{ secrets.KEY }}"


class Parameter:
    field, write = "value", "PutParameter"

    def __init__(self, aws):
        self.api = aws.client("ssm")

    def config(self, **properties):
        return {"it": named("ssm_parameter", "shop", type="SecureString", **properties)}

    def value(self):
        return self.api.get_parameter(Name="shop", WithDecryption=True)["Parameter"]["Value"]

    def set(self, value):
        self.api.put_parameter(Name="shop", Value=value, Type="SecureString", Overwrite=True)

    def plant(self, tags):
        self.api.put_parameter(Name="shop", Value="hunter-one", Type="SecureString", Tags=tags)


class Secret:
    field, write = "secret_string", "PutSecretValue"

    def __init__(self, aws):
        self.api = aws.client("secretsmanager")

    def config(self, **properties):
        return {"it": named("secretsmanager_secret", "shop", **properties)}

    def value(self):
        return self.api.get_secret_value(SecretId="shop")["SecretString"]

    def set(self, value):
        self.api.put_secret_value(SecretId="shop", SecretString=value)

    def plant(self, tags):
        self.api.create_secret(Name="shop", SecretString="hunter-one", Tags=tags)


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


def test_a_write_only_value_is_sent_when_its_version_or_its_source_changes(aws, project, store, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_KEY", "hunter-one")
    project.apply(write_only(store, KEY, 1))
    monkeypatch.setenv("GITSTATE_SECRET_KEY", "hunter-two")
    assert project.reconcile().changes == []
    assert decrypted(aws) == []
    assert store.value() == "hunter-one"
    assert "hunter" not in project.apply(write_only(store, KEY, 2)).stdout
    assert store.value() == "hunter-two"
    assert_settled(aws, project)

    assert project.apply(write_only(store, "hunter-two", 2)).changes == ["update it"]
    assert aws.writes == []  # it is equal
    assert project.apply(write_only(store, "hunter-three", 2)).changes == ["update it"]
    assert store.value() == "hunter-three"


def test_a_generated_value_is_data(aws, project, store):
    project.apply(store.config(generate={}))
    refused = project.apply({}, status=1)
    assert refused.codes() == ["holds_data"]
    assert "holds a generated value" in refused.stdout and store.value() not in refused.stdout + refused.stderr
    assert project.apply({}, "removed: {it: force}").changes == ["delete it"]


def test_a_rollback_deletes_the_value_that_its_run_generated(aws, project, store):
    project.apply({})
    project.commit(store.config(generate={}) | {"jobs": named("sqs_queue", "jobs") | {"depends_on": "it"}})
    aws.fail("CreateQueue")
    project.reconcile("--rollback", status=1)
    assert aws.objects() == []


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("way", ["literal", "secret", "write_only", "ignored"])
def test_a_declared_value_is_no_data_until_someone_sets_another(aws, project, store, monkeypatch, way, by_hand):
    for version, value in enumerate(["hunter-one", "hunter-two"]):
        monkeypatch.setenv("GITSTATE_SECRET_KEY", value)
        plain = store.config(**{store.field: KEY if way == "secret" else value})
        config = write_only(store, KEY, version) if way == "write_only" else plain
        config["it"] |= {"ignore": [store.field]} if way == "ignored" else {}
        project.apply(config)
    config["it"]["properties"]["description"] = "Changed"
    project.apply(config)
    monkeypatch.delenv("GITSTATE_SECRET_KEY")
    if by_hand:
        store.set("typed-by-hand")
    result = project.apply({}, status=int(by_hand))
    assert result.codes() == ["holds_data"] * by_hand
    assert "typed-by-hand" not in result.stdout + result.stderr


def test_a_value_that_may_not_be_read_is_sent_unseen_and_not_deleted(aws, project, secret):
    project.apply(write_only(secret, "hunter-one", 1))
    aws.fail("GetSecretValue", "AccessDeniedException", times=2)
    project.apply(write_only(secret, "hunter-two", 1))
    assert "secretsmanager:GetSecretValue" in project.apply({}, status=1).stdout
    assert secret.value() == "hunter-two"


@pytest.mark.parametrize("overwritten", [False, True])
def test_a_write_only_value_with_no_sign_of_its_writer_is_data_once_overwritten(
    aws, project, store, monkeypatch, overwritten
):
    store.plant([{"Key": "gitstate:owner", "Value": OURS}, {"Key": "gitstate:value-version", "Value": "1"}])
    project.commit(write_only(store, KEY, 1))
    if overwritten:
        store.set("typed-by-hand")
    assert project.apply({}, status=int(overwritten)).codes() == ["holds_data"] * overwritten


def test_the_signs_of_a_declared_value(aws, project):
    parameter, secret = Parameter(aws), Secret(aws)
    project.apply({"a": parameter.config(value="hunter-one")["it"], "b": secret.config(secret_string="hunter")["it"]})
    tagged = parameter.api.list_tags_for_resource(ResourceType="Parameter", ResourceId="shop")["TagList"]
    assert {"Key": "gitstate:declared-at", "Value": "1"} in tagged
    assert secret.api.get_secret_value(SecretId="shop")["VersionId"].startswith("gitstate-")


def test_a_secret_that_is_left_to_others_is_data_once_they_add_to_it(aws, project, secret):
    project.apply(secret.config())
    project.commit({})
    assert project.plan().changes == ["delete it"]
    secret.set("typed-by-hand")
    secret.api.put_resource_policy(SecretId="shop", ResourcePolicy=json.dumps(TRUST))
    assert "a value that no commit is known to give, the policy statement" in project.reconcile(status=1).stdout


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
    longer = store.config(generate={"length": 40}, description="Changed")
    assert project.apply(longer, status=1).codes() == ["fixed_at_creation"]
    assert project.apply({"it": longer["it"] | {"ignore": ["generate"]}}).changes == ["update it"]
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
    project.apply({}, "removed: {it: force}")
    project.apply(secret.config(generate={}))
    assert secret.value() == value


@pytest.mark.parametrize("tags", [[{"Key": "gitstate:owner", "Value": "bank/prod"}], [{"Key": "a", "Value": "b"}]])
def test_another_owners_deleted_secret_is_not_restored(aws, project, secret, tags):
    secret.api.create_secret(Name="shop", SecretString="theirs", Tags=tags)
    secret.api.delete_secret(SecretId="shop")
    assert "awaits deletion" in project.apply(secret.config(generate={}), status=1).stdout
    assert aws.writes == []


def test_among_many_parameters_those_we_created_are_told_from_one_we_adopted(aws, project):
    names = [f"/shop/p{number:02}" for number in range(12)]
    ssm = aws.client("ssm")
    ssm.put_parameter(Name=names[0], Type="String", Value="x")
    resources = {name[-3:]: named("ssm_parameter", name, type="String", value="x") for name in names}
    project.apply(resources, "adopt: true\ndeletion: force")
    project.run("destroy", "--yes")
    assert [name for _, name, _ in aws.inventory()] == names[:1]


def test_a_statement_that_another_added_to_a_secrets_policy_counts(aws, project):
    ours = {"Sid": "Ours", "Effect": "Deny", "Principal": "*", "Action": "secretsmanager:TagResource", "Resource": "*"}
    project.apply({"it": named("secretsmanager_secret", "it", policy={"Version": "2012-10-17", "Statement": [ours]})})
    both = {"Version": "2012-10-17", "Statement": [ours, ours | {"Sid": "Theirs"}]}
    aws.client("secretsmanager").put_resource_policy(SecretId="it", ResourcePolicy=json.dumps(both))
    assert "holds the policy statement Theirs" in project.run("destroy", "--yes", status=1).stderr
