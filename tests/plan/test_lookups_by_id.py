"""`lookup: true` with `key: {id: ...}`."""

from tests.support.estate import commit, config, output, ship
from tests.support.memory.provider import Net
from tests.support.memory.resources import lookup, net, parameter, part
from tests.support.resources import ref


def plant(cloud):
    return cloud.plant("memory.net", {}, {"tags": {"Name": "company"}, "note": "10.0.0.0/16"})


def reading(id):
    text = f"{ref('net', 'tags.Name')} {ref('net', 'note')}"
    return {"net": lookup("net", id=id), "web": part("web"), "text": parameter("text", text)}


def test_it_finds_that_object_whatever_its_tags(project, cloud):
    plant(cloud)
    found = plant(cloud)
    project.apply(reading(found.id))
    assert (cloud.value("text", "value"), cloud.named("web").key["parent"]) == ("company 10.0.0.0/16", found.id)
    project.commit(reading(found.id), "# again")
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json").changes == []
    found.properties["tags"] = {}
    project.run("destroy", "--yes")
    assert [thing.type for thing in cloud.things.values()] == ["memory.net"] * 2


def test_another_object_than_the_one_asked_for_is_not_taken(project, cloud, monkeypatch):
    plant(cloud)
    monkeypatch.setattr(Net, "_matches", lambda *_: True)
    refused = project.apply(reading("memory.net-99"), status=1)
    assert (refused.codes(), "id=memory.net-99" in refused.stderr) == (["lookup_not_found"], True)


def test_a_managed_object_that_becomes_one_is_released(project, cloud):
    project.apply({"net": net(), "web": part("web")})
    made = cloud.named("shop")
    assert project.apply({"net": lookup("net", id=made.id), "web": part("web")}).changes == ["release net"]
    project.apply({})
    assert cloud.inventory() == [("memory.net", "shop", None)]


def test_the_id_of_a_declared_object_is_another_name_for_it(project, cloud):
    resources = reading(ref("own")) | {"own": net("own", note="mine")}
    resources["text"]["depends_on"] = ["net"]
    project.apply(resources)
    assert cloud.value("text", "value") == "own mine"
    assert project.reconcile("HEAD..HEAD").changes == []
    assert project.apply({"own": net("own", note="mine")}, "removed: {'*': if_empty}").codes() == []
    assert cloud.owners() == {"own": "shop/default"}


def test_the_id_may_be_another_projects_output(project, cloud):
    network = config("network", {"net": net(note="theirs")}, outputs={"id": ref("net")})
    ship(project, network, config("service", reading(output("network", "id"))))
    assert cloud.value("text", "value") == "shop theirs"


def test_an_object_that_another_project_finds_by_id_is_not_deleted(project, cloud):
    ship(project, config("network", {"net": net()}))
    ship(project, config("service", {"net": lookup("net", id=cloud.named("shop").id)}))
    commit(project, config("network"))
    assert project.reconcile(folder="network", status=1).codes() == ["used_by_project"]


def test_objects_of_aws(project, aws):
    ec2 = aws.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.7.0.0/16")["Vpc"]["VpcId"]
    (group,) = ec2.describe_security_groups(Filters=[{"Name": "vpc-id", "Values": [vpc]}])["SecurityGroups"]
    zone = aws.client("route53").create_hosted_zone(Name="example.com", CallerReference="1")["HostedZone"]["Id"]
    key = aws.client("kms").create_key()["KeyMetadata"]
    wanted = {
        "vpc": (vpc, "cidr_block", "10.7.0.0/16"),
        "security_group": (group["GroupId"], "name", "default"),
        "route53_zone": (zone.rpartition("/")[2], "name", "example.com"),
        "kms_key": (key["Arn"], "id", key["KeyId"]),
    }
    resources = {name: {"type": f"aws.{name}", "lookup": True, "key": {"id": id}} for name, (id, *_) in wanted.items()}
    top = "outputs:\n" + "".join(f"  {name}: {ref(name, attribute)}\n" for name, (_, attribute, _) in wanted.items())
    project.apply(resources, top)
    shown = project.run("outputs", "--format", "json").document["outputs"]
    assert {name: each["value"] for name, each in shown.items()} == {name: each[2] for name, each in wanted.items()}
    assert vpc not in project.run("discover", "--type", "aws.vpc").stdout
    for each in resources.values():
        each["key"]["id"] = "vpc-*"
    assert project.apply(resources, status=1).codes() == ["lookup_not_found"] * 4
