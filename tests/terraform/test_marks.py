"""The marks that gitstate writes around Terraform's apply: a DNS record's, and who created an object."""

import pytest

from tests.providers.aws.test_edge import dns, item, put, zone_id
from tests.providers.aws.test_shared_zones import MARK
from tests.terraform.estate import OWNER, apply, commit, names, plan, resource, topic

ADOPTING = "adopt: true\ndeletion: force"
OURS = [f'"gitstate:owner={OWNER}"']


@pytest.fixture
def mail(aws):
    aws.client("route53").create_hosted_zone(Name="shop.example", CallerReference="theirs")

    def block(value="10 mail.shop.example", label="mail", name="shop.example"):
        lines = "ttl = 300", f'records = ["{value}"]'
        return resource("aws_route53_record", label, *lines, zone_id=zone_id(aws), name=name, type="MX")

    return block


def destroy(project, **options):
    return project.run("tf", "destroy", "--yes", "--format=json", **options)


def test_a_record_with_anothers_mark_is_left_alone_until_it_is_taken(project, warm, aws, mail):
    mark = item(MARK.split()[0], "TXT", '"gitstate:owner=other/prod"')
    put(aws, item("shop.example", "MX", "10 mail.shop.example"), mark)
    before = dns(aws)
    project.git("update-ref", "refs/gitstate/applied/shop/default", commit(project, mail()))
    commit(project, mail("20 mail.shop.example"))
    assert apply(project, status=1).codes() == ["conflict"]
    commit(project, "")
    assert (apply(project, status=None).changes, dns(aws)) == ([], before)

    commit(project, mail(), "adopt: other/prod")
    assert (apply(project).changes, dns(aws)[MARK]) == (["adopt aws_route53_record.mail"], OURS)
    assert (destroy(project).changes, list(dns(aws))) == (["release aws_route53_record.mail"], ["shop.example. MX"])


@pytest.mark.long
def test_a_mark_comes_and_goes_with_its_record_and_needs_no_refs(project, warm, aws, mail):
    commit(project, mail(), "lock: none")
    apply(project)
    assert dns(aws) == {"shop.example. MX": ["10 mail.shop.example"], MARK: OURS}
    commit(project, mail(name="new"), "lock: none")
    apply(project)
    assert sorted(name.partition(".")[2] for name in dns(aws)) == ["new.shop.example. TXT", "shop.example. MX"]
    destroy(project)
    assert dns(aws) == {}


@pytest.mark.long
def test_a_destroy_under_adopt_deletes_what_was_created_and_releases_the_rest(project, warm, aws, mail):
    aws.client("sns").create_topic(Name="found")
    network = resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")
    network += resource("aws_security_group", "web", "vpc_id = aws_vpc.main.id", name="web")
    commit(project, topic("found") + topic("made") + network + mail(), ADOPTING)
    apply(project)
    assert plan(project).changes == []
    assert [each for each in destroy(project).changes if not each.startswith("delete")] == [
        "release aws_sns_topic.found"
    ]
    assert (names(aws), names(aws, owner=None), dns(aws)) == ([], ["found", "shop.example"], {})


def test_after_an_unfinished_run_a_destroy_under_adopt_asks_about_what_has_no_creator(project, warm, aws):
    commit(project, topic("first") + topic("second"), ADOPTING)
    aws.client("sns").create_topic(Name="first", Tags=[{"Key": "gitstate:owner", "Value": OWNER}])
    aws.fail("TagResource")
    assert apply(project, status=1).codes() == ["provider"]
    assert destroy(project, status=1).codes() == ["may_be_adopted"]


def test_a_bucket_that_an_unfinished_run_never_tagged_goes_with_its_block(project, warm, aws):
    commit(project, resource("aws_s3_bucket", "files", bucket="shop-files"))
    aws.fail("CreateBucket", times=1)
    apply(project, status=1)
    aws.client("s3").create_bucket(Bucket="shop-files")
    commit(project, "locals {}\n")
    assert (apply(project).changes, aws.inventory()) == (["delete aws_s3_bucket.files"], [])


@pytest.mark.long
def test_a_zone_that_a_failed_run_left_without_tags_is_taken_but_not_one_that_was_there_before(project, warm, aws):
    route53 = aws.client("route53")
    commit(project, resource("aws_route53_zone", "shop", name="shop.test"))
    theirs = route53.create_hosted_zone(Name="shop.test", CallerReference="theirs")["HostedZone"]["Id"]
    assert apply(project, status=1).codes() == ["conflict"]
    route53.delete_hosted_zone(Id=theirs)
    aws.fail("ChangeTagsForResource")
    apply(project, status=1)
    aws.heal()
    assert apply(project).changes == ["adopt aws_route53_zone.shop"]
    assert (plan(project).changes, len(route53.list_hosted_zones()["HostedZones"])) == ([], 1)
