from tests.support.memory.provider import Net
from tests.support.memory.resources import (
    header,
    lookup,
    net,
    parameter,
    part,
    queue,
)
from tests.support.resources import expression

SHARED = {
    "shared": lookup("net", tags={"Name": "company"}),
    "range": parameter("range", expression("resources.shared.note")),
}


def plant_network(cloud, owner=None):
    return cloud.plant("memory.net", {}, {"tags": {"Name": "company"}, "note": "10.0.0.0/16"}, owner, stranger=True)


def test_none_or_several(cloud, project):
    missing = project.apply(SHARED, status=1)
    assert missing.codes() == ["lookup_not_found"]
    assert "tags.Name=company" in missing.stderr
    ids = [plant_network(cloud).id for _ in range(2)]
    several = project.reconcile(status=1)
    assert several.codes() == ["ambiguous_key"]
    assert all(each in several.stderr for each in ids)
    assert cloud.sent == []


def test_it_is_never_written_to(cloud, project):
    network = plant_network(cloud, "network/prod")
    project.apply(SHARED, "adopt: network/prod\ndeletion: force", header=header(default_tags="{Team: web}"))
    assert cloud.value("range", "value") == "10.0.0.0/16"
    project.run("destroy", "--yes")
    project.apply({})
    assert [call for call in cloud.calls if call.write and call.type == "memory.net"] == []
    assert (network.properties["tags"], network.owner) == ({"Name": "company"}, "network/prod")


def under_a_new_network(name):
    return {
        "network": net(),
        "group": lookup("part", name=name, parent=expression("resources.network.id")),
        "p": parameter("p", expression("resources.group.note")),
    }


def test_under_a_parent_that_this_run_creates(cloud, project):
    def built_in_part(call):
        if str(call) == "create shop":
            key = {"name": "default", "parent": cloud.named("shop").id}
            cloud.plant("memory.part", key, {"note": "built in"}, stranger=True)

    cloud.after = built_in_part
    cloud.before = lambda call: str(call) == "delete shop" and cloud.remove("default")
    diff = project.apply(under_a_new_network("default")).change("create", "p")["diff"]
    assert diff["value"] == {"before": None, "after": None, "unknown": True}
    assert cloud.value("p", "value") == "built in"
    assert project.reconcile().changes == []
    project.run("destroy", "--yes")
    assert cloud.inventory() == []


def test_one_that_the_new_parent_lacks_stops_its_dependents(cloud, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.2")
    result = project.apply(under_a_new_network("absent"), status=1)
    assert (result.codes(), result.change("create", "p")["status"]) == (["lookup_not_found"], "skipped")


def test_a_missing_one_is_refused_though_what_it_follows_changes(cloud, project):
    project.apply({"network": net()})
    cloud.clear()
    retagged = under_a_new_network("absent") | {"network": net(tags={"Team": "web"})}
    assert project.apply(retagged, status=1).codes() == ["lookup_not_found"]
    assert cloud.sent == []


def test_an_object_that_becomes_a_lookup_is_released(cloud, project):
    project.apply({"q": queue()})
    assert project.apply({"q": lookup("queue", name="orders")}).changes == ["release q"]
    assert project.apply({}).changes == []
    assert cloud.inventory() == [("memory.queue", "orders", None)]
    assert project.apply({"q": queue()}, status=1).codes() == ["conflict"]


def test_the_order_of_deletes_carries_through_one(cloud, project):
    def built_in_part(call):
        if str(call) == "create shop":
            cloud.plant("memory.part", {"name": "default", "parent": cloud.named("shop").id}, {"note": "built in"})

    cloud.after = built_in_part
    project.apply(under_a_new_network("default"))
    plan = project.run("destroy", "--dry-run", "--format", "json")
    assert plan.change("delete", "network")["after"] == [plan.change("delete", "p")["id"]]


def test_a_destroy_is_refused_while_a_retagged_lookup_hides_our_objects(cloud, project):
    network = plant_network(cloud)
    project.apply({"net": lookup("net", tags={"Name": "company"}), "ours": part("ours"), "jobs": queue()})
    network.properties["tags"] = {"Name": "core"}
    refused = project.run("destroy", "--yes", "--format=json", status=1)
    assert (refused.codes(), cloud.named("ours").id in refused.stderr) == (["lookup_not_found"], True)
    project.commit({"net": lookup("net", tags={"Name": "core"}), "ours": part("ours"), "jobs": queue()})
    project.run("destroy", "--yes")
    assert list(cloud.owners()) == ["core"]


def test_a_lookup_that_is_gone_with_all_that_was_in_it_stops_no_destroy(cloud, project):
    plant_network(cloud)
    project.apply({"net": lookup("net", tags={"Name": "company"}), "ours": part("ours"), "jobs": queue()})
    for name in ("ours", "company"):
        cloud.remove(name)
    project.run("destroy", "--yes")
    assert cloud.owners() == {}


def test_what_an_api_lists_against_the_key_is_not_found(cloud, project, monkeypatch):
    plant_network(cloud)
    monkeypatch.setattr(Net, "_matches", lambda *_: True)
    assert project.apply({"net": net(adopt=True)}).changes == ["create net"]
