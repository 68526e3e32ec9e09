"""`lookup: all`."""

import pytest

from tests.support.estate import commit, config, ship, stages
from tests.support.memory.resources import box, lookup, net, parameter, part, queue
from tests.support.resources import expression, ref

PRIVATE = {"type": "memory.net", "lookup": "all", "key": {"tags": {"Tier": "private"}}}
NAMES = "resources.private | map(item.tags.Name) | join(',')"


def plant(cloud, name, tier="private", **more):
    return cloud.plant("memory.net", {}, {"tags": {"Name": name, "Tier": tier}, "note": "", "size": 0} | more)


def member(name, tier="private", **more):
    return net(name, **{"tags": {"Tier": tier}} | more)


def using(text=NAMES, **others):
    return {"private": PRIVATE, "names": parameter("names", expression(text))} | others


def holding(text="resources.private | map(item.id)", **others):
    return {"private": PRIVATE, "pool": box("pool", uses=expression(text))} | others


def offline(project, **options):
    return project.run("diff", "HEAD~1..HEAD", "--format", "json", **options)


def test_the_list_is_in_the_order_of_the_ids_and_takes_every_filter(project, cloud):
    a, _, c = plant(cloud, "a", size=1), plant(cloud, "b", "public"), plant(cloud, "c", size=2)
    cloud.things = dict(reversed(cloud.things.items()))
    outputs = {
        "ids": "resources.private | map(item.id)",
        "count": "resources.private | length",
        "last": "resources.private[-1].tags.Name",
        "large": "resources.private | select(item.size > 1) | map(item.id)",
        "third": "resources.private[2].id | default('none')",
        "whole": "resources.private[0]",
    }
    project.apply(using(), "outputs:\n" + "".join(f"  {name}: {expression(text)}\n" for name, text in outputs.items()))
    assert cloud.value("names", "value") == "a,c"
    shown = project.run("outputs", "--format", "json").document["outputs"]
    assert {name: each["value"] for name, each in shown.items()} == {
        "ids": [a.id, c.id],
        "count": 2,
        "last": "c",
        "large": [c.id],
        "third": "none",
        "whole": {"id": a.id, "tags": {"Name": "a", "Tier": "private"}, "note": "", "size": 1},
    }
    assert project.reconcile("HEAD..HEAD").changes == []
    assert '"names" -> "private"' in project.run("graph", "--format", "dot").stdout
    project.run("destroy", "--yes")
    assert cloud.owners() == {"a": None, "b": None, "c": None}


def test_a_new_match_is_drift_and_outdates_a_saved_plan(project, cloud, tmp_path):
    plant(cloud, "a")
    project.apply(using())
    plant(cloud, "b")
    assert project.run("drift", "--format", "json").change("update", "names")["reason"] == "drift"
    project.run("plan", "HEAD..HEAD", "--out", tmp_path / "plan.json")
    late = plant(cloud, "c")
    refused = project.run("apply", tmp_path / "plan.json", "--format", "json", status=1)
    assert refused.codes() == ["not_in_saved_plan"]
    del cloud.things[late.id]
    project.run("apply", tmp_path / "plan.json", "--yes")
    assert cloud.value("names", "value") == "a,b"
    plant(cloud, "d")
    project.commit(using(other=box("other")))
    assert sorted(project.reconcile("--changed").changes) == ["create other", "update names"]


def test_offline_it_changes_only_with_its_key(project, cloud):
    project.commit(holding())
    project.commit(holding(other=box("other")))
    assert offline(project).changes == ["create other"]
    project.commit(holding(other=box("other"), private=PRIVATE | {"key": {"tags": {"Tier": "public"}}}))
    assert offline(project).changes == ["update pool"]
    assert "public" in project.run("log", "private").stdout
    assert "uses" in project.run("log", "pool").stdout


