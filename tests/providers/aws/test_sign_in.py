"""What the sweep can't show of Cognito."""

import pytest

from tests.providers.aws.scenario import DISPOSABLE, assert_settled, named, ref, tagged
from tests.providers.aws.test_balancing import NOT_FOUND, ZONES, balancer, listener, rule
from tests.support.aws.conduct import EDITS

pytestmark = pytest.mark.slow

TIER = {"name": "tier", "attribute_data_type": "String", "mutable": True}


def pool(**properties):
    return {"users": named("cognito_user_pool", "shop", **properties)}


def within(kind, name, **properties):
    key = {"user_pool_id": ref("users.id"), "name": name}
    return {"type": f"aws.cognito_user_{kind}", "key": key, "properties": properties}


def pool_id(aws):
    (found,) = aws.client("cognito-idp").list_user_pools(MaxResults=60)["UserPools"]
    return found["Id"]


def refusals(project, resources):
    return " ".join(each["message"] for each in project.apply(resources, status=1).document["diagnostics"])


def test_users_members_and_others_clients_are_data(aws, project):
    project.apply(pool() | {"staff": within("group", "staff")})
    cognito, it = aws.client("cognito-idp"), {"UserPoolId": pool_id(aws)}
    cognito.admin_create_user(Username="ada", MessageAction="SUPPRESS", **it)
    cognito.admin_add_user_to_group(Username="ada", GroupName="staff", **it)
    theirs = cognito.create_user_pool_client(ClientName="theirs", **it)["UserPoolClient"]["ClientId"]
    said = refusals(project, {})
    assert [words for words in ("holds users", "holds members", f"the client {theirs}") if words not in said] == []
    assert "the group" not in said


def test_an_attribute_that_cannot_change_is_refused_even_by_force(aws, project):
    project.apply(pool(schema=[TIER]))
    aws.clear()
    for schema in ([], [TIER | {"mutable": False}]):
        resources = {"users": pool(schema=schema)["users"] | DISPOSABLE}
        assert "can't change or remove the attribute `tier`" in refusals(project, resources)
    assert aws.writes == []


def test_protection_refuses_a_delete(aws, project):
    project.apply(pool(deletion_protection="ACTIVE"))
    assert "AWS protects it" in refusals(project, {})
    project.apply(pool(deletion_protection="INACTIVE"))
    assert project.apply({}).changes == ["delete users"]


def test_email_becomes_a_factor_once_the_pool_can_send_it(aws, project):
    mfa = {"mfa_configuration": "ON", "software_token_mfa_configuration": {"enabled": True}}
    project.apply(pool(user_pool_tier="LITE", **mfa))
    aws.clear()
    more = {
        "email_mfa_configuration": {"subject": "Code"},
        "web_authn_configuration": {"relying_party_id": "a.example"},
    }
    project.apply(pool(user_pool_tier="ESSENTIALS", **mfa, **more))
    settings, factors = (call for call in aws.calls if call.write)
    assert (settings.params["MfaConfiguration"], settings.params["UserPoolTags"]["gitstate:owner"]) == (
        "ON",
        "shop/default",
    )
    assert factors.params == {
        "UserPoolId": pool_id(aws),
        "MfaConfiguration": "ON",
        "SoftwareTokenMfaConfiguration": {"Enabled": True},
        "EmailMfaConfiguration": {"Subject": "Code"},
        "WebAuthnConfiguration": {"RelyingPartyId": "a.example"},
    }


def test_a_secret_is_passed_on_unseen_and_is_data(aws, project, monkeypatch):
    client = pool() | {"web": within("pool_client", "web", generate_secret=True)}
    copy = {"copy": named("secretsmanager_secret", "web", secret_string=ref("web.client_secret")) | DISPOSABLE}
    made = project.apply(client | copy)
    cognito, it = aws.client("cognito-idp"), {"UserPoolId": pool_id(aws)}
    (listed,) = cognito.list_user_pool_clients(**it)["UserPoolClients"]
    secret = cognito.describe_user_pool_client(ClientId=listed["ClientId"], **it)["UserPoolClient"]["ClientSecret"]
    assert aws.client("secretsmanager").get_secret_value(SecretId="web")["SecretString"] == secret
    found = project.run("discover", "--type", "aws.cognito_user_pool_client", "--all-values")
    refused = project.apply(pool(), status=1)
    assert "holds a secret" in refused.stdout
    assert not [each for each in (made, found, refused) if secret in each.stdout + each.stderr]

    def rotated(params, reply, view):
        del reply["UserPoolClient"]["ClientSecret"]

    monkeypatch.setitem(EDITS, "cognito-idp:DescribeUserPoolClient", [rotated])
    assert project.apply(client | {"copy": named("secretsmanager_secret", "web")}).changes == []


def test_a_client_is_data_only_with_a_secret_though_it_shows_none(aws, project):
    project.apply(pool() | {"web": within("pool_client", "web")})
    aws.memory["client secrets"] = [{"ClientSecretId": "second"}]
    assert "holds a secret" in refusals(project, pool())
    aws.memory.clear()
    assert project.reconcile().changes == ["delete web"]


def test_a_balancer_has_users_sign_in(aws, project):
    settings = {
        "user_pool_arn": ref("users.arn"),
        "user_pool_client_id": ref("web.id"),
        "user_pool_domain": ref("pages.name"),
        "authentication_request_extra_params": {"login_hint": "ada"},
    }

    def stack(gate):
        https, admin = listener(443, [gate, *NOT_FOUND]), rule("admin", 1, "https")
        https["properties"] |= {"protocol": "HTTPS", "certificate_arn": ref("certificate.arn")}
        admin["properties"]["action"] = [gate, *NOT_FOUND]
        cognito = {"web": within("pool_client", "web", generate_secret=True), "pages": within("pool_domain", "shop")}
        certificate = tagged("acm_certificate", "shop", domain_name="shop.example")
        return (
            ZONES | pool() | cognito | {"front": balancer(), "certificate": certificate, "https": https, "admin": admin}
        )

    project.apply(stack({"type": "authenticate-cognito", "authenticate_cognito": settings}))
    elb = aws.client("elbv2")
    (front,) = elb.describe_load_balancers()["LoadBalancers"]
    (https,) = elb.describe_listeners(LoadBalancerArn=front["LoadBalancerArn"])["Listeners"]
    seen = https["DefaultActions"][0]["AuthenticateCognitoConfig"]
    assert seen["UserPoolArn"].endswith(pool_id(aws))
    assert (seen["UserPoolDomain"], seen["AuthenticationRequestExtraParams"]) == ("shop", {"login_hint": "ada"})
    assert_settled(aws, project)
    assert project.apply(stack({"type": "authenticate-cognito"})).changes == []
