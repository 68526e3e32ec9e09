"""A value that can't be read back follows its source."""

from dataclasses import replace

import pytest

from gitstate.sdk import Field
from tests.support.memory.provider import TEXT, Box, Parameter
from tests.support.memory.resources import box, lookup, parameter, queue
from tests.support.resources import expression, ref

OLD, NEW = expression("secrets.OLD"), expression("secrets.NEW")
GENERATED = {"type": "memory.parameter", "key": {"name": "source"}, "properties": {"secure": True, "generate": True}}


@pytest.fixture(autouse=True)
def passwords(monkeypatch):
    """Boxes get a password, which no read shows."""
    fields = {
        "password": Field(TEXT, "Write-only.", sensitive=True, sent_with="version"),
        "version": Field({"type": "integer", "default": 1}, "Sends it again.", default=None),
    }
    whole = Box._live

    def live(self, thing):
        read = whole(self, thing)
        return replace(read, properties={name: v for name, v in read.properties.items() if name != "password"})

    monkeypatch.setattr(Box, "properties", Box.properties | fields)
    monkeypatch.setattr(Box, "_live", live)
    monkeypatch.setenv("GITSTATE_SECRET_OLD", "old-password")
    monkeypatch.setenv("GITSTATE_SECRET_NEW", "new-password")


@pytest.fixture
def rotate(monkeypatch):
    return lambda: monkeypatch.setenv("GITSTATE_SECRET_OLD", "rotated-password")


def user(password=OLD, name="user", version=1):
    return box(name, password=password, version=version)


def assert_settled(project, cloud):
    cloud.clear()
    assert project.reconcile("--detailed-exitcode").changes == []
    assert project.run("drift", "--detailed-exitcode", "--format", "json").changes == []
    assert cloud.writes == []


def test_a_new_secret_alone_waits_for_a_new_version(project, cloud, rotate):
    project.apply({"user": user()})
    rotate()
    assert_settled(project, cloud)
    assert project.apply({"user": user(version=2)}).changes == ["update user"]
    assert cloud.value("user", "password") == "rotated-password"


@pytest.mark.parametrize("options", [(), ("--changed",)])
def test_it_is_sent_when_the_commit_points_it_elsewhere(project, cloud, options):
    project.apply({"user": user()})
    project.commit({"user": user(NEW)})
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json").changes == ["update user"]
    project.commit({"user": user(NEW), "jobs": queue()})
    result = project.reconcile(*options)
    assert result.change("update", "user")["diff"] == {"password": {"before": None, "after": None, "sensitive": True}}
    assert cloud.value("user", "password") == "new-password"
    assert "new-password" not in result.stdout + result.stderr
    assert_settled(project, cloud)


def test_a_lookup_with_another_key_is_another_source(project, cloud):
    for name in "ab":
        cloud.plant("memory.parameter", {"name": name}, {"secure": True, "value": f"password-{name}"})
    for name in "ab":
        project.apply({"source": lookup("parameter", name=name), "user": user(ref("source", "value"))})
        assert cloud.value("user", "password") == f"password-{name}"
    assert_settled(project, cloud)


def test_without_a_record_it_is_sent_and_is_no_change(project, cloud):
    project.apply({"user": user()}, "lock: none")
    project.commit({"user": user(NEW)}, "lock: none")
    assert project.apply({"user": user(NEW), "jobs": queue()}, "lock: none").changes == ["create jobs"]
    assert cloud.value("user", "password") == "new-password"


def test_a_rollback_points_it_back(project, cloud):
    project.apply({"user": user()})
    project.commit({"user": user(NEW), "jobs": queue(depends_on="user")})
    cloud.fail("create", "orders")
    project.reconcile("--rollback", status=1)
    assert cloud.writes[-2:] == ["update user"] * 2
    assert cloud.value("user", "password") == "old-password"


def test_it_is_sent_when_the_run_makes_its_source_again(project, cloud):
    project.apply({"source": GENERATED, "user": user(ref("source", "value"))})
    cloud.remove("source")
    assert project.reconcile().changes == ["create source", "update user"]
    assert cloud.value("user", "password") == cloud.value("source", "value")
    assert_settled(project, cloud)


