"""What is particular to zones, records, certificates, distributions and bucket policies."""

import json
import re

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError

from tests.providers.aws.scenario import NETWORK, OURS, assert_settled, named, ref, tagged
from tests.support.aws.services.edge import records_in
from tests.support.project import HEADER

ZONE = {"zone": named("route53_zone", "shop.example")}
TWO_REGIONS = HEADER + "  europe: {type: aws, region: eu-west-1}\n"
CACHED = {"target_origin_id": "app", "cache_policy_id": "658327ea-f89d-4fab-a63d-7e88639e58f6"}
APP = {
    "origin_id": "app",
    "domain_name": "app.shop.example",
    "custom_origin_config": {"origin_protocol_policy": "https-only"},
}


def record(name, type, *records, **properties):
    key = {"zone_id": ref("zone.id"), "name": name, "type": type}
    key |= {"set_identifier": properties.pop("set")} if "set" in properties else {}
    return {
        "type": "aws.route53_record",
        "key": key,
        "properties": ({"records": records} if records else {}) | properties,
    }


def certificate(name, *more, **options):
    names = {"domain_name": "shop.example", "subject_alternative_names": more}
    return tagged("acm_certificate", name, **names, validation_zone_id=ref("zone.id")) | options


def distribution(name, *aliases, **properties):
    viewer = {"aliases": aliases, "viewer_certificate": {"acm_certificate_arn": ref("tls.arn")}} if aliases else {}
    basics = {"enabled": True, "origin": [APP], "default_cache_behavior": CACHED}
    return tagged("cloudfront_distribution", name, **basics | viewer | properties)


def zone_id(aws):
    return aws.client("route53").list_hosted_zones()["HostedZones"][0]["Id"]


def item(name, type, *values, **more):
    return {"Name": name, "Type": type, "TTL": 300, "ResourceRecords": [{"Value": value} for value in values]} | more


def put(aws, *items, action="UPSERT", client=None):
    changes = [{"Action": action, "ResourceRecordSet": each} for each in items]
    route53 = client or aws.client("route53")
    route53.change_resource_record_sets(HostedZoneId=zone_id(aws), ChangeBatch={"Changes": changes})


def dns(aws):
    """By name and type: the values, or the alias's target, of all but the zone's own records."""
    return {
        f"{each['Name']} {each['Type']}": [value["Value"] for value in each.get("ResourceRecords", ())]
        or each["AliasTarget"]["DNSName"]
        for each in records_in(aws.client("route53"), zone_id(aws))
        if each["Type"] not in ("NS", "SOA")
    }


def messages(result):
    return "\n".join(each["message"] for each in result.document["diagnostics"])


def test_a_zone_is_ours_from_its_create_call_until_it_is_released(aws, project):
    many = {f"tag{number}": "x" for number in range(12)}
    zone = {"zone": named("route53_zone", "Shop.Example.", tags=many)}
    aws.drop_reply("CreateHostedZone")
    aws.fail("ChangeTagsForResource")
    project.apply(zone, status=1)
    aws.heal()
    assert aws.inventory() == [("aws.route53_zone", "shop.example", None)]
    (made,) = aws.client("route53").list_hosted_zones()["HostedZones"]
    assert re.fullmatch("gitstate:shop/default:[0-9a-f]{16}", made["CallerReference"])
    assert project.reconcile().changes == ["update zone"]
    assert aws.objects() == [("aws.route53_zone", "shop.example", many | {"gitstate:owner": OURS})]

    aws.client("route53").create_hosted_zone(Name="shop.example", CallerReference="a stranger's")
    private = named("route53_zone", "shop.example")
    private["key"]["vpc_id"] = ref("network.id")
    assert project.apply(ZONE | NETWORK | {"inside": private}).changes == [
        "update zone",
        "create network",
        "create inside",
    ]
    assert project.apply(NETWORK | {"inside": private}, "removed: {zone: keep}").changes == ["release zone"]
    left = aws.client("route53").list_tags_for_resource(ResourceType="hostedzone", ResourceId=made["Id"].split("/")[-1])
    assert left["ResourceTagSet"]["Tags"] == [{"Key": "gitstate:released", "Value": "true"}]
    assert_settled(aws, project)
    assert project.apply(ZONE | NETWORK | {"inside": private}, status=1).codes() == ["ambiguous_key"]


