"""What the sweep can't show of event destinations, origins' headers, lookups of secrets and tokens' units."""

import pytest

from tests.providers.aws.scenario import assert_settled, named, ref
from tests.providers.aws.test_edge import distribution

pytestmark = pytest.mark.slow

STAYS = {"stays": named("sqs_queue", "stays")}


def test_a_strangers_event_destination_keeps_its_set(ministack, project):
    project.apply(STAYS | {"settings": named("sesv2_configuration_set", "shop")})
    ministack.client("sesv2").create_configuration_set_event_destination(
        ConfigurationSetName="shop",
        EventDestinationName="audit",
        EventDestination={"MatchingEventTypes": ["SEND"], "SnsDestination": {"TopicArn": "arn:aws:sns:::audit"}},
    )
    assert "the event destination audit" in project.apply(STAYS, status=1).stderr


def test_an_origins_header_that_may_be_a_secret_is_never_shown(aws, project):
    project.apply({"cdn": distribution("cdn")})
    (config,) = aws.memory["distributions"].values()
    headers = {"Quantity": 1, "Items": [{"HeaderName": "X-Verify", "HeaderValue": "hush-hush"}]}
    config["Origins"]["Items"][0]["CustomHeaders"] = headers
    assert_settled(aws, project)

    project.commit({"cdn": distribution("cdn", origin_custom_headers={"app": {"X-Verify": "open"}})})
    plan = project.run("plan")
    assert "origin_custom_headers" in plan.stdout and "hush" not in plan.stdout + plan.stderr
    project.commit({"cdn": distribution("cdn", origin_custom_headers={"other": {"X-Verify": "open"}})})
    assert "no `origin` has the `origin_id` other" in project.run("validate", status=1).stderr


def test_discover_writes_no_header_of_an_origin(aws, project):
    secret = distribution("cdn", origin_custom_headers={"app": {"X-Verify": "hush-hush"}})
    project.apply(STAYS | {"cdn": secret | {"deletion": "keep"}})
    project.apply(STAYS)
    found = project.run("discover", "--type", "aws.cloudfront_distribution")
    assert "app.shop.example" in found.stdout and "hush" not in found.stdout + found.stderr


def test_a_clusters_password_is_looked_up_by_its_arn(aws, project):
    cluster = named("rds_cluster", "shop", engine="aurora-postgresql", master_username="shop")
    password = {
        "type": "aws.secretsmanager_secret",
        "lookup": True,
        "key": {"id": ref("cluster.master_user_secret_arn")},
    }
    where = named("ssm_parameter", "/where", type="String", value=ref("password.name"))
    project.apply({"cluster": cluster, "password": password, "where": where})
    (made,) = aws.client("rds").describe_db_clusters()["DBClusters"]
    secret = aws.client("secretsmanager").describe_secret(SecretId=made["MasterUserSecret"]["SecretArn"])
    assert aws.client("ssm").get_parameter(Name="/where")["Parameter"]["Value"] == secret["Name"]
    assert_settled(aws, project)


def test_discover_takes_no_choice_of_a_schema_for_a_secret(aws, project):
    cognito = aws.client("cognito-idp")
    pool = cognito.create_user_pool(PoolName="shop")["UserPool"]["Id"]
    units = {"AccessTokenValidity": 60, "TokenValidityUnits": {"AccessToken": "minutes"}}
    cognito.create_user_pool_client(UserPoolId=pool, ClientName="web", **units)
    project.commit()
    assert "access_token: minutes" in project.run("discover", "--type", "aws.cognito_user_pool_client").stdout