def test_what_reads_a_write_only_value_back_gets_the_new_one(project, cloud, monkeypatch):
    fields = {"value_wo": Field(TEXT, "Write-only.", sent_with="note")}
    monkeypatch.setattr(Parameter, "properties", Parameter.properties | fields)
    monkeypatch.setattr(
        Parameter, "update", lambda self, live, _, new: cloud.update(live.id, {**new, "value": new["value_wo"]})
    )
    for version, password in enumerate([OLD, NEW]):
        source = GENERATED | {"properties": {"secure": True, "value_wo": password, "note": f"v{version}"}}
        project.apply({"source": source, "user": user(ref("source", "value"))})
    assert cloud.value("user", "password") == "new-password"


@pytest.mark.parametrize("other", [parameter("other", OLD), user(name="other", version=2)])
@pytest.mark.parametrize("options", [(), ("--changed",)])
def test_it_is_sent_when_another_object_gets_the_same_secret(project, cloud, rotate, other, options):
    both = user(f"{OLD}/{NEW}", "both")
    project.apply({"user": user(), "both": both, "far": user(NEW, "far"), "apart": user("own-password", "apart")})
    rotate()
    project.commit(
        {"user": user(), "both": both, "far": user(NEW, "far"), "apart": user("own-password", "apart"), "other": other}
    )
    assert sorted(project.reconcile(*options).changes) == ["create other", "update both", "update far", "update user"]
    assert cloud.value("user", "password") == "rotated-password"
    assert_settled(project, cloud)


@pytest.mark.parametrize("options", [(), ("--changed",)])
def test_with_no_version_every_applying_run_sends_it(project, cloud, rotate, options):
    project.apply({"plain": box("plain", password=OLD), "user": user(), "apart": user(NEW, "apart")})
    rotate()
    cloud.clear()
    project.run("drift", "--detailed-exitcode")
    project.plan("--detailed-exitcode")
    assert cloud.writes == []
    assert project.reconcile("--detailed-exitcode", *options).changes == []
    assert sorted(cloud.writes) == ["update plain", "update user"]
    assert {cloud.value(name, "password") for name in ("plain", "user")} == {"rotated-password"}

    cloud.fail("update", "plain")
    assert project.reconcile(status=1).codes() == ["change_failed"]


def test_a_saved_plan_sends_it_too(project, cloud, rotate, tmp_path):
    project.apply({"plain": box("plain", password=OLD), "user": user("first-password")})
    project.commit({"plain": box("plain", password=OLD), "user": user(NEW)})
    project.run("plan", "HEAD~1..HEAD", "--out", tmp_path / "saved.plan")
    rotate()
    project.run("apply", tmp_path / "saved.plan", "--yes")
    assert [cloud.value(name, "password") for name in ("plain", "user")] == ["rotated-password", "new-password"]


def test_one_that_is_ignored_or_excluded_is_not_sent(project, cloud, rotate):
    project.apply({"a": box("a", password=OLD) | {"ignore": ["password"]}, "b": box("b", password=OLD)})
    rotate()
    project.reconcile("--exclude", "b")
    assert {cloud.value(name, "password") for name in "ab"} == {"old-password"}


@pytest.mark.parametrize("top", ["", "lock: none"])
@pytest.mark.parametrize("options", [(), ("--changed",)])
def test_a_run_that_fails_between_two_users_is_finished_by_the_next(project, cloud, rotate, top, options):
    project.apply({"other": parameter("other", OLD), "user": user()}, top)
    rotate()
    cloud.fail("update", "user")
    project.reconcile(status=1)
    assert cloud.value("other", "value") == "rotated-password"
    cloud.heal()
    project.reconcile(*options)
    assert cloud.value("user", "password") == "rotated-password"


def test_an_object_that_can_take_no_value_for_now_gets_it_later(project, cloud, monkeypatch, rotate):
    def stopped(self, thing):
        read = running(self, thing)
        return replace(read, withheld=frozenset(["password"] if thing.key["name"] == "user" else []))

    running = Box._live
    project.apply({"user": user(), "other": user(name="other")})
    monkeypatch.setattr(Box, "_live", stopped)
    rotate()
    cloud.clear()
    assert project.apply({"user": user(), "other": user(name="other", version=2)}, status=1).codes() == ["cannot_send"]
    assert cloud.writes == []

    project.reconcile("--exclude", "user")
    assert project.reconcile().codes("warning") == ["cannot_send"]
    assert cloud.value("user", "password") == "old-password"
    monkeypatch.setattr(Box, "_live", running)
    project.reconcile()
    assert cloud.value("user", "password") == "rotated-password"
    assert_settled(project, cloud)