def test_a_zone_holds_only_the_records_that_the_run_leaves(aws, project):
    servers = record("shop.example", "NS", "ns1.shop.example", ttl=60)
    project.apply(ZONE | {"www": record("www.shop.example", "A", "192.0.2.1"), "servers": servers})
    for number in range(3):  # more values than one batch of changes takes
        put(aws, item(f"n{number}.shop.example", "TXT", *[f'"{n}"' for n in range(340)]))
    aws.clear()
    project.commit({})
    refused = project.reconcile("--allow-mass-delete", status=1)
    assert (sorted(refused.codes()), aws.writes) == (["holds_data", "undeletable"], [])
    assert "n2.shop.example/TXT" in messages(refused)
    assert "www" not in messages(refused)
    project.apply({}, "removed: {zone: force, www: if_empty, servers: keep}")
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_records_are_compared_by_meaning(aws, project):
    text = 'say "é" \\ ' + "k" * 300
    records = {
        "wild": record("*.Shop.example", "A", "192.0.2.1"),
        "odd": record("a/b.shop.example.", "TXT", text, "Hello.example"),
        "mail": record("shop.example", "MX", "10 Mail.shop.example."),
        "six": record("shop.example", "AAAA", "2001:DB8:0:0::1"),
    }
    project.apply(ZONE | records)
    assert dns(aws)[r"a\057b.shop.example. TXT"] == [
        rf'"say \"\303\251\" \\ {"k" * 244}" "{"k" * 56}"',
        '"Hello.example"',
    ]
    respelled = {
        "wild": record(r"\052.shop.example.", "A", "192.0.2.1"),
        "odd": record(r"A\057b.shop.example", "TXT", "hello.example", text),
        "mail": record("shop.example", "MX", "10  mail.shop.example"),
        "six": record("shop.example", "AAAA", "2001:db8::1"),
    }
    assert project.apply(ZONE | respelled).changes == ["update odd"]  # case counts in text
    assert project.apply(ZONE | records).changes == ["update odd"]
    assert_settled(aws, project)


def test_many_records_take_few_reads(aws, project):
    project.apply(ZONE)
    hosts = {f"h{number}": record(f"h{number}.shop.example", "A", "192.0.2.1") for number in range(12)}
    sets = {
        f"w{n}": record("h5-w.shop.example", "A", "192.0.2.1", set=f"s{n}", weighted_routing_policy={"weight": 1})
        for n in range(7)
    }
    put(aws, *(item(each["key"]["name"], "A", "192.0.2.1") for each in hosts.values()))
    put(aws, *(item("h5-w.shop.example", "A", "192.0.2.1", SetIdentifier=f"s{n}", Weight=1) for n in range(7)))
    project.commit(ZONE | hosts | sets | {"new": record("h6a.shop.example", "A", "192.0.2.1")})
    for size, most in ((3, 10), (300, 1)):
        aws.memory["record page"] = size
        aws.clear()
        assert project.plan().changes == ["create new"]
        assert sum(call.operation == "ListResourceRecordSets" for call in aws.calls) <= most


def test_a_record_changes_its_kind_and_never_over_another_writer(aws, project):
    www = "www.shop.example"
    project.apply(ZONE | {"www": record(www, "A", "192.0.2.1", ttl=60)})
    project.apply(ZONE | {"www": record(www, "A", alias={"name": "d1.cloudfront.net", "zone_id": "Z2FDTNDATAQYW2"})})
    assert dns(aws) == {f"{www}. A": "d1.cloudfront.net"}
    assert project.apply(ZONE | {"www": record(www, "CNAME", "a.example")}).changes == ["delete www", "create www"]

    aws.before = lambda call: call.write and put(aws, item(www, "CNAME", f"theirs{len(aws.calls)}.example"))
    assert "do not match" in messages(project.apply(ZONE | {"www": record(www, "CNAME", "b.example")}, status=1))
    put(aws, item(www, "CNAME", "b.example"))
    assert "do not match" in messages(project.apply(ZONE, status=1))
    assert dns(aws)[f"{www}. CNAME"][0].startswith("theirs")

    def there_only_for_writes(call):
        if call.write:
            put(aws, item("new.shop.example", "A", "192.0.2.9"))
        elif "new.shop.example. A" in dns(aws) and aws.writes.count("ChangeResourceRecordSets") == 1:
            put(aws, item("new.shop.example", "A", "192.0.2.9"), action="DELETE")

    aws.clear()
    aws.before = there_only_for_writes
    zone = {"zone": ZONE["zone"] | {"lookup": True}}
    project.apply(zone | {"new": record("new.shop.example", "A", "192.0.2.1")}, status=1)
    assert (aws.writes.count("ChangeResourceRecordSets"), dns(aws)["new.shop.example. A"]) == (2, ["192.0.2.9"])
    assert aws.refusals == []


