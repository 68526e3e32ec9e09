"""Records in another's zone, which have a TXT record for a mark, and records that must change together."""

import pytest

from tests.providers.aws.scenario import assert_settled, named, ref
from tests.providers.aws.test_edge import ZONE, distribution, dns, item, put, record, zone_id
from tests.support.aws.services.edge import records_in
from tests.support.project import HEADER

THEIRS = {"zone": {"type": "aws.route53_zone", "key": {"name": "shop.example"}, "lookup": True}}
MAIL = {"mail": record("shop.example", "MX", "10 mail.shop.example")}
MARK = "_gitstate-mx-b55a12162e29349e.shop.example. TXT"
PREVIEWS = HEADER + "environments: {prod: null, 'pr-*': null}\n"


@pytest.fixture
def shared(aws):
    aws.client("route53").create_hosted_zone(Name="shop.example", CallerReference="theirs")


def routed(name, **policy):
    return record("api.shop.example", "A", "192.0.2.1", set=name, **policy)


def test_each_kind_of_record_is_marked_in_the_call_that_makes_it(aws, project, shared):
    records = MAIL | {
        "wild": record("*.shop.example", "CNAME", "a.example"),
        "alias": record("www.shop.example", "CNAME", "a.example"),
        "text": record("shop.example", "TXT", "hello"),
        "long": record(".".join(["x" * 59] * 4) + ".shop.example", "A", "192.0.2.1"),
        **{name: routed(name, weighted_routing_policy={"weight": 1}) for name in ("blue", "green")},
    }
    project.apply(THEIRS | records)
    marks = {name: values for name, values in dns(aws).items() if name.startswith("_gitstate")}
    assert (len(marks), len(aws.writes), max(map(len, marks)) <= 258) == (7, 7, True)
    assert marks[MARK] == ['"gitstate:owner=shop/default"']
    assert_settled(aws, project)
    assert "_gitstate" not in project.run("discover", "--type=aws.route53_record").stdout
    assert project.apply(THEIRS | records | {"mail": MAIL["mail"] | {"deletion": "keep"}}).changes == []
    project.run("destroy", "--yes")
    assert (list(dns(aws)), aws.refusals) == (["shop.example. MX"], [])


def test_a_mark_needs_no_refs_and_keeps_out_other_owners(aws, project, shared):
    header = PREVIEWS + "lock: none\n"
    project.commit(THEIRS | MAIL, header=header)
    project.reconcile("--env=prod")
    assert project.reconcile("--env=pr-1", status=1).codes() == ["conflict"]
    project.run("destroy", "--env=pr-1", "--yes")
    put(aws, item("shop.example", "MX", "10 other.example"))
    assert project.reconcile("--env=prod").changes == ["update mail"]
    project.run("destroy", "--env=prod", "--yes")
    assert dns(aws) == {}


def test_one_with_only_a_bookmark_is_marked_by_its_next_update(aws, project, shared):
    put(aws, item("shop.example", "MX", "10 mail.shop.example"), item("old.shop.example", "A", "192.0.2.1"))
    project.commit(THEIRS | MAIL | {"old": record("old.shop.example", "A", "192.0.2.1")})
    project.git("update-ref", "refs/gitstate/applied/shop/default", "HEAD")
    assert project.reconcile().changes == []
    changed = {"mail": record("shop.example", "MX", "20 mail.shop.example")}
    assert project.apply(THEIRS | changed).changes == ["update mail", "delete old"]
    assert dns(aws) == {"shop.example. MX": ["20 mail.shop.example"], MARK: ['"gitstate:owner=shop/default"']}


def test_adopting_marks_it_and_a_revert_takes_only_the_mark(aws, project, shared):
    put(aws, item("shop.example", "MX", "10 mail.shop.example"))
    assert project.apply(THEIRS | MAIL, status=1).codes() == ["conflict"]
    assert project.apply(THEIRS | {"mail": MAIL["mail"] | {"adopt": True}}).changes == ["adopt mail"]
    assert project.apply(THEIRS).changes == ["release mail"]
    assert list(dns(aws)) == ["shop.example. MX"]


def test_a_mark_that_outlived_its_record_gives_way(aws, project, shared):
    put(aws, item(MARK.split()[0], "TXT", '"gitstate:owner=other/prod"'))
    project.apply(THEIRS | MAIL)
    assert dns(aws)[MARK] == ['"gitstate:owner=shop/default"']


