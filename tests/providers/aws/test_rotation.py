"""`generate.version`, and the users of the value."""

import signal

import pytest

from tests.providers.aws.scenario import OURS, assert_settled, named, ref, tagged
from tests.providers.aws.shorthand import lookup, parameter, parameter_value
from tests.providers.aws.test_secrets import Parameter, Secret
from tests.support import estate
from tests.support.resources import expression

PROVIDERS = {"providers": {"aws": {"region": "us-east-1"}}}


@pytest.fixture(params=[Parameter, Secret])
def store(request, aws):
    return request.param(aws)


def at(store, version=None, **options):
    return store.config(generate=options | ({"version": version} if version else {}))


def users(value):
    """One that every plan compares, and one that none reads."""
    unread = named("ssm_parameter", "unread", type="SecureString", value_wo=value, value_wo_version=1)
    return {"copy": parameter("copy", value, "SecureString"), "unread": unread}


def with_users(store, version=None):
    return at(store, version) | users(ref(f"it.{store.field}"))


def held(aws):
    return {parameter_value(aws, name) for name in ("copy", "unread")}


def test_raising_the_version_rotates_once_and_reaches_the_users(aws, project, store):
    project.apply(with_users(store))
    first = store.value()
    assert project.apply(with_users(store, 1)).changes == []
    project.commit(with_users(store, 2))
    shown = [project.run("diff", "HEAD~1..HEAD"), project.run("plan", "HEAD~1..HEAD"), done := project.reconcile()]
    assert [(each["action"], each["reason"]) for each in done.document["changes"]] == [("update", "config")] * 3
    assert all("rotates" in each.stdout and "update unread" in each.stdout for each in shown[:2])
    second = store.value()
    assert first != second and held(aws) == {second}
    assert not [each for each in shown for value in (first, second) if value in each.stdout + each.stderr]
    assert_settled(aws, project)
    project.lose_refs()
    assert project.reconcile().changes == [] and store.value() == second
    assert project.apply({}, status=1).codes().count("holds_data") >= 1


def test_an_object_with_no_version_on_it_is_at_the_first(aws, project, store):
    store.plant([{"Key": "gitstate:owner", "Value": OURS}])
    assert project.apply(at(store)).changes == project.apply(at(store, 1)).changes == []
    assert project.apply(at(store)).changes == [] and aws.writes == []
    project.apply(at(store, 2))
    assert store.value() != "hunter-one"


@pytest.mark.parametrize("lower", [None, 2])
def test_a_version_cant_go_back(aws, project, store, lower):
    project.apply(at(store, 3))
    aws.clear()
    refused = project.apply(at(store, lower), status=1)
    assert refused.codes() == ["cannot_lower"] and "to 3 to keep its value" in refused.stdout
    assert project.apply(at(store, 3)).changes == [] and aws.writes == []


@pytest.mark.parametrize("has_record", [True, False])
def test_other_options_change_only_with_the_version(aws, project, store, has_record):
    def apply(resources, status=0):
        if not has_record:
            project.lose_refs()
        return project.apply(resources, status=status)

    apply(at(store))
    assert "raise `generate.version`" in apply(at(store, length=12), 1).stdout
    aws.fail("CreateQueue", times=1)
    jobs = {"jobs": named("sqs_queue", "jobs") | {"depends_on": "it"}}
    apply(at(store, 2, length=12) | jobs, 1)
    value = store.value()
    assert apply(at(store, 2, length=14) | jobs, 1).codes() == ["fixed_at_creation"]
    assert apply(at(store, 2, length=12) | jobs).changes == ["create jobs"]
    assert len(value) == 12 and store.value() == value


