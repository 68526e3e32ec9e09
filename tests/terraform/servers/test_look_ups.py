"""What needs neither Terraform nor a server."""

import base64
import json
import re
import stat
from pathlib import Path

import pytest

from gitstate.sdk import BlockFiles, ProviderError
from gitstate_kubernetes.terraform import block as kubernetes
from gitstate_kubernetes.terraform import release
from gitstate_kubernetes.terraform.helm_values import differ
from gitstate_postgres.terraform import block as postgres


def sets(name, value, **more):
    return {"set": [{"name": name, "value": value, **more}]}


@pytest.mark.parametrize(
    ("attributes", "config"),
    [
        ({"values": ["a: {b: 1, c: 2}", "", "a: {c: yes}\r\n"]}, {"a": {"b": 1.0, "c": True}}),
        ({"values": ["a: [1, 2]"], **sets("a[1]", "x")}, {"a": [1, "x"]}),
        (sets(r"notes.example\.com/role", r"a\,b=c"), {"notes": {"example.com/role": "a,b=c"}}),
        (sets("a", "007,b=TRUE,c=1.5,d=,e=-3"), {"a": "007", "b": True, "c": "1.5", "d": "", "e": -3}),
        (sets("a", "12", type="string"), {"a": "12"}),
        (sets("a", "9007199254740993"), {"a": 9007199254740992}),
        (
            {"set_list": [{"name": "a", "value": ["x", "2"]}], "set_sensitive": sets("b", "s")["set"]},
            {"a": ["x", 2], "b": "s"},
        ),
    ],
)
def test_a_releases_values_are_put_together_as_helm_does(attributes, config):
    assert not differ(attributes, config)
    assert differ(attributes, dict.fromkeys(config, "other"))
    assert differ(attributes, {**config, "more": 1})
    assert not differ({**attributes, "reuse_values": True}, {**config, "more": 1})


def test_values_that_an_upgrade_would_not_change_do_not_differ():
    assert not differ({}, {"a": 1})
    assert differ({"reset_values": True}, {"a": 1})
    assert not differ({"values": ["a: [unclosed"]}, {"a": 1})


@pytest.mark.parametrize("mark", ["shop/prod", "shop_/pr-", "shop/prod+tainted", "a-" * 70 + "/b"])
def test_any_mark_fits_in_labels(mark):
    labels = release._labels("gitstate/owner", mark)
    assert all(re.fullmatch(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?", text) for text in labels.values())
    assert release._read("gitstate/owner", labels) == mark


@pytest.fixture
def block(tmp_path):
    for name in ("root", "private"):
        (tmp_path / name).mkdir()
    return lambda **values: BlockFiles.within(values, tmp_path / "root", tmp_path / "private")


def test_a_block_overrules_its_kubeconfig_and_keys_stay_private(block, tmp_path):
    config = {
        "current-context": "a",
        "contexts": [{"name": name, "context": {"cluster": name, "user": "u"}} for name in "ab"],
        "clusters": [{"name": name, "cluster": {"server": f"https://{name}.invalid"}} for name in "ab"],
        "users": [{"name": "u", "user": {"token": "old", "client-key-data": base64.b64encode(b"key").decode()}}],
    }
    (tmp_path / "root/config").write_text("\ufeff" + json.dumps(config))
    given = {"config_path": "config", "config_context": "b", "token": "new", "host": None}
    made = Path(kubernetes.settings(block(**given))["kubeconfig"])
    assert kubernetes.helm_settings(block(kubernetes=[given])) == {"kubeconfig": str(made)}
    written = json.loads(made.read_text())
    user = written["users"][0]["user"]
    assert (written["clusters"][0]["cluster"], user["token"]) == ({"server": "https://b.invalid"}, "new")
    assert Path(user["client-key"]).read_text() == "key"
    for path in (made, Path(user["client-key"])):
        assert (path.parent.name, stat.S_IMODE(path.stat().st_mode)) == ("private", 0o600)


@pytest.mark.parametrize(
    ("settings", "values", "why"),
    [
        (kubernetes.settings, {}, "names no cluster"),
        (kubernetes.settings, {"config_path": "none"}, "does not exist"),
        (kubernetes.check_helm, {"helm_driver": "sql"}, "the driver sql"),
        (postgres.check, {"aws_rds_iam_auth": True}, "aws_rds_iam_auth"),
        (postgres.settings, {"sslrootcert": "none.pem"}, "can't be read"),
    ],
)
def test_a_block_that_look_ups_cannot_follow_is_refused(block, settings, values, why):
    with pytest.raises(ProviderError, match=why):
        settings(block(**values))


def test_postgres_has_the_defaults_of_terraforms_provider(block):
    usual = {"host": "localhost", "port": 5432, "user": "postgres", "database": "postgres", "sslmode": "require"}
    assert postgres.settings(block(host=None)) == usual


def test_an_ephemeral_login_is_refused(project):
    code = 'variable "word" { ephemeral = true }\nprovider "postgresql" { password = var.word }\n'
    project.commit_files({"main.tf": code + 'resource "postgresql_role" "app" { name = "app" }\n'})
    assert project.run("tf", "assess", "--format", "json", status=1).codes() == ["connection"]
