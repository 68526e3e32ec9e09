"""Which `backend` block and which `terraform_remote_state` mean one state. The forms are those of OpenTofu's source."""

import pytest

from gitstate.config.terraform.states import ANY, Backend

BLOB = {"storage_account_name": "a", "container_name": "c"}


def state(kind, workspace="default", **arguments):
    return Backend(kind, arguments, "").state(workspace)


@pytest.mark.parametrize(
    "kept, read",
    [
        (state("s3", "p", bucket="b", key="k", workspace_key_prefix="envs/"), state("s3", bucket="b", key="envs/p/k")),
        (state("s3", "p", bucket="b", key="k", workspace_key_prefix=""), state("s3", bucket="b", key="p/k")),
        (state("gcs", bucket="b", prefix="/a/b/"), state("gcs", bucket="b", prefix="a/b")),
        (state("oss", "p", bucket="b", key="k"), state("oss", bucket="b", prefix="env:/p", key="k")),
        (state("cos", bucket="b", prefix="a/", key="k"), state("cos", bucket="b", key="a/k")),
        (state("azurerm", "p", key="k", **BLOB), state("azurerm", key="kenv:p", **BLOB)),
        (state("consul", "p", path="a"), state("consul", path="a-env:p")),
        (state("remote", "net-p", organization="o", prefix="net-"), state("cloud", organization="o", name="net-p")),
        (state("pg", conn_str="postgres://db/states"), state("pg", conn_str="postgresql://u:p@db:5432/states?a=b")),
        (state("pg", conn_str="host=db dbname='states' user=u"), state("pg", conn_str=f"postgres://u:{ANY}@db/states")),
        (state("local", path="a"), state("_local", path="./a")),
    ],
)
def test_one_state_under_two_spellings(kept, read):
    assert kept.is_surely(read)


def test_what_is_left_open_may_be_any_and_what_differs_is_another():
    partial = Backend("s3", {"bucket": "b", "key": "k"}, "").possible()
    found = [
        key for key in ("k", "p/k", "envs/p/k", "other") if any(map(state("s3", bucket="b", key=key).may_be, partial))
    ]
    assert found == ["k", "p/k", "envs/p/k"]
    assert state("pg").may_be(state("pg", conn_str="postgres://db/states"))
    assert not state("pg", table_name="a").may_be(state("pg", table_name="b"))
