"""Which `deletion` governs when a branch and the mainline each had their say."""

import pytest

from tests.support.memory.resources import HEADER, net, part, queue, queue_names, queues

JOBS = queues("jobs")


def jobs(deletion):
    return {"jobs": queue("jobs", deletion=deletion)}


def declare(project, resources):
    """In a file of their own, so that they merge cleanly with changes to the top level."""
    project.commit_files({"resources.yaml": {"resources": resources | queues("stays")}})


def top_level(project, text=""):
    project.commit_files({"gitstate.yaml": f"{HEADER}include: [resources.yaml]\n{text}\n"})


def start(project, resources):
    top_level(project)
    declare(project, resources)
    project.reconcile()


def on_a_branch(project, *steps):
    project.git("switch", "--quiet", "--create", "feature")
    for step in steps:
        declare(project, step)
    project.git("switch", "--quiet", "main")


def merge(project, branch="feature"):
    project.git("merge", "--quiet", "--no-ff", "--no-edit", branch)


@pytest.mark.parametrize(
    ("step", "top"),
    [
        ({"jobs": queue("jobs", deletion="keep")}, ""),
        ({"jobs": queue("jobs", deletion="protect")}, ""),
        ({}, "removed: {jobs: keep}"),
    ],
)
def test_a_policy_that_a_merged_branch_set_on_its_way_counts(project, cloud, step, top):
    project.apply(queues("stays", "jobs"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(queues("stays") | step, top)
    project.commit(queues("stays"))
    project.git("switch", "--quiet", "main")
    expected = ["protected"] if "protect" in str(step) else []
    assert project.plan("main...feature", status=1).codes() == (expected or ["squash_would_delete"])
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "feature")
    project.commit(queues("stays", "unrelated"))
    assert project.reconcile(status=len(expected)).codes() == expected
    assert "jobs" in queue_names(cloud)


def test_what_a_merged_branch_only_inherited_does_not_outrank_the_mainline(project, cloud):
    start = "version: 1\nproject: shop\ninclude: [other.yaml]\n"
    project.write({"other.yaml": {"providers": {"memory": {}}, "resources": queues("stays")}})
    project.apply(queues("jobs"), header=start)
    project.git("switch", "--quiet", "--create", "feature")
    for tag in ("first", "second"):
        providers = {"memory": {"default_tags": {"step": tag}}}
        project.commit_files({"other.yaml": {"providers": providers, "resources": queues("stays")}})
    project.git("switch", "--quiet", "main")
    project.apply({"jobs": queue("jobs", deletion="protect")}, header=start)
    project.commit({}, header=start)
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "feature")
    assert project.reconcile(status=1).codes() == ["protected"]


def test_a_branch_may_lift_the_protection_that_it_saw(project, cloud):
    start(project, jobs("protect"))
    on_a_branch(project, JOBS, {})
    project.commit_files({"README": "unrelated"})
    merge(project)
    assert project.reconcile().changes == ["delete jobs"]


def test_a_lift_that_the_branch_took_back_lifts_nothing(project, cloud):
    start(project, jobs("protect"))
    on_a_branch(project, jobs("force"), jobs("protect"))
    declare(project, {})
    merge(project)
    assert project.reconcile(status=1).codes() == ["protected"]


@pytest.mark.parametrize("promoted", [False, True])
def test_a_branchs_rename_does_not_revive_the_policy_that_it_inherited(project, cloud, promoted):
    start(project, JOBS)
    project.git("branch", "production")
    on_a_branch(project, {"renamed": queue("jobs")}, {})
    top_level(project, "deletion: keep")
    merge(project)
    if promoted:
        project.git("switch", "--quiet", "production")
        merge(project, "main")
    assert project.reconcile().changes == ["release jobs"]


def test_a_branch_that_dropped_and_restored_a_block_does_not_undo_a_forget(project, cloud):
    start(project, JOBS)
    on_a_branch(project, {}, JOBS)
    top_level(project, "removed: {jobs: forget}")
    declare(project, {})
    top_level(project)
    merge(project)
    assert project.reconcile().changes == []


def test_every_commit_of_a_merged_branch_counts_whatever_the_look_back(project, cloud):
    start(project, JOBS)
    on_a_branch(project, jobs("keep"), *({"other": queue("other", delay_seconds=n)} for n in range(55)))
    merge(project)
    assert project.reconcile("--lookback", "0").changes == ["create other", "release jobs"]


@pytest.mark.parametrize("later", [0, 1])
def test_a_value_that_was_applied_from_a_branch_and_then_dropped_is_reset(project, cloud, later):
    project.write({"resources.yaml": {"resources": JOBS | queues("stays")}})
    top_level(project)
    project.git("switch", "--quiet", "--create", "feature")
    declare(project, {"jobs": queue("jobs", delay_seconds=5)})
    project.reconcile()
    declare(project, JOBS)
    project.git("switch", "--quiet", "main")
    project.lose_refs()
    merge(project)
    for _ in range(later):
        project.commit_files({"README": "unrelated"})
    assert project.reconcile().change("update", "jobs")["diff"] == {"delay_seconds": {"before": 5, "after": 0}}


def test_a_child_made_under_a_parent_that_only_a_branch_declared_is_deleted(project, cloud):
    network = {"net": net("shop"), "firewall": part("firewall")}
    start(project, network)
    project.git("switch", "--quiet", "--create", "feature")
    declare(project, network | {"net": net("trial", size=1)})
    cloud.fail("delete", "memory.part")
    project.reconcile(status=1)
    cloud.heal()
    declare(project, network)
    project.git("switch", "--quiet", "main")
    merge(project)
    assert project.reconcile().changes == ["delete firewall", "delete net"]
    assert [name for _, name, _ in cloud.inventory()] == ["shop", "firewall", "stays"]