@pytest.mark.slow
@pytest.mark.parametrize(("writes", "loses_refs"), [(1, False), (2, False), (2, True), (3, False), (4, True)])
def test_a_run_that_ends_after_any_write_is_finished_with_one_new_value(aws, project, store, writes, loses_refs):
    project.apply(with_users(store))
    values = {store.value()}
    aws.clear()
    aws.on_call = lambda call: (
        sum(each.write for each in aws.calls if each is not call) >= writes and aws.fail(call.name)
    )
    project.apply(with_users(store, 2), status=1)
    aws.heal()
    values.add(store.value())
    if loses_refs:
        project.lose_refs()
    project.reconcile()
    assert len(values | {store.value()}) == 2 and held(aws) == {store.value()}
    assert_settled(aws, project)


@pytest.mark.slow
@pytest.mark.parametrize("writes", [1, 2, 3], ids=["after the tag", "after the value", "before its users"])
def test_a_killed_run_is_finished_with_one_new_value(aws, project, store, writes):
    project.apply(with_users(store))
    values = {store.value()}
    project.commit(with_users(store, 2))
    aws.clear()
    process = project.spawn("reconcile", "--yes")
    aws.after = lambda call: call.write and len(aws.writes) == writes and process.kill()
    process.communicate(timeout=120)
    aws.heal()
    assert process.returncode == -signal.SIGKILL and held(aws) == values
    values.add(store.value())
    project.reconcile("--changed")
    assert len(values | {store.value()}) == 2 and held(aws) == {store.value()}
    assert_settled(aws, project)


def test_a_lost_reply_makes_no_second_value(aws, project, store):
    project.apply(with_users(store))
    aws.clear()
    aws.drop_reply(store.write)
    project.apply(with_users(store, 2))
    assert len([c for c in aws.calls if c.operation == store.write and "shop" in str(c.params)]) == 1
    assert held(aws) == {store.value()}


def test_another_write_doesnt_pass_for_a_rotation_that_failed(aws, project, store):
    project.apply(at(store))
    value = store.value()
    aws.fail(store.write, times=1)
    project.apply(at(store, 2), status=1)
    project.apply(store.config(generate={}, description="Changed"))
    assert store.value() == value
    project.apply(at(store, 2))
    assert store.value() != value


def test_a_rollback_keeps_the_new_value_and_passes_it_on(aws, project, store):
    project.apply(with_users(store, 1))
    first = store.value()
    config = with_users(store, 2) | {"jobs": named("sqs_queue", "jobs") | {"depends_on": "it"}}
    config["unread"]["depends_on"] = "jobs"
    project.commit(config)
    aws.fail("CreateQueue", times=1)
    assert "no earlier value can come back" in project.reconcile("--rollback", status=1).stdout
    second = store.value()
    assert first != second and held(aws) == {second}
    project.reconcile()
    assert store.value() == second


def test_a_value_reaches_the_user_of_a_write_only_copy_after_a_failure(aws, project):
    def config(version):
        between = named("secretsmanager_secret", "between", secret_string_wo=ref("it.secret_string"))
        between["properties"]["secret_string_wo_version"] = 1
        return at(Secret(aws), version) | {"between": between, "last": users(ref("between.secret_string"))["unread"]}

    project.apply(config(1))
    aws.after = lambda call: call.operation == "PutSecretValue" and aws.fail("PutSecretValue")
    project.apply(config(2), status=1)
    aws.heal()
    project.reconcile()
    assert parameter_value(aws, "unread") == Secret(aws).value()


def test_a_database_gets_the_new_password(aws, project, store):
    settings = {"engine": "postgres", "instance_class": "db.t4g.micro", "allocated_storage": 20, "username": "shop"}
    settings |= {
        "manage_master_user_password": False,
        "password_wo": ref(f"it.{store.field}"),
        "password_wo_version": 1,
    }
    database = {"db": {"type": "aws.db_instance", "key": {"name": "shop"}, "properties": settings}}
    project.apply(at(store) | database)
    project.apply(at(store, 2) | database)
    sent = [call.params["MasterUserPassword"] for call in aws.calls if call.operation == "ModifyDBInstance"]
    assert sent == [store.value()]


