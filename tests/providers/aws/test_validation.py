"""Config that AWS would refuse is refused first, with no call."""

import pytest

from tests.providers.aws.scenario import NETWORK, header, named, ref, tagged


def rules(*ingress):
    return named("security_group", "a", ingress=list(ingress))


def table(**properties):
    return named("dynamodb_table", "shop", **{"hash_key": "id", "attributes": {"id": "S"}} | properties)


def bucket(**properties):
    return named("s3_bucket", "shop", **properties)


WRONG = [
    (tagged("vpc", "a", cidr_block="10.0.0.0"), "an IPv4 range"),
    (tagged("vpc", "a", cidr_block="10.0.0.0/16", enable_dns_support=False, enable_dns_hostnames=True), "need `enable"),
    (NETWORK["network"] | {"key": {"tags": {}}}, "at least 1"),
    (NETWORK["network"] | {"key": {"tags": {"aws:name": "a"}}}, "reserved"),
    (named("sqs_queue", "a", tags={"gitstate:owner": "bank/prod"}), "reserved"),
    (named("sqs_queue", "a", tags={"Gitstate:owner": ref("network.id")}), "reserved"),
    (tagged("subnet", "a", vpc_id="v", cidr_block="10.0.0.0/24", assign_ipv6_address_on_creation=True), "needs `ipv6"),
    (rules({"protocol": "tcp", "cidr_blocks": ["0.0.0.0/0"]}), "needs `from_port`"),
    (rules({"protocol": "tcp", "from_port": 2, "to_port": 1, "self": True}), "below"),
    (rules({"protocol": "http", "self": True}), "`protocol` must be"),
    (rules({"protocol": "all"}), "needs one of"),
    (rules(*({"protocol": "all", "self": True, "description": text} for text in "ab")), "different descriptions"),
    (named("sqs_queue", "a", fifo_queue=True), "ends in .fifo"),
    (named("sns_topic", "a", content_based_deduplication=True), "ends in .fifo"),
    (named("sqs_queue", "a", kms_master_key_id="k", sqs_managed_sse_enabled=True), "leave it out"),
    (named("sqs_queue", "a", redrive_policy='{"maxReceiveCount": 1}'), "deadLetterTargetArn"),
    (bucket(policy="{"), "not valid JSON"),
    (bucket(policy="[]"), "expected a mapping"),
    (bucket(policy={"Statements": []}), "only `Version`"),
    (bucket(policy={"Statement": ["s3:*"]}), "`Statement` must be"),
    (bucket(policy={"Statement": {"Actions": "s3:*"}}), "a statement has only"),
    (bucket(policy={"Statement": {"Principal": "me"}}), "must be a mapping"),
    (bucket(policy={"Statement": {"Condition": {"Bool": True}}}), "must be a mapping"),
    (bucket(lifecycle_rule=[{"id": "a"}]), "needs one of"),
    (bucket(lifecycle_rule=[{"id": "a", "expiration": {"date": "2031-02-31"}}]), "date"),
    (bucket(website={"error_document": "404.html"}), "give either"),
    (table(range_key="at"), "`at` is in a key"),
    (table(attributes={"id": "S", "note": "S"}), "`note` is in no key"),
    (table(billing_mode="PROVISIONED"), "need `read_capacity`"),
    (table(billing_mode="PAY_PER_REQUEST", read_capacity=1), "need `billing_mode"),
    (table(stream_enabled=True), "go together"),
    (table(ttl={"enabled": True}), "`attribute_name`"),
    (table(local_secondary_index=[{"name": "local", "range_key": "id"}]), "needs a table with"),
    (named("ssm_parameter", "a", type="String"), "exactly one of"),
    (named("ssm_parameter", "a", type="String", value="a", key_id="k"), "only a `SecureString`"),
    (named("ssm_parameter", "a", type="String", value_wo="a"), "needs `value_wo_version`"),
    (named("secretsmanager_secret", "a", secret_string="a", generate={}), "at most one of"),
    (named("secretsmanager_secret", "a", generate=dict.fromkeys(("upper", "lower", "numeric"), False)), "turned off"),
]


@pytest.mark.parametrize(("resource", "words"), WRONG, ids=[words for _, words in WRONG])
def test_refused(project, resource, words):
    project.commit(NETWORK | {"it": resource})
    (problem,) = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    assert words in problem["message"]


def test_reserved_default_tags(project):
    project.commit(NETWORK, header=header("region: us-east-1, default_tags: {'gitstate:owner': bank/prod}"))
    assert "reserved" in project.run("validate", "--format", "json", status=1).stdout