def test_no_match_is_an_empty_list_that_takes_nothing_away(project, cloud):
    assert project.apply(holding()).codes("warning") == ["lookup_empty"]
    assert cloud.value("pool", "uses") == []
    found = plant(cloud, "a")
    project.reconcile("HEAD..HEAD")
    mistyped = PRIVATE | {"key": {"tags": {"Tier": "privat"}}}
    refused = project.apply(holding(private=mistyped), status=1)
    assert (refused.codes(), cloud.value("pool", "uses")) == (["lookup_empty"], [found.id])
    cloud.edit("a", tags={"Name": "a"})
    assert project.apply(holding(), status=1).codes() == ["lookup_empty"]
    allowed = project.apply(holding("resources.private | default([]) | map(item.id)"))
    assert (allowed.codes("warning"), cloud.value("pool", "uses")) == ([], [])


def test_a_selection_that_takes_nothing_is_refused_too(project, cloud):
    plant(cloud, "a")
    project.apply(holding())
    nothing = "resources.private | select(item.note == 'x') | map(item.id)"
    assert project.apply(holding(nothing), status=1).codes() == ["lookup_empty"]
    assert project.apply(holding(f"{nothing} | default([])")).changes == ["update pool"]


def test_tags_that_only_a_run_knows_count(project, cloud):
    plant(cloud, "model")
    copied = net("copy", tags=expression("{'Tier': 'private'} if resources.model.size == 0 else {}"))
    project.apply(using(model=lookup("net", tags={"Name": "model"}), copy=copied))
    assert cloud.value("names", "value") == "model,copy"


def test_a_list_that_was_always_empty_does_not_stop_other_edits(project, cloud):
    project.apply(using(f"'one:' ~ ({NAMES})"))
    project.apply(using(f"'two:' ~ ({NAMES})"))
    assert cloud.value("names", "value") == "two:"


def test_our_own_objects_join_and_leave_in_the_same_run(project, cloud):
    plant(cloud, "stranger")

    def step(**nets):
        project.commit(holding(**using(), **nets))
        foreseen, done = offline(project), project.reconcile()
        assert sorted(foreseen.changes) == sorted(done.changes)
        assert {change["reason"] for change in done.document["changes"]} == {"config"}
        assert project.reconcile("HEAD..HEAD").changes == []
        return cloud.value("names", "value")

    project.apply(holding(**using()))
    assert step(a=member("a"), b=member("b"), c=member("c", "public")) == "stranger,a,b"
    assert step(a=member("a"), b=member("b"), c=member("c")) == "stranger,a,b,c"
    assert step(a=member("a"), c=member("c")) == "stranger,a,c"
    assert step(a=member("a"), c=member("c", "public")) == "stranger,a"
    assert step(a=member("a"), c=member("c")) == "stranger,a,c"
    assert step(a=member("a"), c=net("c")) == "stranger,a"


def test_an_update_of_an_item_is_known_in_the_plan(project, cloud):
    notes = "resources.private | map(item.note) | join(',')"
    project.apply(holding(**using(notes), a=member("a", note="one")))
    done = project.apply(holding(**using(notes), a=member("renamed", note="two")))
    assert (done.changes, done.change("update", "names")["diff"]["value"]["after"]) == (
        ["update a", "update names"],
        "two",
    )


def test_the_last_item_may_be_removed_and_a_kept_one_stays(project, cloud):
    project.apply(using(a=member("a"), b=member("b", deletion="keep")))
    project.apply(using())
    assert cloud.value("names", "value") == "b"
    cloud.remove("b")
    project.apply(using(c=member("c")))
    project.apply(using())
    assert cloud.value("names", "value") == ""


def test_a_loop_that_becomes_a_list_is_released(project, cloud):
    project.apply({"private": member(expression("each.key")) | {"for_each": ["a", "b"]}})
    done = project.apply(using())
    assert sorted(done.changes) == ["create names", "release private[a]", "release private[b]"]
    assert (cloud.value("names", "value"), cloud.named("a").owner) == ("a,b", None)


