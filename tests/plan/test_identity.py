"""Which object a declaration means, and what a changed key or property does to it."""

from tests.support.memory.resources import HEADER, box, net, node, part, queue, queue_names, queues, stack
from tests.support.resources import OURS, ref


def net_ids(cloud):
    return {thing.name: thing.id for thing in cloud.things.values() if thing.type == "memory.net"}


def test_renaming_an_address_and_moving_it_to_another_file_changes_nothing(project, cloud):
    project.apply({"net": net("shop"), "firewall": part("firewall")})
    cloud.clear()
    project.write({"more/network.yaml": {"resources": {"network": net("shop")}}})
    assert project.apply({"web": part("firewall", "network")}, "include: [more/*.yaml]").changes == []
    assert cloud.sent == []


def test_drift_is_repaired_and_what_was_never_declared_is_left(project, cloud):
    project.apply({"jobs": queue("jobs", delay_seconds=5), "gone": queue("gone")})
    project.commit_files({"README": "unrelated"})
    cloud.edit("jobs", delay_seconds=9, timeout_seconds=77, tags={"cost": "theirs"})
    cloud.remove("gone")
    result = project.reconcile()
    assert [(c["action"], c["reason"], c["diff"]) for c in result.document["changes"]] == [
        ("update", "drift", {"delay_seconds": {"before": 9, "after": 5}}),
        ("create", "drift", {}),
    ]
    assert cloud.value("jobs", "timeout_seconds") == 77
    assert (cloud.value("jobs", "tags"), cloud.named("jobs").owner) == ({"cost": "theirs"}, OURS)
    assert project.reconcile().changes == []


def test_a_dropped_value_is_reset_only_while_history_declared_it(project, cloud):
    project.apply({"jobs": queue("jobs", delay_seconds=5, timeout_seconds=60, tags={"a": "1", "b": "1"})})
    cloud.edit("jobs", timeout_seconds=77, tags={"a": "1", "b": "by hand"})
    project.commit(queues("jobs"))
    result = project.apply(queues("jobs", "other"))
    assert result.change("update", "jobs")["reason"] == "history"
    assert (cloud.value("jobs", "delay_seconds"), cloud.value("jobs", "timeout_seconds")) == (0, 77)
    assert (cloud.value("jobs", "tags"), cloud.named("jobs").owner) == ({"b": "by hand"}, OURS)


def test_a_changed_tag_key_is_changed_in_place_even_across_skipped_runs(project, cloud):
    project.apply({"net": net("one"), "firewall": part("firewall")})
    before = net_ids(cloud)["one"]
    project.commit({"net": net("two"), "firewall": part("firewall")})
    result = project.apply({"net": net("three"), "firewall": part("firewall")})
    assert result.changes == ["update net"]
    assert net_ids(cloud) == {"three": before}


def test_a_commit_without_the_address_ends_matching_by_address(project, cloud):
    project.apply({"net": net("one"), **queues("jobs")})
    project.commit(queues("jobs"))
    assert project.apply({"net": net("two"), **queues("jobs")}).changes == ["create net", "delete net"]


def test_an_old_child_is_found_through_its_parents_new_key(project, cloud):
    project.apply({"net": net("one"), "firewall": part("firewall")})
    cloud.fail("delete", "memory.part")
    assert project.apply({"net": net("two")}, status=1).changes == ["update net", "delete firewall"]
    cloud.heal()
    assert project.reconcile().changes == ["delete firewall"]
    assert cloud.inventory() == [("memory.net", "two", OURS)]


def test_a_changed_name_makes_the_new_object_and_repoints_before_it_deletes(project, cloud):
    def version(name):
        return {"dead": queue(name), "jobs": queue("jobs", overflow=ref("dead", "link"))}

    project.apply(version("dead-1"))
    cloud.clear()
    result = project.apply(version("dead-2"))
    assert [(c["action"], c["after"]) for c in result.document["changes"]] == [
        ("create", []),
        ("update", ["c1"]),
        ("delete", ["c2"]),
    ]
    assert cloud.sent == ["create dead-2", "update jobs", "delete dead-1"]
    assert "dead-2" in cloud.value("jobs", "overflow")


def test_a_replacement_spreads_to_what_cannot_be_repointed(project, cloud):
    project.apply(stack())
    before = net_ids(cloud)["shop"]
    result = project.apply(stack(net=net("shop", size=1)))
    assert result.changes == ["replace net", "replace web", "replace firewall", "replace server"]
    assert result.change("replace", "net")["diff"] == {"size": {"before": 0, "after": 1, "forces_replace": True}}
    assert result.change("replace", "web")["diff"] == {
        "home": {"before": before, "after": None, "unknown": True, "forces_replace": True}
    }
    assert net_ids(cloud)["shop"] != before
    assert (len(cloud.inventory()), cloud.breaches, project.reconcile().changes) == (5, [], [])


