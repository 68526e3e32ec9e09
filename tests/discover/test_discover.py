"""`discover`. That every AWS type's output adopts it, and changes nothing, is part of the sweep."""

import json
from dataclasses import replace

import pytest
import yaml

from gitstate.discover.secrets import without_secrets
from gitstate.sdk import Field, ProviderError, ResourceType
from gitstate.values.inputs import Inputs
from tests.support.memory.provider import TEXT, Box, Part, Pin
from tests.support.project import HEADER
from tests.support.resources import OURS, bucket, group, queue_owner, ref, vpc

MEMORY = "version: 1\nproject: shop\nproviders: {memory: {}}\ninclude: found.yaml\n"


@pytest.fixture
def plant(cloud):
    def plant(kind, name=None, parent=None, owner=None, **properties):
        key = {"name": name} | ({"parent": parent} if parent else {}) if name else {}
        return cloud.plant(f"memory.{kind}", key, properties, owner).id

    return plant


def discover(project, *arguments, **options):
    return project.run("discover", "--format", "json", *arguments, **options)


def adopt(project, *arguments):
    """Write the file as a shell would, and reconcile it. Gives its resources, and what adopting changed."""
    project.write({"found.yaml": ""})
    text = project.run("discover", *arguments).stdout
    project.commit_files({"found.yaml": text.encode()})
    changes = project.reconcile(*arguments).document["changes"]
    assert {change["action"] for change in changes} == {"adopt"}
    assert project.reconcile(*arguments).changes == []
    return yaml.safe_load(text)["resources"], {c["address"]: [*c["diff"]] for c in changes if c["diff"]}


def policy(resource):
    statement = {"Effect": "Deny", "Principal": {"AWS": "*"}, "Action": "*", "Resource": resource}
    return {"Version": "2012-10-17", "Statement": [statement]}