def test_replacing_it_makes_a_new_value(aws, project, store):
    project.apply(with_users(store, 2))
    first = store.value()
    assert project.reconcile("--replace", "it", status=1).codes() == ["holds_data"]
    project.commit(with_users(store, 2), "deletion: force")
    project.reconcile("--replace", "it")
    assert store.value() != first and held(aws) == {store.value()}
    assert_settled(aws, project)


def two_projects(store, way, version):
    vault = estate.config("vault", at(store, version), outputs={"password": ref(f"it.{store.field}")}, **PROVIDERS)
    if way == "output":
        return vault, estate.config("app", users(expression("projects.vault.password")), **PROVIDERS)
    source = {"type": at(store)["it"]["type"], "key": {"name": "shop"}, "lookup": True}
    return vault, estate.config("app", users(ref(f"it.{store.field}")) | {"it": source}, **PROVIDERS)


@pytest.mark.parametrize(("way", "options"), [("output", []), ("lookup", ["--changed"])])
def test_the_value_reaches_another_project(aws, project, store, way, options):
    estate.ship(project, *two_projects(store, way, 1))
    first = store.value()
    estate.commit(project, *two_projects(store, way, 2))
    assert estate.stages(project) == [("vault/default", 0), ("app/default", 1)]
    too_early = project.reconcile(*options, folder="app", status=None)
    assert too_early.codes() == (["not_produced"] if way == "output" else [])
    project.reconcile(*options, folder="vault")
    done = project.reconcile(*options, folder="app")
    assert {each["reason"] for each in done.document["changes"]} == {"config"}
    assert first != store.value() and held(aws) == {store.value()} and store.value() not in done.stdout + done.stderr
    aws.clear()
    assert project.reconcile(folder="app").changes == [] and aws.writes == []


def test_changed_reads_a_copy_of_a_value_that_is_looked_up(aws, project):
    for version in (1, 2):
        vault, app = two_projects(Secret(aws), "lookup", version)
        del app["resources"]["unread"]
        estate.commit(project, vault, app)
        for folder in ("vault", "app"):
            project.reconcile("--changed", folder=folder)
    assert parameter_value(aws, "copy") == Secret(aws).value()


@pytest.mark.parametrize(("way", "user"), [("output", "copy"), ("lookup", "unread")])
def test_the_value_reaches_a_third_project_through_a_write_only_copy(aws, project, way, user):
    def projects(version):
        url = named("secretsmanager_secret", "url", secret_string_wo="pg://${{ projects.vault.password }}")
        url["properties"]["secret_string_wo_version"] = 1
        between = estate.config("between", {"url": url}, outputs={"url": ref("url.secret_string")}, **PROVIDERS)
        value = expression("projects.between.url") if way == "output" else ref("url.secret_string")
        last = {user: users(value)[user]} | ({} if way == "output" else {"url": lookup(url["type"][4:], name="url")})
        return two_projects(Secret(aws), "output", version)[0], between, estate.config("app", last, **PROVIDERS)

    estate.ship(project, *projects(1))
    estate.commit(project, *projects(2))
    assert f"update {user}" in project.run("diff", "--all", "HEAD~1..HEAD").stdout
    assert "drift:" not in project.run("reconcile", "--all", "--yes", "--changed").stdout
    assert parameter_value(aws, user) == f"pg://{Secret(aws).value()}"


def test_a_replaced_kms_key_is_a_new_one_even_after_a_failure(aws, project):
    alias = named("kms_alias", "alias/shop", target_key_id=ref("key.id"))
    project.apply({"key": tagged("kms_key", "shop"), "alias": alias}, "deletion: force")
    kms = aws.client("kms")
    old = kms.describe_key(KeyId="alias/shop")["KeyMetadata"]["KeyId"]
    aws.fail("CreateKey", times=1)
    assert "half_replaced" in project.reconcile("--replace", "key", status=1).codes()
    project.reconcile()
    assert kms.describe_key(KeyId="alias/shop")["KeyMetadata"]["KeyId"] != old
    assert kms.describe_key(KeyId=old)["KeyMetadata"]["KeyState"] == "PendingDeletion"
    assert_settled(aws, project)