def test_a_replacement_is_planned_after_a_long_history(project, cloud):
    project.apply(stack())
    for number in range(20):
        project.commit(stack(jobs=queue("jobs", delay_seconds=number)))
    project.commit(stack(net=net("shop", size=1)))
    assert project.plan().changes == ["replace net", "replace web", "replace firewall", "replace server"]


def test_a_new_tag_key_with_an_immutable_change_is_a_create_and_a_delete(project, cloud):
    project.apply(stack())
    result = project.apply(stack(net=net("shop-2", size=1)))
    assert sorted(result.changes) == [
        "create firewall",
        "create net",
        "delete firewall",
        "delete net",
        "replace server",
        "replace web",
    ]
    assert result.changes[-1] == "delete net"
    assert (list(net_ids(cloud)), cloud.breaches, project.reconcile().changes) == (["shop-2"], [], [])


def test_a_replace_that_a_survivor_would_block_is_refused_with_a_way_out(project, cloud):
    project.apply(stack())
    cloud.clear()
    result = project.apply(stack(firewall=part("firewall", size=1)), status=1)
    assert (result.codes(), cloud.sent) == (["in_use"], [])
    assert "server" in result.stderr and "new key" in result.stderr
    assert project.apply(stack(firewall=part("firewall-2", size=1))).changes == [
        "create firewall",
        "update server",
        "delete firewall",
    ]


def test_deleting_what_a_kept_object_is_in_is_refused(project, cloud):
    project.apply({"net": net("shop"), "web": node("web", deletion="keep"), **queues("jobs")})
    cloud.clear()
    assert (project.apply(queues("jobs"), status=1).codes(), cloud.sent) == (["in_use"], [])


def test_swapped_keys_are_refused_and_stay_refused(project, cloud):
    project.apply({"a": box("one", size=1), "b": box("two", size=2), **queues("jobs")})
    swapped = {"a": box("two", size=1), "b": box("one", size=2)}
    cloud.clear()
    assert project.apply(swapped | queues("jobs"), status=1).codes() == ["keys_swapped"] * 2
    assert project.apply(swapped | queues("jobs", "more"), status=1).codes() == ["keys_swapped"] * 2
    assert cloud.sent == []


def test_two_declarations_of_one_object_are_an_error(project, cloud):
    twice = HEADER + "  same: {type: memory, default_tags: {a: b}}\n"
    result = project.apply({"a": queue("jobs"), "b": queue("jobs", provider="same")}, header=twice, status=1)
    assert (result.codes(), queue_names(cloud)) == (["duplicate_identity"], [])


def test_a_tag_key_that_would_match_another_declaration_is_refused(project, cloud):
    narrow = net("shop", size=1) | {"key": {"tags": {"Name": "shop", "tier": "data"}}}
    result = project.apply({"broad": net("shop"), "narrow": narrow}, status=1)
    assert (result.codes(), cloud.sent) == (["overlapping_keys"], [])


def test_two_live_matches_are_an_error_unless_exactly_one_is_ours(project, cloud):
    def plant(owner=None):
        cloud.plant("memory.net", {}, {"tags": {"Name": "shop"}, "size": 9}, owner)

    project.apply({"net": net("shop")})
    plant()
    assert project.reconcile().changes == []
    plant(OURS)
    cloud.clear()
    assert project.reconcile(status=1).codes() == ["ambiguous_key"]
    assert project.apply({}, status=1).codes() == ["ambiguous_key"]
    assert cloud.sent == []


def test_depends_on_orders_creates_and_reverses_for_deletes(project, cloud):
    chain = {"c": queue("c", depends_on=["b"]), "b": queue("b", depends_on=["a"]), "a": queue("a")}
    assert project.apply(chain | queues("stays")).changes[:3] == ["create a", "create b", "create c"]
    cloud.clear()
    project.apply(queues("stays"))
    assert cloud.sent == ["delete c", "delete b", "delete a"]


def test_a_failure_stops_its_dependents_and_the_last_deletes_and_nothing_else(project, cloud):
    project.apply(queues("old", "stays"))
    cloud.fail("create", "web")
    result = project.apply(stack(stays=queue("stays")), status=1)
    assert {change["address"]: change["status"] for change in result.document["changes"]} == {
        "net": "done",
        "web": "failed",
        "firewall": "done",
        "server": "skipped",
        "jobs": "done",
        "old": "skipped",
    }
    assert "create of web failed" in result.stderr and "old" in queue_names(cloud)
    cloud.heal()
    assert project.reconcile().changes == ["create web", "create server", "delete old"]


def test_one_new_object_declared_by_reference_and_by_id_is_refused_before_it_is_made(project, cloud):
    project.apply({"net": net("shop")})
    by_id = part("firewall") | {"key": {"name": "firewall", "parent": net_ids(cloud)["shop"]}}
    cloud.clear()
    result = project.apply({"net": net("shop"), "a": part("firewall"), "b": by_id}, status=1)
    assert (result.codes(), cloud.sent) == (["duplicate_identity"], [])