def test_what_we_create_under_adopt_says_so_and_follows_a_stated_deletion(aws, project, shared):
    resources = {"queue": named("sqs_queue", "jobs"), "files": named("s3_bucket", "shop-files")}
    project.apply(
        THEIRS | MAIL | resources | {"own": named("route53_zone", "own.example")}, "adopt: true\ndeletion: force"
    )
    assert dns(aws)[MARK] == ['"gitstate:owner=shop/default"', '"gitstate:created-by=shop/default"']
    tags = next(tags for type, _, tags in aws.objects() if type == "aws.sqs_queue")
    assert tags == {"gitstate:owner": "shop/default", "gitstate:created-by": "shop/default"}
    project.run("destroy", "--yes")
    assert aws.inventory() == [("aws.route53_zone", "shop.example", None)]


@pytest.mark.parametrize("parallelism", ["1", "8"])
def test_routing_that_clashes_changes_in_one_call(aws, project, parallelism):
    def ship(**policies):
        project.commit(ZONE | {name: routed(name, **policy) for name, policy in policies.items()})
        project.reconcile(f"--parallelism={parallelism}")
        items = records_in(aws.client("route53"), zone_id(aws))
        return {each["SetIdentifier"]: each.get("Failover") or each.get("Region") for each in items[2:]}

    first, second = ({"failover_routing_policy": {"type": role}} for role in ("PRIMARY", "SECONDARY"))
    near, far = ({"latency_routing_policy": {"region": region}} for region in ("eu-west-1", "us-east-1"))
    ship(a=first, b=second)
    assert ship(a=second, b=first) == {"a": "SECONDARY", "b": "PRIMARY"}
    assert ship(a=near, b=far) == {"a": "eu-west-1", "b": "us-east-1"}
    assert ship(c=near, b=far) == {"c": "eu-west-1", "b": "us-east-1"}
    assert aws.refusals == []


WWW = "www.shop.example"
CNAME = {"www": record(WWW, "CNAME", "a.example")}
ADDRESSES = {"four": record(WWW, "A", "192.0.2.1"), "six": record(WWW, "AAAA", "2001:db8::1")}
WEIGHTED = {name: record(WWW, "A", "192.0.2.2", set=name, weighted_routing_policy={"weight": 1}) for name in "ab"}


def types_of_www(aws):
    return [name.split()[1] for name in dns(aws) if name.startswith(WWW)]


@pytest.mark.parametrize(("zone", "parallelism"), [(ZONE, 1), (THEIRS, 8)], ids=["ours", "theirs"])
def test_records_that_take_anothers_place_come_in_the_call_that_deletes_it(aws, project, request, zone, parallelism):
    if zone is THEIRS:
        request.getfixturevalue("shared")
    project.apply(zone | CNAME)
    simple = {"four": ADDRESSES["four"]}
    for records, types in ((ADDRESSES, "A AAAA"), (CNAME, "CNAME"), (WEIGHTED, "A"), (simple, "A"), (CNAME, "CNAME")):
        aws.clear()
        seen, before = set(), " ".join(types_of_www(aws))
        aws.after = lambda call, seen=seen: call.write and seen.add(" ".join(types_of_www(aws)))
        project.commit(zone | records)
        project.reconcile(f"--parallelism={parallelism}", "--allow-mass-delete")
        assert seen | {before} == {before, types}
        assert sum(name.startswith("_gitstate") for name in dns(aws)) == (len(records) if zone is THEIRS else 0)
    assert_settled(aws, project)


def test_a_record_stays_until_its_heir_is_written(aws, project):
    project.apply(ZONE | CNAME)
    aws.fail("ChangeResourceRecordSets")
    project.apply(ZONE | ADDRESSES, status=1)
    assert types_of_www(aws) == ["CNAME"]
    aws.heal()
    aws.drop_reply("ChangeResourceRecordSets")
    project.reconcile()
    assert types_of_www(aws) == ["A", "AAAA"]
    assert_settled(aws, project)


def test_a_record_gives_way_to_an_heir_whose_target_the_run_makes(aws, project):
    project.apply(ZONE | CNAME)
    alias = record(WWW, "A", alias={"name": ref("cdn.domain_name"), "zone_id": ref("cdn.hosted_zone_id")})
    aws.clear()
    project.apply(ZONE | {"cdn": distribution("cdn"), "www": alias})
    assert (aws.writes, types_of_www(aws)) == (["CreateDistributionWithTags", "ChangeResourceRecordSets"], ["A"])


@pytest.mark.long
def test_an_orphan_is_not_held_back_for_a_create_that_is_not_made(aws, project):
    project.apply(ZONE | CNAME)
    project.apply(ZONE)
    project.apply(ZONE | MAIL)
    project.apply(ZONE | ADDRESSES)
    put(aws, item(WWW, "A", "192.0.2.1"), item(WWW, "AAAA", "2001:db8::1"), action="DELETE")
    put(aws, item(WWW, "CNAME", "a.example"))
    project.run("orphans", "--delete", "--yes")
    assert types_of_www(aws) == []
