"""Id templates, as far as they need no Terraform."""

import pytest

from gitstate.sdk import UNKNOWN
from gitstate.terraform.created import form_of
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild import templates
from gitstate_aws.terraform.table import TYPES
from gitstate_aws.terraform.templates import TEMPLATES

PROVIDER = {"account_id": "123456789012", "region": "us-east-1"}
SECRET = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf"
SETTING = "/ssm/parameter-store/high-throughput-enabled"


def validated(project, entry, status):
    config = f"version: 1\nproject: shop\nterraform:\n  keys:\n    cloud_thing: {entry}\n"
    project.commit_files({"gitstate.yaml": config, "main.tf": 'resource "cloud_thing" "it" {}\n'})
    return project.run("validate", status=status)


@pytest.mark.parametrize(
    "entry", ['"{name}"', '"{provider.region}"', "{id: only}", '{id: "{a}", parent: a, blank: {b: 0}, global: true}']
)
def test_the_forms_of_an_entry(project, entry):
    assert "error" not in validated(project, entry, 0).stderr


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("name", "names no attribute"),
        ("{name}", "needs `id`"),
        ("{parent: a}", "id"),
        ('{id: "{a}", holds_data: maybe}', "holds_data"),
        ('{id: "{a}", parnet: a}', "parnet"),
        ('{id: "{a}", blank: {}}', "blank"),
    ],
)
def test_a_malformed_entry_is_refused_at_its_line(project, entry, said):
    printed = validated(project, entry, 1).stderr
    assert said in printed and "gitstate.yaml:5" in printed


@pytest.mark.parametrize(
    ("id", "form"),
    [
        ("shop:shop-db", "{cluster}:{name}"),
        ("a1b2/a", "a1b2/{stage}"),
        ("name/shop", "{kind}/{cluster}"),
        ("x9f3", "x9f3"),
    ],
)
def test_a_real_id_is_shown_with_its_attributes(id, form):
    assert (
        form_of(id, {"cluster": "shop", "name": "shop-db", "stage": "a", "kind": "name", "on": True, "no": ""}) == form
    )


@pytest.mark.parametrize(
    ("read", "declared", "absent"),
    [
        ("BucketOwner", "Requester", True),
        ("BucketOwner", UNKNOWN, True),
        ("BucketOwner", "BucketOwner", False),
        ("Requester", "BucketOwner", False),
    ],
)
def test_a_blank_object_is_created_unless_the_code_asks_for_just_that(read, declared, absent):
    instance = Instance("a.b", "", "a", "b", None, "", "", 0, after={"payer": declared})
    template = TEMPLATES["aws_s3_bucket_request_payment_configuration"]
    assert templates.is_absent(template, {"payer": read}, instance, {"payer"}) is absent


@pytest.mark.parametrize(
    ("type", "one", "other"),
    [
        ("aws_secretsmanager_secret_rotation", {"secret_id": "db"}, {"secret_id": SECRET}),
        ("aws_ssm_service_setting", {"setting_id": SETTING}, {"setting_id": f"arn:aws:ssm:::servicesetting{SETTING}"}),
        ("aws_iam_group_membership", {"group": "Staff"}, {"group": "staff"}),
        ("aws_glue_catalog_table", {"database_name": "a", "name": "b"}, {"catalog_id": "123456789012"}),
        ("aws_account_alternate_contact", {"alternate_contact_type": "BILLING"}, {"account_id": "123456789012"}),
        ("aws_s3_bucket_object_lock_configuration", {"bucket": "a"}, {"expected_bucket_owner": "123456789012"}),
    ],
)
def test_another_spelling_is_no_other_object(type, one, other):
    """Or the old one would be deleted, with the new declaration still in place."""
    first, second = (templates.id_of(TEMPLATES[type], each | {"provider": PROVIDER}) for each in (one, one | other))
    assert first == second


def test_each_template_gives_an_id_from_its_required_attributes_alone():
    for template in TEMPLATES.values():
        values = dict.fromkeys(templates.required_by(template), "x")
        id = templates.id_of(template, values | {"provider": PROVIDER})
        assert "{" not in templates.seed_of(template, id, values, PROVIDER)["id"]


def test_no_type_has_both_a_template_and_a_look_up():
    assert TEMPLATES.keys() & TYPES.keys() == set()