def test_a_validation_record_goes_with_the_last_certificate_in_any_region(aws, project):
    aws.client("route53").create_hosted_zone(Name="shop.example", CallerReference="theirs")
    zone = {"zone": {"type": "aws.route53_zone", "key": {"name": "shop.example"}, "lookup": True}}
    abroad = {"abroad": certificate("abroad", provider="europe")}

    def write_it_first(call):
        if call.operation == "ChangeResourceRecordSets":
            aws.before = None
            put(aws, call.params["ChangeBatch"]["Changes"][0]["ResourceRecordSet"])

    aws.before = write_it_first
    project.apply(zone | abroad | {"tls": certificate("tls", "*.shop.example", "www.shop.example")}, header=TWO_REGIONS)
    (apex, www) = written = dns(aws)
    for request in aws.memory["certificates"].values():
        assert {"Key": "gitstate:validation-zone", "Value": zone_id(aws).split("/")[-1]} in request["Tags"]
    put(aws, item(apex.split()[0], "CNAME", "theirs.example"))
    refused = project.reconcile(status=1)
    assert (refused.changes, "is someone's record" in messages(refused)) == (["update abroad", "update tls"], True)
    put(aws, item(apex.split()[0], "CNAME", "theirs.example"), action="DELETE")

    theirs = aws.client("acm").request_certificate(DomainName="www.shop.example")["CertificateArn"]
    aws.memory["certificates"][theirs] = {"DomainName": "www.shop.example", "RootHierarchyType": "N2_AMAZON_MANAGED"}
    project.apply(zone | abroad, header=TWO_REGIONS)
    assert dns(aws) == written
    assert project.apply(zone, header=TWO_REGIONS).changes == ["delete abroad"]
    assert (list(dns(aws)), aws.refusals) == ([www], [])


def test_validation_records_outlast_the_property_but_not_the_certificate(aws, project):
    plain = tagged("acm_certificate", "tls", domain_name="shop.example")
    for resource in (certificate("tls"), plain, certificate("tls"), plain):
        project.apply(ZONE | {"tls": resource})
        assert len(dns(aws)) == 1
    (arn,) = aws.memory["certificates"]
    tags = aws.client("acm").list_tags_for_certificate(CertificateArn=arn)["Tags"]
    assert {"Key": "gitstate:former-validation-zone", "Value": zone_id(aws).split("/")[-1]} in tags
    assert_settled(aws, project)
    project.apply(ZONE)
    assert dns(aws) == {}


def test_a_certificate_that_is_not_issued(aws, project):
    assert "other.example is not in the zone" in messages(
        project.apply(ZONE | {"tls": certificate("tls", "other.example")}, status=1)
    )
    assert "RequestCertificate" not in aws.writes
    aws.memory["undelegated"] = True
    assert "must be delegated" in messages(project.apply(ZONE | {"tls": certificate("tls", timeout="1s")}, status=1))
    assert project.plan().changes == ["update tls"]
    (request,) = aws.memory["certificates"].values()
    request["Status"], aws.memory["undelegated"] = "VALIDATION_TIMED_OUT", False
    assert project.apply(ZONE | {"tls": certificate("tls")}).changes == ["replace tls"]

    aws.fail("DescribeRegions")
    assert "can't tell whether another certificate renews" in messages(project.apply(ZONE, status=1))
    assert project.apply(ZONE, "removed: {tls: force}").changes == ["delete tls"]
    assert len(dns(aws)) == 1
    project.apply({})
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_distribution_holds_its_certificate_its_aliases_and_its_access_control(aws, project):
    signer = named("cloudfront_origin_access_control", "shop", description="Signs [all]")
    base = ZONE | {"tls": certificate("tls"), "other": distribution("other"), "signer": signer}
    cdn = {"cdn": distribution("cdn", "shop.example", origin=[APP | {"origin_access_control_id": ref("signer.id")}])}
    project.apply(base | cdn)
    assert aws.refusals == []
    assert_the_layer_refuses_what_aws_does(aws)
    assert project.apply(base | cdn | {"tls": certificate("tls", "www.shop.example")}, status=1).codes() == ["in_use"]
    aws.clear()
    moved = base | {"other": distribution("other", "Shop.example")}
    for resources in (moved, base | {"third": distribution("third", "shop.example")}):
        refused = project.apply(resources, status=1)
        assert (refused.codes(), "serves shop.example" in messages(refused), aws.writes) == (["rejected"], True, [])
    cdn["cdn"]["properties"]["enabled"] = False
    project.apply(base | cdn)
    assert project.apply(moved).changes == ["delete cdn", "update other"]
    assert (aws.writes, aws.refusals) == (["UpdateDistribution", "DeleteDistribution", "UpdateDistribution"], [])

    cloudfront = aws.client("cloudfront")
    (taken,) = cloudfront.list_distributions()["DistributionList"]["Items"]
    assert taken["Aliases"]["Items"] == ["shop.example"]
    assert taken["ViewerCertificate"]["MinimumProtocolVersion"] == "TLSv1.2_2021"
    last = ZONE | {"other": base["other"]}
    assert project.apply(last, "removed: {signer: keep}").changes == ["update other", "release signer", "delete tls"]
    (plain,) = cloudfront.list_distributions()["DistributionList"]["Items"]
    assert (plain["Aliases"]["Quantity"], plain["ViewerCertificate"]["CloudFrontDefaultCertificate"]) == (0, True)
    (released,) = cloudfront.list_origin_access_controls()["OriginAccessControlList"]["Items"]
    assert (released["Description"], aws.refusals) == ("Signs [all]", [])
    again = project.apply(last | {"signer": signer}, status=1)
    assert (again.codes(), [each for each in again.changes if "signer" not in each]) == (["conflict"], [])