def test_from_init_to_an_adopted_account(project, aws):
    ec2, iam, s3, sqs, ssm = map(aws.client, ("ec2", "iam", "s3", "sqs", "ssm"))
    project.run("init", "--provider", "aws", "--project", "shop", "--set", "region=us-east-1")
    with (project.path / "gitstate.yaml").open("a") as file:
        file.write("include: found.yaml\n")
    vpc_id = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    subnet = ec2.create_subnet(VpcId=vpc_id, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"]
    (default,) = [each["VpcId"] for each in ec2.describe_vpcs()["Vpcs"] if each["IsDefault"]]
    ec2.create_tags(Resources=[vpc_id, default], Tags=[{"Key": "Name", "Value": "main"}])
    ec2.create_security_group(GroupName="ssh", Description="SSH", VpcId=default)
    launch = {"ImageId": "ami-12c6146b", "MinCount": 1, "MaxCount": 1, "SubnetId": subnet}
    groups = ec2.describe_security_groups(Filters=[{"Name": "vpc-id", "Values": [vpc_id]}])["SecurityGroups"]
    launch["SecurityGroupIds"] = [groups[0]["GroupId"]]
    for tag in ({"Key": "Name", "Value": "web"}, {"Key": "aws:autoscaling:groupName", "Value": "pool"}):
        ec2.run_instances(**launch, UserData="hunter2", TagSpecifications=[{"ResourceType": "instance", "Tags": [tag]}])
    ec2.terminate_instances(InstanceIds=[ec2.run_instances(**launch)["Instances"][0]["InstanceId"]])
    iam.create_service_linked_role(AWSServiceName="autoscaling.amazonaws.com")
    iam.create_role(RoleName="sso", Path="/aws-reserved/sso.amazonaws.com/", AssumeRolePolicyDocument="{}")
    aws.client("s3", "eu-west-1").create_bucket(
        Bucket="far", CreateBucketConfiguration={"LocationConstraint": "eu-west-1"}
    )
    s3.create_bucket(Bucket="jobs")
    s3.put_bucket_policy(Bucket="jobs", Policy=json.dumps(policy("arn:aws:s3:::jobs/*")))
    sqs.create_queue(QueueName="jobs", tags={"bucket": "jobs", "db_password": "hunter2"})
    sqs.create_queue(QueueName="theirs", tags={"gitstate:owner": "other/prod"})
    aws.client("sns").create_topic(Name="news")
    ssm.put_parameter(Name="/shop/key", Value="hunter2", Type="SecureString")
    ssm.put_parameter(Name="/shop/network", Value=vpc_id, Type="String")
    aws.client("secretsmanager").create_secret(Name="db", SecretString="hunter2")
    aws.fail("GetSecretValue")

    found, changed = adopt(project)
    network, place = "vpc_main", subnet.replace("-", "_")
    assert changed == {network: ["tags"], place: ["tags"]}
    assert found[network]["key"] == {"tags": {"AdoptedId": vpc_id}}  # the default VPC has its name too
    server = found.pop("instance_web")
    assert (server["properties"]["subnet_id"], server["ignore"]) == (ref(place), ["user_data"])
    assert found.pop(place)["properties"]["vpc_id"] == ref(network)
    assert found["security_group_ssh"]["key"] == {"name": "ssh", "vpc_id": default}
    for name in ("far", "jobs"):  # moto's buckets are open, as AWS's were before 2023
        for setting in ("public_access_block", "object_ownership"):
            del found[f"s3_bucket_{name}"]["properties"][setting]
    assert {address: each.get("properties") for address, each in found.items()} == {
        network: {"cidr_block": "10.0.0.0/16", "tags": {"Name": "main"}},
        "s3_bucket_far": {"region": "eu-west-1"},
        "s3_bucket_jobs": {},
        "s3_bucket_policy_jobs": {"policy": policy(ref("s3_bucket_jobs", "arn") + "/*")},
        "secretsmanager_secret_db": None,
        "security_group_ssh": {"description": "SSH"},
        "sns_topic_news": None,
        "sqs_queue_jobs": {"tags": {"bucket": "jobs"}},
        "ssm_parameter_shop_key": {"type": "SecureString", "generate": {}},
        "ssm_parameter_shop_network": {"type": "String", "value": ref(network)},
    }
    text = (project.path / "found.yaml").read_text()
    assert "hunter2" not in text and "managed by Auto Scaling" in text
    assert not any(call.params.get("WithDecryption") and "/shop/key" in call.params["Names"] for call in aws.calls)
    assert ssm.get_parameter(Name="/shop/key", WithDecryption=True)["Parameter"]["Value"] == "hunter2"
    assert (queue_owner(aws, "jobs"), queue_owner(aws, "theirs")) == (OURS, "other/prod")


def test_providers_default_tags_and_denied_calls(project, aws):
    more = "  aws: {region: us-east-1, default_tags: {team: shop}}\n  eu: {type: aws, region: eu-west-1}\n"
    project.write({"gitstate.yaml": HEADER.replace("  aws: {region: us-east-1}\n", more)})
    for region in ("us-east-1", "eu-west-1"):
        aws.client("sqs", region).create_queue(QueueName="jobs", tags={"team": "shop"})
    aws.client("s3").create_bucket(Bucket="once")
    aws.fail("ListTopics")
    types = [f"--type=aws.{name}" for name in ("sqs_queue", "sns_topic", "s3_bucket")]

    result = discover(project, *types, status=1)
    assert (result.document["complete"], result.codes("warning")) == (False, ["scan_incomplete"] * 2)
    assert "aws.sns_topic in 123456789012/eu-west-1 was not scanned: sns:ListTopics failed" in result.stderr
    assert sorted(
        (r["type"], r.get("provider", ""), "tags" in r.get("properties", ()))
        for r in result.document["resources"].values()
    ) == [
        ("aws.s3_bucket", "", False),
        ("aws.sqs_queue", "", False),
        ("aws.sqs_queue", "eu", True),
    ]
    assert aws.writes == []
    assert "Did you mean `aws.sqs_queue`?" in project.run("discover", "--type", "aws.sqs_queu", status=1).stderr


def test_what_a_parent_describes_is_not_found_again(project, aws):
    rules = [{"protocol": "tcp", "from_port": 80, "security_groups": [ref("peer")]}]
    files = bucket("files", policy=policy("arn:aws:s3:::files"))
    project.apply({"net": vpc("shop"), "peer": group("peer"), "web": group("web", ingress=rules), "files": files})
    types = [
        f"--type=aws.{name}" for name in ("security_group", "security_group_rule", "s3_bucket", "s3_bucket_policy")
    ]
    assert discover(project, *types).document["resources"] == {}
    project.write({"gitstate.yaml": HEADER.replace("shop", "other")})
    assert discover(project, *types).document["resources"] == {}


def test_what_cannot_be_read_is_named_and_the_rest_is_found(project, plant, monkeypatch):
    def find(self, queries):
        if any(query.key["name"] == "shut" for query in queries):
            raise ProviderError("GetBox failed:\nresources: denied")
        return Part.find(self, queries)

    monkeypatch.setattr(Box, "find", find)
    monkeypatch.setattr(Part, "scan", ResourceType.scan)
    plant("box", "open")
    plant("pin", "www", plant("box", "shut", owner="other/prod"))
    project.write({"gitstate.yaml": MEMORY})

    result = project.run("discover", status=1)
    assert [*yaml.safe_load(result.stdout)["resources"]] == ["box_open"]
    for text in (result.stdout, result.stderr):
        assert "INCOMPLETE" in text and "memory.box in memory was scanned without name=shut: GetBox failed" in text
        assert "memory.part in memory was not scanned" in text and "may be another owner's: memory.pin" in text


def test_text_is_read_back_as_it_was(project, plant):
    texts = ["1.10", "1e3", "-0", "NO", "null", "~", "true", "2012-10-17", "012", "22:22", " padded ", "a: b # c", "<<"]
    texts += ["${{ vars.x }}", "$${{", "${aws:username}", "*star", "é\u202e\x1b[31m\x85\u2028\U000e0001", "tab\t"]
    texts += ["two\nlines", "ends\n", "ends\n\n", "\n", " in\ndent\n", "\nfirst", "crlf\r\n", "x\n<<<<<<< y\n---\n \n"]
    for number, text in enumerate(texts):
        plant("net", tags={"Name": f"n{number}", text: text}, note=text)
    project.write({"gitstate.yaml": MEMORY})
    found, changed = adopt(project)
    assert (len(found), changed) == (len(texts), {})
    assert all(each["properties"].keys() == {"tags", "note"} for each in found.values())
    assert (project.path / "found.yaml").read_text().replace("\n", "").isprintable()


def test_keys_of_tags(project, plant):
    plant("net", tags={"Name": "one", "app": "one"})
    plant("net", tags={"Name": "web", "stage": "dev", "size": "s"})
    plant("net", tags={"Name": "web", "stage": "prod", "size": "s"}, owner="other/prod")
    plant("net", tags={"Name": "api", "stage": "dev", "size": "s"}, owner="other/prod")
    twins = [plant("net", tags={"Name": "twin"}) for _ in range(2)]
    project.write({"gitstate.yaml": MEMORY})
    found, changed = adopt(project)
    assert {address: each["key"]["tags"] for address, each in found.items() if address not in changed} == {
        "net_one": {"Name": "one"},
        "net_web_dev": {"Name": "web", "stage": "dev"},
    }
    assert sorted((found[a]["adopt_id"], found[a]["key"]["tags"]["AdoptedId"]) for a in changed) == [
        (t, t) for t in twins
    ]


def test_references_addresses_and_environments(project, plant, cloud):
    looped, seen, inner = plant("box", "it's"), plant("box", "seen"), plant("box", "inner")
    theirs = plant("box", "theirs", owner="other/prod")
    first = plant("box", "first", uses=[looped, seen, inner, theirs], note="seen")
    child = plant("part", "child", first)
    cloud.things[first].properties["uses"].append(child)
    plant("box", "spare")
    plant("pin", "www", first)
    plant("pin", "mail", theirs)
    config = """
        environments: {dev: {}, prod: {}}
        modules: {core: {source: ./core}}
        resources:
          loop: {type: memory.box, for_each: ["it's"], key: {name: "${{ each.key }}"}, adopt: true}
          seen: {type: memory.box, key: {name: seen}, lookup: true}
          box_spare: {type: memory.box, key: {name: other}, when: false}
    """
    module = "resources: {inner: {type: memory.box, key: {name: inner}, lookup: true}}"
    project.write({"gitstate.yaml": MEMORY + config.replace("\n        ", "\n"), "core/module.yaml": module})
    assert [*discover(project, "--env=prod", "--type=memory.pin").document["resources"]] == ["pin_www"]

    found, changed = adopt(project, "--env=prod")
    (spare,) = found.keys() - {"box_first", "part_child", "pin_www"}
    assert spare.startswith("box_spare_") and changed == {}
    assert found["box_first"]["properties"] == {
        "note": "seen",
        "uses": ["${{ resources.loop['it\\'s'].id }}", ref("seen"), inner, theirs, child],
    }
    assert found["part_child"]["key"]["parent"] == found["pin_www"]["key"]["parent"] == ref("box_first")
    assert discover(project, "--env=prod").document["resources"] == {}
    assert "box_first" not in project.run("graph", "--env=dev").stdout

    project.write({"found.yaml": ""})
    assert discover(project, "--env=prod").codes("warning") == ["ours_not_declared"]


def test_secrets_and_what_config_cannot_say(project, plant, monkeypatch):
    tasks = Field({"type": "array"}, "Free-form.", default=[])
    fields = {
        "tasks": tasks,
        "pin": Field(TEXT, "", required=True, sensitive=True),
        "env": replace(tasks, guarded=True),
    }
    monkeypatch.setattr(Box, "properties", Box.properties | fields)
    monkeypatch.setattr(Pin, "properties", {"note": Field({"enum": ["known"]}, "", required=True)})
    monkeypatch.setenv("GITSTATE_SECRET_OTHER", "hunter2-from-ci")
    task = {"name": "web", "environment": [{"name": "A", "value": "hunter2"}], "url": "db://me:hunter2@host"}
    task["headers"] = [{"name": "X-Api-Key", "value": "hunter2"}, {"name": "Accept", "value": "*"}]
    box = plant("box", "app", tasks=[task], pin="hunter2", env=["hunter2"], note="is hunter2-from-ci", size="huge")
    plant("pin", "odd", box, note="unknown")
    plant("bin", "https://me:hunter2@host", note="x")
    plant("bin", "https://host?token=hunter2", owner=OURS)
    for _ in range(2):
        plant("part", "twin", box)
    project.write({"gitstate.yaml": MEMORY})

    result = discover(project)
    assert "hunter2" not in result.stdout + result.stderr
    expected = ["object_left_out"] * 4 + ["secret_left_out", "secret_needed", "property_left_out"]
    assert result.codes("warning") == ["ours_not_declared", *expected]
    monkeypatch.setenv("GITSTATE_SECRET_BOX_APP_PIN", "never sent")
    found, changed = adopt(project)
    assert ([*found], changed) == (["box_app"], {})
    assert found["box_app"]["properties"] == {
        "tasks": [{"name": "web", "headers": [{"name": "X-Api-Key"}, {"name": "Accept", "value": "*"}]}],
        "pin": "${{ secrets.BOX_APP_PIN }}",
    }


def test_what_this_project_once_declared_is_not_reset(project, cloud):
    box = {"type": "memory.box", "key": {"name": "app"}, "properties": {"note": "password=hunter2"}}
    project.apply({"app": box}, header=MEMORY.replace("include", "#"))
    project.apply({}, top="removed: {app: keep}", header=MEMORY.replace("include", "#"))
    project.write({"gitstate.yaml": MEMORY})
    assert adopt(project)[1] == {}
    assert cloud.named("app").properties["note"] == "password=hunter2"


def test_secrets_in_plain_values_are_told_by_their_names_and_forms(project, plant):
    secret = ["password: hunter2\nuser: me", '{"db_password": "hunter2"}', "Server=db;Pwd=hunter2;"]
    secret += ["https://hooks.slack.com/services/T0/B0/hunter2", "glpat-hunter2hunter2"]
    plain = ["arn:aws:secretsmanager:us-east-1:123456789012:secret:db", "The token: see the wiki", "bypass=yes"]
    for number, note in enumerate(secret + plain):
        plant("box", f"n{number}", note=note)
    project.write({"gitstate.yaml": MEMORY})
    found = discover(project).document["resources"].values()
    assert [each["properties"]["note"] for each in found if "properties" in each] == plain

    names = ["/app/SECRET_KEY_BASE", "/app/password/prod", "db_pass", "SECRET_ARN", "/app/tokenizer", "compass"]
    kept = [without_secrets({"value": "x"}, {"name": name}, Inputs({}, {}))[0] for name in names]
    assert kept == [{}] * 3 + [{"value": "x"}] * 3


def test_a_route_in_a_main_table_is_its_vpcs_owners(project, aws):
    ec2, tables = aws.client("ec2"), {}
    for name in ("Name", "gitstate:owner"):
        marks = [{"ResourceType": "vpc", "Tags": [{"Key": name, "Value": "other/prod"}]}]
        network = ec2.create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=marks)["Vpc"]["VpcId"]
        gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
        ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=network)
        (table,) = ec2.describe_route_tables(Filters=[{"Name": "vpc-id", "Values": [network]}])["RouteTables"]
        tables[name] = table["RouteTableId"]
        ec2.create_route(RouteTableId=tables[name], DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    project.write({"gitstate.yaml": HEADER})
    found = discover(project, "--type=aws.route", "--type=aws.vpc").document["resources"].values()
    assert [each["key"]["route_table_id"] for each in found if each["type"] == "aws.route"] == [tables["Name"]]
