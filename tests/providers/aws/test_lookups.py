"""What AWS itself provides: zones, the partition, images and managed policies."""

import json
from datetime import datetime

import pytest
from moto.ec2.models import ec2_backends
from moto.iam.models import AWSManagedPolicy, iam_backends

from tests.providers.aws.scenario import NETWORK, TRUST, assert_settled, header, instances, named, ref, subnet, tagged
from tests.providers.aws.shorthand import lookup, parameter, parameter_value
from tests.providers.aws.test_policy import allowed
from tests.support.aws.conduct import STAND_INS, actions

ACCOUNT, CANONICAL = "123456789012", "099720109477"
ZONES = "providers.aws.availability_zones"


def zoned(index):
    web = subnet("web")
    web["properties"]["availability_zone"] = f"${{{{ {ZONES}[{index}] }}}}"
    return NETWORK | {"web": web}


def test_zones_are_sorted_and_regular_whatever_the_reply_has(aws, project, monkeypatch):
    zones = [("1c", "availability-zone", "available"), ("1-bos-1a", "local-zone", "available")]
    zones += [("1a", "availability-zone", "impaired"), ("1-wl1-bos-wlz-1", "wavelength-zone", "available")]
    listed = [{"ZoneName": f"us-east-{name}", "ZoneType": kind, "State": state} for name, kind, state in zones]
    monkeypatch.setitem(STAND_INS, "ec2:DescribeAvailabilityZones", [lambda *_: {"AvailabilityZones": listed}])
    project.apply(zoned(1) | {"all": parameter("all", f"${{{{ {ZONES} | join(',') }}}}")})
    assert parameter_value(aws, "all") == "us-east-1a,us-east-1c"
    assert [call.operation for call in aws.calls].count("DescribeAvailabilityZones") == 1
    assert actions(aws.calls) - allowed(project) <= {"sts:GetCallerIdentity"}
    (made,) = aws.client("ec2").describe_subnets(Filters=[{"Name": "tag:Name", "Values": ["web"]}])["Subnets"]
    assert made["AvailabilityZone"] == "us-east-1c"
    assert_settled(aws, project)


@pytest.mark.parametrize("top", ["", "deletion: force"])
def test_a_new_zone_that_sorts_earlier_moves_nothing(aws, project, monkeypatch, top):
    def zone_in_use():
        (made,) = aws.client("ec2").describe_subnets(Filters=[{"Name": "tag:Name", "Values": ["web"]}])["Subnets"]
        return made["AvailabilityZone"][-1]

    def listed(*_):
        return {"AvailabilityZones": [{"ZoneName": f"us-east-1{z}", "ZoneType": "availability-zone"} for z in letters]}

    letters = list("acd")
    monkeypatch.setitem(STAND_INS, "ec2:DescribeAvailabilityZones", [listed])
    project.apply(zoned(1), top)
    letters.append("b")
    edited = zoned(1)
    edited["web"]["properties"]["map_public_ip_on_launch"] = True
    done = project.apply(edited, top)
    assert (done.changes, done.codes("warning"), zone_in_use()) == (["update web"], ["source_moved"], "c")
    project.lose_refs()
    assert project.reconcile().changes == []
    assert project.reconcile("--replace", "web").changes == ["replace web"] and zone_in_use() == "b"
    assert project.apply(zoned(3), top).changes == ["replace web"] and zone_in_use() == "d"


def test_a_loop_over_the_zones_is_told_what_works(aws, project):
    web = subnet("web-${{ each.key }}", "10.0.${{ each.value }}.0/24")
    web["properties"]["availability_zone"] = f"${{{{ {ZONES}[each.value] }}}}"
    project.commit(NETWORK | {"web": web | {"for_each": f"${{{{ {ZONES} }}}}"}})
    assert f"`for_each: {{a: 0, b: 1}}`, and use `{ZONES}[each.value]`" in project.run("validate", status=1).stderr
    assert len(project.apply(NETWORK | {"web": web | {"for_each": {"a": 0, "b": 1}}}).changes) == 3


def test_zones_are_not_read_or_allowed_unless_used(aws, project):
    project.apply({"it": parameter("in-${{ providers.aws.partition }}", "arn:${{ providers.aws.partition }}:s3:::a")})
    assert parameter_value(aws, "in-aws") == "arn:aws:s3:::a"
    assert "ec2" not in {call.service for call in aws.calls} | {each.partition(":")[0] for each in allowed(project)}


def test_zones_that_cant_be_read_or_are_too_few_stop_the_run(aws, project):
    assert ZONES in project.apply(zoned(40), status=1).stdout
    aws.fail("DescribeAvailabilityZones")
    assert "ec2:DescribeAvailabilityZones" in project.apply(zoned(0), status=1).stdout
    assert aws.writes == []


