"""`tf adopt`, for objects on servers."""

import pytest

from tests.terraform.estate import apply
from tests.terraform.servers import test_kubernetes as kubernetes
from tests.terraform.servers import test_postgres as postgres
from tests.terraform.test_adopt import FILES, adopt

pytestmark = pytest.mark.long


def adopted(project, tofu):
    project.commit_files({".gitignore": FILES[".gitignore"]})
    tofu.run(project.path, "init")
    tofu.run(project.path, "apply", "-auto-approve")
    assert adopt(project).changes == []
    project.commit_files({})


def test_roles_and_databases(project, postgres_server, tofu):
    postgres_server.reset()
    postgres.commit(project, postgres_server, postgres.ROLE, postgres.DATABASE, *postgres.THE_REST)
    adopted(project, tofu)
    assert postgres_server.databases() == {"shop": postgres.MARK}
    postgres.commit(project, postgres_server)
    assert "delete postgresql_grant_role.old" in apply(project, "--allow-mass-delete").changes
    assert (postgres_server.roles(), postgres_server.databases()) == ({}, {})


def test_objects_and_releases(project, control_plane, tofu):
    own = kubernetes.namespace("adopted")
    secret = kubernetes.inside("secret_v1", "login", 'data = { password = "a secret word" }')
    kubernetes.commit(project, control_plane, own, secret, kubernetes.release())
    adopted(project, tofu)
    kubernetes.commit(project, control_plane, own)
    assert sorted(apply(project).changes) == ["delete helm_release.shop", "delete kubernetes_secret_v1.login"]
