"""What the sweep can't show of SES."""

import pytest

from gitstate.sdk import Query, Runtime
from gitstate_aws import AwsProvider
from gitstate_aws.resources.mail.sesv2_email_identity import EmailIdentity
from gitstate_aws.terraform.mail import TYPES
from tests.providers.aws.scenario import DISPOSABLE, assert_settled, named, ref
from tests.providers.aws.test_sign_in import refusals
from tests.support.aws.conduct import STAND_INS

pytestmark = pytest.mark.slow

INBOUND = {"inbound": named("ses_receipt_rule_set", "shop")}
ACTIVE = {"active": {"type": "aws.ses_active_receipt_rule_set", "properties": {"rule_set_name": ref("inbound.name")}}}


def receipt_rule(name, **properties):
    key = {"rule_set_name": ref("inbound.name"), "name": name}
    return {name: {"type": "aws.ses_receipt_rule", "key": key, "properties": properties}}


def test_dkim_tokens_name_records_in_the_same_run(ministack, project):
    def record(token):
        key = {"zone_id": ref("zone.id"), "name": f"{token}._domainkey.shop.example", "type": "CNAME"}
        return {
            "type": "aws.route53_record",
            "key": key,
            "properties": {"records": [f"{token}.{ref('sender.dkim_zone')}"]},
        }

    dkim = {f"dkim_{n}": record(ref(f"sender.dkim_token_{n}")) for n in (1, 2, 3)}
    zone, sender = {"zone": named("route53_zone", "shop.example")}, named("sesv2_email_identity", "shop.example")
    project.apply(zone | {"sender": sender} | dkim)
    tokens = ministack.client("sesv2").get_email_identity(EmailIdentity="shop.example")["DkimAttributes"]["Tokens"]
    route53 = ministack.client("route53")

    def names():
        records = route53.list_resource_record_sets(HostedZoneId=route53.list_hosted_zones()["HostedZones"][0]["Id"])
        return {each["Name"] for each in records["ResourceRecordSets"] if each["Type"] == "CNAME"}

    assert len(names()) == 3
    assert names() == {f"{each}._domainkey.shop.example." for each in tokens}
    assert project.reconcile().changes == []
    assert "its verification" in refusals(project, zone)
    project.apply(zone | {"sender": sender | DISPOSABLE} | dkim)
    project.apply(zone)
    assert names() == set()


def test_an_identitys_settings_each_have_their_call(aws, project, monkeypatch):
    for part in ("ConfigurationSet", "DkimSigning", "MailFrom", "Feedback"):
        monkeypatch.setitem(STAND_INS, f"ses:PutEmailIdentity{part}Attributes", [lambda params, view: {}])
    aws.client("sesv2").create_email_identity(EmailIdentity="shop.example", ConfigurationSetName="old")
    settings = {
        "configuration_set_name": "new",
        "dkim_signing_attributes": {"next_signing_key_length": "RSA_2048_BIT"},
        "mail_from_domain": "mail.shop.example",
        "email_forwarding_enabled": True,
    }
    project.apply({"it": named("sesv2_email_identity", "shop.example", **settings) | {"adopt": True}})
    it = {"EmailIdentity": "shop.example"}
    assert [call.params for call in aws.calls if call.operation.startswith("Put")] == [
        it | {"ConfigurationSetName": "new"},
        it | {"SigningAttributesOrigin": "AWS_SES", "SigningAttributes": {"NextSigningKeyLength": "RSA_2048_BIT"}},
        it | {"MailFromDomain": "mail.shop.example", "BehaviorOnMxFailure": "USE_DEFAULT_VALUE"},
        it | {"EmailForwardingEnabled": True},
    ]


