"""A mapping's key that only a run knows, as the conditions of a role's trust in a cluster's issuer have."""

import pytest

from tests.support.project import HEADER

OIDC = {"type": "aws.iam_openid_connect_provider", "key": {"url": "${{ resources.cluster.oidc_issuer }}"}}
CLUSTER = {"type": "aws.eks_cluster", "lookup": True, "key": {"name": "shop"}}
TOKEN = {"type": "aws.secretsmanager_secret", "key": {"name": "token"}, "properties": {"generate": {}}}


def trusting(condition):
    statement = {"Effect": "Allow", "Principal": "*", "Action": "sts:*", "Condition": {"StringEquals": condition}}
    properties = {"assume_role_policy": {"Statement": [statement]}}
    role = {"type": "aws.iam_role", "key": {"name": "pods"}, "properties": properties}
    return {"cluster": CLUSTER, "oidc": OIDC, "token": TOKEN, "role": role}


@pytest.mark.parametrize(
    "spell",
    [
        lambda who: {"${{ resources.oidc.issuer }}:sub": who},
        lambda who: f"${{{{ {{resources.oidc.issuer ~ ':sub': '{who}'}} }}}}",
    ],
)
def test_a_diff_shows_what_changes_under_it(project, spell):
    for who in ("reader", "writer"):
        project.commit(trusting(spell(who)), header=HEADER)
    shown = project.run("diff", "HEAD~1..HEAD").stdout
    assert ":sub" in shown and '"reader"' in shown and '"writer"' in shown


@pytest.mark.parametrize("source", ["secrets.TOKEN", "resources.token.secret_string"])
def test_a_secret_is_refused_there(project, source):
    project.commit(trusting({f"${{{{ {source} }}}}": "x"}))
    assert f"A mapping's key can't use `{source}`" in project.run("validate", status=1).stderr


@pytest.mark.parametrize("place", ["key", "properties", "for_each"])
def test_it_cannot_decide_what_is_declared(project, place):
    queue = {"type": "aws.sqs_queue", "key": {"name": "jobs"}, place: {"${{ resources.oidc.issuer }}": "x"}}
    project.commit({"cluster": CLUSTER, "oidc": OIDC, "jobs": queue})
    assert project.run("validate", "--format", "json", status=1).codes()