def test_offline_a_zone_is_known_by_its_index(project):
    project.commit(zoned(0))
    project.commit(zoned(0) | {"other": parameter("other", "x")})
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json").changes == ["create other"]
    project.commit(zoned(1))
    shown = project.run("diff", "HEAD~1..HEAD").stdout
    assert "REPLACE web" in shown and "availability_zones in us-east-1[1]" in shown


def image(name, owner="self"):
    return {"image": lookup("ami", name=name, owner=owner)}


@pytest.mark.parametrize(
    "resources",
    [
        {"it": parameter(f"in-${{{{ {ZONES}[0] }}}}", "x")},
        image("a") | {"it": parameter("of-${{ resources.image.id }}", "x")},
    ],
)
def test_a_key_cant_use_what_changes_with_no_commit(project, resources):
    project.commit(resources)
    assert "may change with no commit" in project.run("validate", status=1).stderr


def publish(aws, name, day, owner=ACCOUNT, **more):
    backend = ec2_backends[ACCOUNT]["us-east-1"]
    made = backend.amis[aws.client("ec2").register_image(Name=name, RootDeviceName="/dev/sda1")["ImageId"]]
    vars(made).update(owner_id=owner, creation_date=datetime(2030, 1, day), root_device_name="/dev/sda1", **more)
    return made.id


def chosen(aws, project, name, owner="self"):
    project.apply(image(name, owner) | {"it": parameter("it", ref("image.id"))})
    return parameter_value(aws, "it")


def test_the_newest_available_image_of_that_owner(aws, project):
    publish(aws, "app-9", 1)
    ours, theirs = publish(aws, "app-2", 3), publish(aws, "app-3", 4, CANONICAL)
    amazons = publish(aws, "app-4", 5, "137112412989", owner_alias="amazon")
    publish(aws, "app-1", 2)
    publish(aws, "app-5", 6, state="pending")
    publish(aws, "APP-6", 7)
    publish(aws, "my-app-7", 8)
    owners = {"self": ours, ACCOUNT: ours, CANONICAL: theirs, "amazon": amazons}
    assert {owner: chosen(aws, project, "app-*", owner) for owner in owners} == owners
    assert actions(aws.calls) - allowed(project) <= {"sts:GetCallerIdentity"}


def test_a_deprecated_image_is_the_last_resort(aws, project, monkeypatch):
    def listed(params, view):
        old = {"ImageId": "ami-1", "Name": "app-1", "CreationDate": "2020-01-01T00:00:00.000Z"}
        bad = {"ImageId": "ami-2", "Name": "app-2", "CreationDate": "2020-02-01T00:00:00.000Z"}
        bad["DeprecationTime"] = "2020-03-01T00:00:00.000Z"
        return {"Images": [each | {"OwnerId": ACCOUNT, "State": "available"} for each in (old, bad)]}

    monkeypatch.setitem(STAND_INS, "ec2:DescribeImages", [listed])
    assert [chosen(aws, project, name) for name in ("app-*", "app-2")] == ["ami-1", "ami-2"]


def test_an_image_by_its_id(aws, project):
    older, _ = publish(aws, "app-1", 1), publish(aws, "app-2", 2)
    project.apply({"image": lookup("ami", id=older), "it": parameter("it", ref("image.image_name"))})
    assert parameter_value(aws, "it") == "app-1"


def test_a_server_that_ignores_the_owner_gives_no_strangers_image(aws, project, monkeypatch):
    ours = publish(aws, "app-1", 1)
    publish(aws, "app-2", 2, CANONICAL)
    backend = ec2_backends[ACCOUNT]["us-east-1"]
    monkeypatch.setattr(backend, "describe_images", lambda *_, **__: list(backend.amis.values()))
    assert chosen(aws, project, "app-*") == ours


def test_only_a_star_is_special_in_an_images_name(aws, project):
    meant = publish(aws, "app [v1] (x.y)", 1)
    publish(aws, "app v (x.y)", 2)
    publish(aws, "app -v1- (x.y)", 3)
    assert chosen(aws, project, "app [v1] (*.y)") == meant
    assert project.apply(image("app ?v1? (x.y)"), status=1).codes() == ["lookup_not_found"]


@pytest.mark.parametrize(
    ("declared", "said"),
    [
        (lookup("ami", name="app"), "owner"),
        (lookup("ami", name="app", owner="canonical"), "owner"),
        (lookup("ami", name="app", owner="self") | {"lookup": "all"}, "no list"),
        (lookup("ami", name="app", owner="self") | {"lookup": False}, "Add `lookup: true`"),
    ],
)
def test_an_image_needs_an_owner_and_is_only_looked_up(project, declared, said):
    project.commit({"image": declared})
    assert said in project.run("validate", status=1).stderr


