"""A declaration that one commit moves from the project in a/ to the project in b/."""

import pytest

from tests.support.memory.resources import bin_, lookup, net, part, queue, queue_names, queues


def config(name, resources, **settings):
    return {
        "version": 1,
        "project": name,
        "providers": {"memory": settings},
        "resources": resources,
    }


def commit(project, a, b):
    files = {
        f"{name}/gitstate.yaml": config(name, resources)
        for name, resources in (("a", a), ("b", b))
        if resources is not None
    }
    project.commit_files(files)


MOVED = {"files": bin_("files", deletion="protect"), "net": net("shop", deletion="keep"), "firewall": part("firewall")}


@pytest.mark.parametrize("b_existed", [True, False])
@pytest.mark.parametrize(("order", "action"), [("ab", "release"), ("ba", "adopt")])
def test_a_move_changes_the_owner_and_nothing_else(project, cloud, order, action, b_existed):
    commit(project, MOVED, {} if b_existed else None)
    project.reconcile("-C", "a")
    cloud.named("files").data = 1
    commit(project, {}, MOVED)
    cloud.clear()
    first, second = (project.reconcile("-C", name) for name in order)
    assert (sorted(first.changes), second.changes) == (sorted(f"{action} {address}" for address in MOVED), [])
    assert first.document["diagnostics"] == second.document["diagnostics"] == []
    assert sorted(cloud.sent) == ["mark files", "mark firewall", "mark shop"]
    assert [owner for _, _, owner in cloud.inventory()] == ["b/default"] * 3


@pytest.mark.parametrize("name", ["a", "b"])
def test_a_move_holds_when_its_own_run_was_skipped(project, cloud, name):
    commit(project, queues("jobs"), {})
    project.reconcile("-C", "a")
    commit(project, {}, queues("jobs"))
    commit(project, queues("later_a"), queues("jobs", "later_b"))
    project.reconcile("-C", name)
    assert cloud.named("jobs").owner == "b/default"


def test_a_copy_is_not_a_move(project, cloud):
    commit(project, queues("jobs"), {})
    project.reconcile("-C", "a")
    commit(project, queues("jobs"), queues("jobs"))
    assert project.reconcile("-C", "b", status=1).codes() == ["conflict"]


def test_deletes_are_refused_while_a_changed_sibling_cannot_be_read(project, cloud):
    commit(project, queues("jobs", "stays"), {})
    project.reconcile("-C", "a")
    project.commit_files({"a/gitstate.yaml": config("a", queues("stays")), "b/gitstate.yaml": "resources: ["})
    assert project.reconcile("-C", "a", status=1).codes() == ["sibling_unreadable"]
    commit(project, queues("stays", "unrelated"), None)
    assert project.reconcile("-C", "a", status=1).codes() == ["sibling_unreadable"]
    commit(project, queues("stays"), {})
    assert project.reconcile("-C", "a").changes == ["delete jobs"]


def test_a_sibling_that_was_already_broken_blocks_nothing(project, cloud):
    project.write({"b/gitstate.yaml": "resources: ["})
    commit(project, queues("jobs"), None)
    project.reconcile("-C", "a")
    commit(project, {}, None)
    assert project.reconcile("-C", "a").changes == ["delete jobs"]


def test_a_sibling_in_another_account_is_not_read(project, cloud):
    commit(project, queues("jobs"), None)
    project.reconcile("-C", "a")
    project.write({"b/gitstate.yaml": config("b", {"jobs": queue("jobs")}, account="other-account", profile="theirs")})
    commit(project, {}, None)
    assert (project.reconcile("-C", "a").changes, queue_names(cloud)) == (["delete jobs"], [])


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_move_that_leaves_a_lookup_behind(project, cloud, order):
    commit(project, {"net": net("shop"), "firewall": part("firewall")}, {})
    project.reconcile("-C", "a")
    commit(project, {"net": lookup("net", tags={"Name": "shop"}), "firewall": part("firewall")}, {"net": net("shop")})
    for name in order:
        project.reconcile("-C", name)
    assert cloud.inventory() == [("memory.net", "shop", "b/default"), ("memory.part", "firewall", "a/default")]


def test_what_moved_and_was_then_removed_falls_under_the_new_projects_deletion(project, cloud):
    commit(project, queues("jobs"), {})
    project.reconcile("-C", "a")
    commit(project, {}, {"jobs": queue("jobs", deletion="protect")})
    commit(project, {}, {})
    assert project.reconcile("-C", "a").changes == ["release jobs"]
    assert project.reconcile("-C", "b", status=1).codes() == ["protected"]


def test_a_sibling_that_declared_it_all_along_gets_it_with_a_warning(project, cloud):
    commit(project, queues("jobs"), queues("jobs"))
    project.reconcile("-C", "a")
    commit(project, {}, None)
    assert project.reconcile("-C", "a").codes("warning") == ["handed_over"]
    assert cloud.named("jobs").owner == "b/default"


@pytest.mark.parametrize("in_one_merge", [False, True])
def test_what_the_new_project_has_since_kept_is_not_deleted_by_the_old_one(project, cloud, in_one_merge):
    commit(project, queues("jobs"), {})
    project.reconcile("-C", "a")
    project.git("switch", "--quiet", "--create", "feature")
    commit(project, {}, queues("jobs"))
    kept = config("b", {}) | {"removed": {"jobs": "keep"}}
    project.commit_files({"b/gitstate.yaml": None, "elsewhere/gitstate.yaml": kept})
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-edit", "--no-ff" if in_one_merge else "--ff-only", "feature")
    assert project.reconcile("-C", "a").changes == ["release jobs"]
    assert cloud.named("jobs").owner == "b/default"