def test_a_new_item_does_not_replace_what_sits_in_the_first(project, cloud):
    def server(**more):
        return {"private": PRIVATE, "server": box("server", home=expression("resources.private[0].id")) | more}

    project.apply(server() | {"a": member("a")})
    both = {"a": member("a"), "b": member("b")}
    project.commit(server() | {"a": member("a", note="edited")})
    assert offline(project).changes == ["update a"]
    assert project.apply(server() | both, status=1).codes() == ["lookup_unsettled"]
    assert project.apply(server(ignore=["home"]) | both).changes == ["create b"]


def test_under_a_parent_that_the_run_makes(project, cloud):
    def built_in(call):
        if str(call) == "create shop":
            plant(cloud, "inner", tags={"Name": "inner", "In": cloud.named("shop").id})

    cloud.after = built_in
    project.apply(using(net=net(), private=PRIVATE | {"key": {"tags": {"In": ref("net")}}}))
    assert cloud.value("names", "value") == "inner"


def test_a_late_list_that_turns_out_empty_takes_nothing_away(project, cloud):
    found = plant(cloud, "a")
    project.apply(holding())
    project.apply(holding(net=net(), private=PRIVATE | {"key": {"tags": {"In": ref("net")}}}), status=1)
    assert cloud.value("pool", "uses") == [found.id]


def test_a_unique_key_gives_one_or_none_and_no_secret(project, cloud):
    cloud.plant("memory.parameter", {"name": "token"}, {"secure": True, "value": "hunter2-hunter2"})
    cloud.plant("memory.parameter", {"name": "plain"}, {"secure": False, "value": "text"})
    each = {"for_each": ["token", "plain", "absent"], "key": {"name": expression("each.key")}}
    project.apply(
        {"p": {"type": "memory.parameter", "lookup": "all"} | each}, f"outputs: {{p: '{expression('resources.p')}'}}"
    )
    result = project.run("outputs", "--format", "json")
    found = result.document["outputs"]["p"]["value"]
    assert (found["absent"], found["plain"][0]["value"], len(found["token"])) == ([], "text", 1)
    assert "hunter2" not in result.stdout


def network(*names, **top):
    return config("network", {name: member(name) for name in names} | top.pop("more", {}), **top)


def read_through_an_output():
    text = expression("projects.network.private | map(item.id)")
    return config("service", {"pool": box("pool", uses=text)})


OFFERED = {"more": {"private": PRIVATE}, "outputs": {"private": expression("resources.private")}}


@pytest.mark.parametrize(("service", "top"), [(config("service", holding()), {}), (read_through_an_output(), OFFERED)])
def test_the_list_follows_another_projects_commits(project, cloud, service, top):
    def held():
        return [cloud.things[id].name for id in cloud.value("pool", "uses")]

    ship(project, network("a", **top), service)
    commit(project, network("a", "b", **top))
    assert stages(project) == [("network/default", 0), ("service/default", 1)]
    assert offline(project, folder="service").changes == ["update pool"]
    assert project.plan(folder="service").change("update", "pool")["diff"]["uses"]["unknown"]
    assert project.reconcile(folder="service", status=1).codes() == ["not_produced"]
    project.reconcile(folder="network")
    project.reconcile("--changed", folder="service")
    assert held() == ["a", "b"]

    commit(project, network("b", **top))
    assert project.reconcile(folder="network").codes("warning") == ["delete_waits"]
    assert project.reconcile(folder="service").changes == ["update pool"]
    assert project.reconcile(folder="network").changes == ["delete a"]
    assert held() == ["b"]
    assert project.run("destroy", "--yes", "--format", "json", folder="network", status=1).codes() == [
        "used_by_project"
    ]