def test_an_update_keeps_what_has_no_property_even_if_it_came_meanwhile(aws, project):
    project.apply({"cdn": distribution("cdn")})
    ((id, config),) = aws.memory["distributions"].items()
    headers = {"Quantity": 1, "Items": [{"HeaderName": "X-Secret", "HeaderValue": "hush"}]}

    def meddle(call):
        if call.operation == "UpdateDistribution":
            aws.before = None
            config["Origins"]["Items"][0]["CustomHeaders"], config["AnycastIpListId"] = headers, "list"
            config["DefaultCacheBehavior"]["SmoothStreaming"] = True
            aws.memory["etags"][id] += 1

    aws.before = meddle
    origins = [APP | {"origin_id": "new"}, APP | {"origin_path": "/v2"}]
    project.apply({"cdn": distribution("cdn", origin=origins, default_cache_behavior=CACHED | {"compress": True})})
    config = aws.memory["distributions"][id]
    assert [(each["OriginPath"], each["CustomHeaders"]) for each in config["Origins"]["Items"]] == [
        ("", {"Quantity": 0}),
        ("/v2", headers),
    ]
    assert (config["AnycastIpListId"], config["DefaultCacheBehavior"]["SmoothStreaming"]) == ("list", True)
    assert_settled(aws, project)


def test_a_policy_moves_between_a_bucket_and_its_own_type(aws, project):
    policy = {"Statement": [{"Effect": "Deny", "Principal": "*", "Action": "s3:*", "Resource": "arn:aws:s3:::shop/*"}]}
    inline = {"bucket": named("s3_bucket", "shop", policy=policy)}
    by_name = {"type": "aws.s3_bucket_policy", "key": {"bucket": "shop"}, "properties": {"policy": policy}}
    by_reference = by_name | {"key": {"bucket": ref("bucket.id")}}
    apart = {"bucket": named("s3_bucket", "shop"), "policy": by_reference}
    assert project.apply(apart | inline, status=1).codes() == ["clash"]
    project.apply(inline)
    assert "s3_bucket_policy" not in project.run("discover", "--type=aws.s3_bucket_policy").stdout
    aws.clear()
    assert project.apply(inline | {"policy": by_name}, status=1).codes() == ["clash"]
    assert [project.apply(each).changes for each in (apart, inline, apart)] == [[], [], []]
    assert aws.writes == []
    assert json.loads(aws.client("s3").get_bucket_policy(Bucket="shop")["Policy"]) == policy
    project.apply({"bucket": apart["bucket"]})
    assert aws.inventory() == [("aws.s3_bucket", "shop", OURS)]