def images_in_use(aws):
    return [each["ImageId"] for each in instances(aws) if each["State"]["Name"] == "running"]


def on_image(name="app-*", instance_type="t3.micro", **options):
    return image(name) | {"web": tagged("instance", "web", ami=ref("image.id"), instance_type=instance_type) | options}


def test_a_newer_image_takes_no_disk_and_holds_up_no_commit(aws, project):
    first = publish(aws, "app-1", 1)
    project.apply(on_image())
    second = publish(aws, "app-2", 2)
    done = project.apply(on_image(instance_type="t3.small") | {"other": parameter("other", "x")})
    assert (sorted(done.changes), done.codes("warning")) == (["create other", "update web"], ["source_moved"])
    drift = project.run("drift", "--detailed-exitcode", "--format", "json")
    assert (drift.changes, drift.codes("warning")) == ([], ["source_moved"])
    assert project.reconcile("--replace", "web", status=1).codes() == ["holds_data"]
    assert "holds_data" in project.apply(on_image("app-2"), status=1).codes()
    assert "holds_data" in project.apply(on_image("app-2", "t3.nano"), status=1).codes()
    assert "source_moved" not in project.apply(on_image(ignore=["ami"], deletion="force")).codes("warning")
    assert images_in_use(aws) == [first]
    assert project.reconcile("--replace", "web").changes == ["replace web"]
    assert images_in_use(aws) == [second]


def test_a_disposable_instance_follows_the_newest_image(aws, project):
    publish(aws, "app-1", 1)
    project.apply(on_image(deletion="force"))
    second = publish(aws, "app-2", 2)
    assert project.reconcile().changes == ["replace web"] and images_in_use(aws) == [second]


def test_discover_passes_images_over(aws, project):
    publish(aws, "app-1", 1)
    project.commit({})
    assert "app-1" not in project.run("discover", "--type", "aws.ami").stdout
    assert "DescribeImages" not in {call.operation for call in aws.calls}


DOCUMENT = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "logs:*", "Resource": "*"}]}


def provide(name, path="/", region="us-east-1", partition="aws"):
    """moto's whole list takes seconds to load."""
    data = {"Path": path, "Document": DOCUMENT, "DefaultVersionId": "v1"}
    data |= dict.fromkeys(["CreateDate", "UpdateDate"], "2020-01-01T00:00:00+00:00")
    policy, backend = AWSManagedPolicy.from_data(name, ACCOUNT, region, data), iam_backends[ACCOUNT][partition]
    backend.managed_policies[policy.arn] = policy
    return policy.arn


def role_with(name):
    role = named("iam_role", "app", assume_role_policy=TRUST, managed_policy_arns=[ref("policy.arn")])
    return {"policy": lookup("iam_policy", name=name), "role": role}


def attached(aws, region="us-east-1"):
    policies = aws.client("iam", region).list_attached_role_policies(RoleName="app")["AttachedPolicies"]
    return [each["PolicyArn"] for each in policies]


@pytest.mark.parametrize(
    ("path", "region", "partition"), [("/", "us-east-1", "aws"), ("/service-role/", "cn-north-1", "aws-cn")]
)
def test_a_lookup_finds_one_of_awss_policies(aws, project, path, region, partition):
    provide("Basic", path, region, partition)
    project.header = header(f"region: {region}")
    project.apply(role_with("Basic") | {"it": parameter("it", "${{ providers.aws.partition }}")})
    assert attached(aws, region) == [f"arn:{partition}:iam::aws:policy{path}Basic"]
    assert aws.client("ssm", region).get_parameter(Name="it")["Parameter"]["Value"] == partition
    assert actions(aws.calls) - allowed(project) <= {"sts:GetCallerIdentity"}
    aws.clear()
    project.run("destroy", "--yes")
    assert set(aws.writes) == {"DetachRolePolicy", "DeleteRole", "DeleteParameter"}


def test_a_customers_policy_of_the_same_name_is_another(aws, project):
    theirs = provide("Basic")
    own = named("iam_policy", "Basic", policy=DOCUMENT) | {"adopt": True, "deletion": "force"}
    assert project.apply({"own": own}).changes == ["create own"]
    assert project.apply({}).changes == ["delete own"]
    assert not [call for call in aws.calls if theirs in call.params.values()]

    project.apply(role_with("Basic"))
    other = aws.client("iam").create_policy(PolicyName="Basic", PolicyDocument=json.dumps(DOCUMENT))["Policy"]["Arn"]
    refused = project.reconcile(status=1)
    assert refused.codes() == ["ambiguous_key"] and other in refused.stdout and attached(aws) == [theirs]
    for meant in (other, theirs):
        project.apply(role_with("Basic") | {"policy": lookup("iam_policy", id=meant)})
        assert attached(aws) == [meant]