def test_another_projects_retag_or_release_shortens_nothing(project, cloud):
    ship(project, network("a", "b"), config("service", holding()))
    commit(project, config("network", {"a": member("renamed")}, removed={"b": "keep"}))
    assert project.reconcile(folder="service").changes == []


def test_it_lets_go_of_what_another_project_untags_whichever_runs_first(project, cloud):
    ship(project, network("a", "b"), config("service", using()))
    commit(project, config("network", {"a": member("a"), "b": member("b", "public")}))
    assert project.reconcile(folder="service").changes == ["update names"]
    assert cloud.value("names", "value") == "a"


@pytest.mark.parametrize("asked", [["HEAD~1..HEAD"], ["HEAD..HEAD", "--pending"]])
def test_it_is_affected_when_another_project_removes_its_last_item(project, cloud, asked):
    ship(project, network("a"), config("service", holding("resources.private | map(item.id) | default([])")))
    commit(project, config("network", {"other": box("other")}))
    assert dict(stages(project, *asked)).keys() == {"network/default", "service/default"}


def listing(type, **key):
    names = parameter("names", expression("resources.all | map(item.name) | join(',')"))
    return {"all": {"type": f"memory.{type}", "lookup": "all", "key": key}, "names": names}


def test_part_of_a_key_lists_all_that_have_it(project, cloud):
    resources = {"net": net(), "far": net("far"), "a": part("a"), "b": part("b", "far"), "c": part("c")}
    project.apply(resources | listing("part", parent=ref("net")))
    assert cloud.value("names", "value") == "a,c"
    del resources["c"]
    project.commit(resources | listing("part", parent=ref("net")))
    assert offline(project).changes == project.reconcile().changes == ["update names", "delete c"]
    assert cloud.value("names", "value") == "a"


def test_objects_that_have_a_name_for_a_key_are_listed_by_tags(project, cloud):
    tags = {"Team": "shop"}
    for name, theirs in (("old", tags), ("unrelated", {})):
        cloud.plant("memory.queue", {"name": name}, {"tags": theirs})
    project.apply({"a": queue("a", tags=tags), "b": queue("b")} | listing("queue", tags=tags))
    assert cloud.value("names", "value") == "old,a"
    project.apply({"a": queue("a"), "b": queue("b", tags=tags)} | listing("queue", tags=tags))
    assert cloud.value("names", "value") == "old,b"
    assert project.reconcile("HEAD..HEAD").changes == []


def test_a_list_by_tags_waits_for_another_project_and_holds_up_its_delete(project, cloud):
    tags = {"Team": "shop"}
    pool = {"pool": box("pool", uses=expression("resources.all | map(item.id)"))}
    queues = {name: queue(name, tags=tags) for name in "ab"}
    commit(project, config("queues", queues), config("service", listing("queue", tags=tags) | pool))
    assert project.reconcile(folder="service", status=1).codes() == ["not_produced"]
    for name in ("queues", "service"):
        project.reconcile(folder=name)
    commit(project, config("queues", {"a": queues["a"]}))
    assert project.reconcile(folder="queues").codes("warning") == ["delete_waits"]
    project.reconcile(folder="service")
    assert project.reconcile(folder="queues").changes == ["delete b"]


def test_a_null_does_not_widen_a_list(project, cloud):
    project.commit(listing("part", name="a", parent=None))
    assert "`parent` is null" in project.run("validate", status=1).stderr