def test_anothers_active_set_is_neither_replaced_nor_switched_off(aws, project):
    ses = aws.client("ses")
    ses.create_receipt_rule_set(RuleSetName="theirs")
    ses.set_active_receipt_rule_set(RuleSetName="theirs")
    project.apply(INBOUND | ACTIVE, status=1)
    assert ses.describe_active_receipt_rule_set()["Metadata"]["Name"] == "theirs"
    ses.set_active_receipt_rule_set()
    project.reconcile()
    ses.set_active_receipt_rule_set(RuleSetName="theirs")
    assert project.apply(INBOUND).changes == []
    ses.set_active_receipt_rule_set()
    other = {"other": named("ses_receipt_rule_set", "other")}
    project.apply(INBOUND | ACTIVE | other)
    assert project.apply(other).changes == ["delete active", "delete inbound"]


def test_rules_and_actions_are_put_in_order(aws, project):
    ses, arn = aws.client("ses"), "arn:aws:{}:us-east-1:123456789012:{}".format
    topic = aws.client("sns").create_topic(Name="mail")["TopicArn"]
    aws.client("s3").create_bucket(Bucket="mail")
    actions = {
        "s3_action": [{"position": 2, "bucket_name": "mail", "object_key_prefix": "in/"}],
        "sns_action": [{"position": 1, "topic_arn": topic}],
        "workmail_action": [{"position": 3, "organization_arn": arn("workmail", "organization/m-1")}],
    }
    project.apply(INBOUND | receipt_rule("a", after="b", **actions) | receipt_rule("b"))
    second, first = reversed(ses.describe_receipt_rule_set(RuleSetName="shop")["Rules"])
    assert (first["Name"], [kind for each in second["Actions"] for kind in each]) == (
        "b",
        ["SNSAction", "S3Action", "WorkmailAction"],
    )
    second["Actions"].insert(0, {"StopAction": {"Scope": "RuleSet"}})
    ses.update_receipt_rule(RuleSetName="shop", Rule=second)
    project.apply(INBOUND | receipt_rule("a", **actions) | receipt_rule("b", after="a"))
    first, _ = ses.describe_receipt_rule_set(RuleSetName="shop")["Rules"]
    assert [kind for each in first["Actions"] for kind in each] == [
        "SNSAction",
        "S3Action",
        "WorkmailAction",
        "StopAction",
    ]
    assert_settled(aws, project)
    ses.create_receipt_rule(RuleSetName="shop", Rule={"Name": "theirs"})
    assert "holds the rule theirs." in refusals(project, {})


def test_each_other_kind_of_action_is_sent(aws, project, monkeypatch):
    monkeypatch.setitem(STAND_INS, "ses:UpdateReceiptRule", [lambda params, view: {}])
    project.apply(INBOUND | receipt_rule("a"))
    function, role = "arn:aws:lambda:us-east-1:123456789012:function:f", "arn:aws:iam::123456789012:role/connect"
    actions = {
        "lambda_action": [{"position": 1, "function_arn": function}],
        "connect_action": [{"position": 2, "instance_arn": "arn:instance", "iam_role_arn": role}],
        "bounce_action": [{"position": 3, "message": "No.", "sender": "no@shop.example", "smtp_reply_code": "550"}],
    }
    project.apply(INBOUND | receipt_rule("a", **actions))
    (sent,) = (call.params["Rule"] for call in aws.calls if call.operation == "UpdateReceiptRule")
    assert sent["Actions"] == [
        {"LambdaAction": {"FunctionArn": function, "InvocationType": "Event"}},
        {"ConnectAction": {"InstanceARN": "arn:instance", "IAMRoleARN": role}},
        {"BounceAction": {"Message": "No.", "Sender": "no@shop.example", "SmtpReplyCode": "550"}},
    ]


def test_terraforms_older_types_find_the_same_identity(ministack):
    ministack.client("sesv2").create_email_identity(EmailIdentity="shop.example")
    found = EmailIdentity(AwsProvider.connect({"region": "us-east-1"}, Runtime(1))).find(
        [Query({"name": "shop.example"})]
    )
    ((live,),), attributes = found, {"domain": "shop.example"}
    ids = {name: each.seed(attributes, live)["id"] for name, each in TYPES.items() if each.exists(attributes, live)}
    assert ids == {"aws_ses_domain_identity": "shop.example", "aws_ses_domain_dkim": "shop.example"}