def test_mistakes_are_refused_from_config_alone(project):
    abroad = {"acm_certificate_arn": "arn:aws:acm:eu-west-1:123456789012:certificate/1"}
    mistakes = {
        "whole name": record("www", "A", "192.0.2.1"),
        "Punycode": record("bücher.shop.example", "A", "192.0.2.1"),
        "either `records` or `alias`": record("a.shop.example", "A"),
        "from its target": record("b.shop.example", "A", alias={"name": "a.example", "zone_id": "Z1"}, ttl=5),
        "one value": record("c.shop.example", "CNAME", "a.example", "b.example"),
        "without its double quotes": record("d.shop.example", "TXT", '"v=spf1 -all"'),
        "needs `set_identifier`": record("e.shop.example", "A", "192.0.2.1", weighted_routing_policy={"weight": 1}),
        "needs `vpc_id` in its key": named("route53_zone", "in.example", vpc=[{"vpc_id": "vpc-1"}]),
        "region is us-east-1": distribution("a", viewer_certificate=abroad),
        "need a certificate": distribution("b", aliases=["shop.example"]),
        "must be one of: app": distribution("c", default_cache_behavior=CACHED | {"target_origin_id": "ap"}),
        "either `cache_policy_id`": distribution("d", default_cache_behavior={"target_origin_id": "app"}),
        "same `origin_id`": distribution("e", origin=[APP, APP]),
    }
    project.commit(ZONE | {f"mistake{number}": each for number, each in enumerate(mistakes.values())})
    said = project.run("validate", status=1).stderr
    assert [words for words in mistakes if words not in said] == []


def assert_the_layer_refuses_what_aws_does(aws):
    """Needs a zone, a certificate, and a distribution with an alias and an access control."""
    session, once = boto3.Session(region_name="us-east-1"), Config(retries={"total_max_attempts": 1})
    route53, acm, cloudfront = (session.client(name, config=once) for name in ("route53", "acm", "cloudfront"))
    ((id, config),) = (each for each in aws.memory["distributions"].items() if each[1]["Aliases"]["Quantity"])
    (arn,) = aws.memory["certificates"]
    etag, signer = cloudfront.get_distribution(Id=id)["ETag"], config["Origins"]["Items"][0]["OriginAccessControlId"]

    def update(**changes):
        sent = {name: value for name, value in (config | changes).items() if value is not None}
        cloudfront.update_distribution(Id=id, IfMatch=etag, DistributionConfig=sent)

    twin = {"DistributionConfig": config | {"CallerReference": "twin"}, "Tags": {}}
    for code, call in (
        ("InvalidChangeBatch", lambda: put(aws, item("shop.example", "CNAME", "a.example"), client=route53)),
        ("InvalidChangeBatch", lambda: put(aws, item("shop.example", "TXT", "bare"), client=route53)),
        ("ResourceInUseException", lambda: acm.delete_certificate(CertificateArn=arn)),
        ("PreconditionFailed", lambda: cloudfront.delete_distribution(Id=id, IfMatch="stale")),
        ("DistributionNotDisabled", lambda: cloudfront.delete_distribution(Id=id, IfMatch=etag)),
        (
            "OriginAccessControlInUse",
            lambda: cloudfront.delete_origin_access_control(Id=signer, IfMatch=f"E{signer}V0"),
        ),
        ("CNAMEAlreadyExists", lambda: cloudfront.create_distribution_with_tags(DistributionConfigWithTags=twin)),
        ("InvalidViewerCertificate", lambda: update(Aliases={"Quantity": 1, "Items": ["other.example"]})),
        ("InconsistentQuantities", lambda: update(Aliases={"Quantity": 2, "Items": ["shop.example"]})),
        ("IllegalUpdate", lambda: update(Logging=None)),
    ):
        with pytest.raises(ClientError, match=code):
            call()


def test_a_policy_that_writes_out_its_buckets_name_is_deleted_before_the_bucket(aws, project):
    reading = {"Effect": "Allow", "Principal": {"AWS": "123456789012"}, "Action": "s3:GetObject"}
    document = {"Version": "2012-10-17", "Statement": [reading | {"Resource": "arn:aws:s3:::shop-files/*"}]}
    policy = {"type": "aws.s3_bucket_policy", "key": {"bucket": "shop-files"}, "properties": {"policy": document}}
    files = {"files": named("s3_bucket", "shop-files")}
    project.apply(files)
    project.apply(files | {"policy": policy})
    first, second = project.run("destroy", "--yes", "--format", "json").document["changes"]
    assert (first["address"], second["address"], second["after"]) == ("policy", "files", [first["id"]])