def test_security_groups_of_aws_by_tag_and_by_vpc(project, aws):
    ec2 = aws.client("ec2")
    one, two = (ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"] for _ in range(2))
    for name, vpc, tier in (("web", one, "front"), ("db", one, "back"), ("edge", two, "front")):
        tagged = [{"ResourceType": "security-group", "Tags": [{"Key": "Tier", "Value": tier}]}]
        ec2.create_security_group(GroupName=name, Description="-", VpcId=vpc, TagSpecifications=tagged)
    keys = {"front": {"tags": {"Tier": "front"}}, "inside": {"vpc_id": one}}
    keys["both"] = keys["front"] | keys["inside"]
    lists = {name: {"type": "aws.security_group", "lookup": "all", "key": key} for name, key in keys.items()}
    outputs = "".join(f"  {name}: {expression(f'resources.{name} | map(item.name)')}\n" for name in keys)
    project.commit(lists, f"outputs:\n{outputs}")
    shown = project.run("outputs", "--format", "json").document["outputs"]
    found = {name: sorted(each["value"]) for name, each in shown.items()}
    assert found == {"front": ["edge", "web"], "inside": ["db", "web"], "both": ["web"]}


def test_it_does_not_wait_for_a_project_that_needs_it_or_is_elsewhere(project, cloud):
    first = config("first", using(f"({NAMES}) | default('')", net=net()), outputs={"id": ref("net")})
    second = config("second", {"b": member("b", note=expression("projects.first.id"))})
    far = config("far", {"c": member("c")}, providers={"memory": {"region": "far"}})
    commit(project, first, second, far)
    assert project.reconcile(folder="first").codes("warning") == ["not_produced"]
    project.reconcile(folder="second")
    project.reconcile(folder="far")
    assert stages(project, "HEAD..HEAD", "--pending")[0] == ("first/default", 0)
    project.reconcile("HEAD..HEAD", folder="first")
    assert cloud.value("names", "value") == "b"
    assert stages(project, "HEAD..HEAD", "--pending") == []


def test_it_waits_for_another_project_even_while_it_adds_its_own(project, cloud):
    commit(project, network("a"), config("service", holding(own=member("own"))))
    assert project.reconcile(folder="service", status=1).codes() == ["not_produced"]


def test_terraform_code_that_may_add_to_it_runs_first(project, aws):
    subnets = config(
        "service", {"private": PRIVATE | {"type": "aws.subnet"}}, providers={"aws": {"region": "us-east-1"}}
    )
    code = 'resource "aws_subnet" "a" {\n  vpc_id = "vpc-1"\n  tags = { Name = "a", Tier = "private" }\n}\n'
    project.commit_files({"README": ""})
    project.write({"network/main.tf": code, "network/gitstate.yaml": "version: 1\nproject: network\nterraform: {}\n"})
    commit(project, subnets)
    assert stages(project) == [("network/default", 0), ("service/default", 1)]
    assert project.plan(folder="service").codes("warning") == ["not_produced"]
    assert project.reconcile(folder="service", status=1).codes() == ["not_produced"]
    project.commit_files({"network/gitstate.yaml": "version: 1\nproject: network\nlock: none\nterraform: {}\n"})
    assert project.reconcile("HEAD~2..HEAD", folder="service").codes("warning") == ["not_produced"]


def test_subnets_of_aws(project, aws):
    ec2 = aws.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    tagged = [{"ResourceType": "subnet", "Tags": [{"Key": "Tier", "Value": "private"}]}]
    ids = [
        ec2.create_subnet(
            VpcId=vpc, CidrBlock=f"10.0.{n}.0/24", AvailabilityZone=f"us-east-1{zone}", TagSpecifications=tagged
        )["Subnet"]["SubnetId"]
        for n, zone in enumerate("abc")
    ]
    chosen = expression("resources.private | select(item.availability_zone != 'us-east-1c') | map(item.id)")
    group = {"type": "aws.db_subnet_group", "key": {"name": "shop"}, "properties": {"subnet_ids": chosen}}
    project.apply({"private": PRIVATE | {"type": "aws.subnet"}, "group": group})
    (made,) = aws.client("rds").describe_db_subnet_groups(DBSubnetGroupName="shop")["DBSubnetGroups"]
    assert sorted(each["SubnetIdentifier"] for each in made["Subnets"]) == sorted(ids[:2])
    project.run("drift")
    assert all(id in project.run("discover", "--type", "aws.subnet", "--format", "json").stdout for id in ids)
