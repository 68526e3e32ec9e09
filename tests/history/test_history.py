"""The old tree, from every shape that git history takes. `lock: none` keeps the bookmark out of it."""

import pytest

from tests.support.memory.resources import HEADER, header, net, part, queue, queue_names, queues
from tests.support.project import Project

NO_BOOKMARK = "lock: none"
ZERO = "0" * 40


def test_a_root_commit_has_an_empty_base(project, cloud):
    head = project.commit(queues("jobs"))
    document = project.reconcile("HEAD~1..HEAD").document
    assert (document["base"], document["head"], queue_names(cloud)) == (None, head, ["jobs"])


def test_a_skipped_run_is_healed_as_far_back_as_the_look_back_reaches(project, cloud):
    project.apply(queues("stays", "old"), NO_BOOKMARK)
    project.commit(queues("stays"), NO_BOOKMARK)
    for number in range(3):
        project.commit({"stays": queue("stays", delay_seconds=number)}, NO_BOOKMARK)
        project.commit_files({"README": f"not config {number}"})
    assert project.plan("--lookback", "3").changes == ["update stays"]
    assert project.reconcile("--lookback", "4").change("delete", "old")["reason"] == "history"
    assert queue_names(cloud) == ["stays"]


def test_the_look_back_follows_included_files_that_have_since_gone(project, cloud):
    project.write({"parts/old.yaml": {"resources": queues("old")}})
    project.apply(queues("stays"), f"{NO_BOOKMARK}\ninclude: [parts/*.yaml]")
    project.commit_files({"parts/old.yaml": None, "parts/new.yaml": {"resources": queues("new")}})
    project.commit(queues("stays"), NO_BOOKMARK)
    assert project.apply(queues("stays", "more"), NO_BOOKMARK).changes == ["create more", "delete old"]


def test_what_came_and_went_inside_a_range_is_deleted(project, cloud):
    base = project.commit(queues("stays"), NO_BOOKMARK)
    project.apply(queues("stays", "brief"), NO_BOOKMARK)
    project.commit(queues("stays"), NO_BOOKMARK)
    assert project.reconcile(f"{base}..HEAD", "--lookback", "0").changes == ["delete brief"]


def test_a_reverse_range_rolls_back(project, cloud):
    project.apply({"jobs": queue("jobs", delay_seconds=1)})
    project.apply({"jobs": queue("jobs", delay_seconds=2), "mail": queue("mail")})
    assert project.reconcile("HEAD..HEAD~1").changes == ["update jobs", "delete mail"]
    assert (queue_names(cloud), cloud.value("jobs", "delay_seconds")) == (["jobs"], 1)
    assert project.reconcile().changes == ["update jobs", "create mail"]


def test_the_zero_sha_is_an_unknown_base(project, cloud):
    project.apply(queues("stays", "old"), NO_BOOKMARK)
    project.commit(queues("stays"), NO_BOOKMARK)
    result = project.reconcile(f"{ZERO}..HEAD")
    assert (result.document["base"], result.changes) == (None, ["delete old"])


@pytest.mark.parametrize("broken", ["resources: [", HEADER + "resoruces: {}\n", "<<<<<<< HEAD\n", None])
def test_a_broken_commit_in_between_is_skipped_and_never_applied(project, cloud, broken):
    project.apply(queues("stays", "old"), NO_BOOKMARK)
    project.commit_files({"gitstate.yaml": broken})
    assert project.reconcile(status=1).changes == []
    result = project.apply(queues("stays"), NO_BOOKMARK)
    assert (result.changes, result.codes("warning")) == (["delete old"], ["commit_skipped"] if broken else [])


def test_a_broken_commit_does_not_end_matching_by_address(project, cloud):
    project.apply({"net": net("one")})
    project.commit_files({"gitstate.yaml": "resources: ["})
    assert project.apply({"net": net("two")}).changes == ["update net"]


def test_an_old_value_that_todays_rules_refuse_blocks_nothing(project, cloud):
    project.apply(queues("stays", "old"), NO_BOOKMARK)
    project.commit({"stays": queue("stays", policy="not JSON"), "old": queue("old", delay_seconds=10**6)}, NO_BOOKMARK)
    result = project.apply(queues("stays"), NO_BOOKMARK)
    assert (result.changes, result.codes("warning")) == (["delete old"], [])


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_merged_branch_is_applied_and_keeps_what_main_gained(project, cloud, how):
    project.write({"parts/main.yaml": {"resources": queues("stays")}})
    project.apply(queues("old"), f"{NO_BOOKMARK}\ninclude: [parts/*.yaml]")
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(queues("new"), f"{NO_BOOKMARK}\ninclude: [parts/*.yaml]")
    project.git("switch", "--quiet", "main")
    project.commit_files({"parts/main.yaml": {"resources": queues("stays", "gained")}})
    project.reconcile()

    preview = project.run("plan", "main...feature", "--format", "json")
    assert (preview.changes, preview.document["head"]) == (
        ["create new", "delete old"],
        project.git("rev-parse", "feature"),
    )
    assert project.reconcile("main...feature", status=1).codes() == ["bad_range"]

    project.git("merge", "--quiet", "--no-commit", how, "feature")
    project.commit_files({})
    assert project.reconcile().changes == ["create new", "delete old"]
    assert queue_names(cloud) == ["gained", "new", "stays"]


def test_what_a_merged_branch_declared_only_for_a_while_is_deleted(project, cloud):
    project.apply(queues("stays"), NO_BOOKMARK)
    project.git("switch", "--quiet", "--create", "feature")
    project.apply(queues("stays", "trial"), NO_BOOKMARK)
    project.commit(queues("stays", "final"), NO_BOOKMARK)
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "feature")
    assert project.reconcile().changes == ["create final", "delete trial"]


def test_a_preview_of_a_conflicting_merge_is_an_error(project, cloud):
    project.commit(queues("a"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(queues("b"))
    project.git("switch", "--quiet", "main")
    project.commit(queues("c"))
    result = project.plan("main...feature", status=1)
    assert result.codes() == ["merge_conflict"] and "gitstate.yaml" in result.stderr


def test_a_shallow_clone_is_deepened(project, cloud, tmp_path):
    project.apply(queues("stays", "old"), NO_BOOKMARK)
    project.commit(queues("stays"), NO_BOOKMARK)
    project.commit(queues("stays", "new"), NO_BOOKMARK)
    clone = project.clone(tmp_path / "clone", "--depth=1")
    refs = clone.git("for-each-ref")
    assert clone.reconcile().changes == ["create new", "delete old"]
    assert clone.git("for-each-ref") == refs


def test_a_shallow_clone_that_cannot_be_deepened_names_the_fix(project, cloud, tmp_path):
    project.commit(queues("old"))
    project.commit(queues("new"))
    clone = project.clone(tmp_path / "clone", "--depth=1")
    clone.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    result = clone.reconcile(status=1)
    assert (result.codes(), cloud.calls) == (["shallow_clone"], [])
    assert "fetch-depth: 0" in result.stderr


def test_the_base_of_a_force_push_is_fetched(project, cloud, tmp_path):
    project.commit(queues("stays"), NO_BOOKMARK)
    project.apply(queues("stays", "old"), NO_BOOKMARK)
    before = project.git("rev-parse", "HEAD")
    project.git("reset", "--quiet", "--hard", "HEAD~1")
    project.commit(queues("stays", "new"), NO_BOOKMARK)
    clone = project.clone(tmp_path / "clone")
    assert clone.reconcile(f"{before}..HEAD").changes == ["create new", "delete old"]
    assert clone.reconcile(f"{'1' * 40}..HEAD", status=1).codes() == ["bad_range"]


def test_a_project_is_followed_when_its_folder_moves(project, cloud):
    project.commit(queues("stays", "old"), NO_BOOKMARK, path="infra/gitstate.yaml")
    project.reconcile(folder="infra")
    project.commit(queues("stays"), NO_BOOKMARK, path="infra/gitstate.yaml")
    project.git("mv", "infra", "déplacé [new]")
    project.commit(queues("other"), header=header("other"), path="infra/gitstate.yaml")
    project.commit_files({"README": "unrelated"})
    assert project.reconcile("-C", "déplacé [new]").changes == ["delete old"]
    assert project.run("-C", "déplacé [new]", "plan", "--format", "json").changes == []


def test_a_changed_region_makes_the_new_objects_and_deletes_the_old_ones(project, cloud):
    project.apply(queues("jobs"))
    result = project.apply(queues("jobs"), header=header(region="west"))
    assert [(change["action"], change["scope"]) for change in result.document["changes"]] == [
        ("create", "memory/west"),
        ("delete", "memory"),
    ]
    assert (queue_names(cloud), queue_names(cloud.at("memory/west"))) == ([], ["jobs"])


def test_a_changed_account_is_cleaned_up_with_the_old_commits_credentials(project, cloud):
    project.apply(queues("jobs"), header=header(profile="other"))
    assert queue_names(cloud.at("other-account")) == ["jobs"]
    assert project.apply(queues("jobs")).changes == ["create jobs", "delete jobs"]
    assert (cloud.at("other-account").inventory(), queue_names(cloud)) == ([], ["jobs"])


def test_an_old_account_that_is_out_of_reach_is_an_error_until_it_is_forgotten(project, cloud):
    project.commit(queues("jobs"), header=header(account="other-account"))
    result = project.apply(queues("jobs"), status=1)
    assert (result.codes(), cloud.sent) == (["unreadable"], [])
    assert "jobs: forget" in result.stderr
    result = project.apply(queues("jobs"), "removed: {jobs: forget}")
    assert (result.changes, result.document["diagnostics"]) == (["create jobs"], [])


def test_a_mistyped_account_is_got_past_with_the_range_that_the_refusal_shows(project, cloud):
    project.commit(queues("jobs"), header=header(account="memroy"))
    span = project.apply(queues("jobs"), status=1).stderr.split()[-1]
    assert project.reconcile(span).changes == ["create jobs"]


def test_a_profile_that_is_gone_is_no_obstacle_when_the_account_was_pinned(project, cloud):
    project.apply(queues("stays", "old"))
    project.commit(queues("stays", "old"), header=header(account="memory", profile="gone"))
    assert project.apply(queues("stays")).changes == ["delete old"]


def test_a_failed_read_of_what_only_the_look_back_names_skips_its_delete_and_its_parents(project, cloud):
    project.apply({"net": net("shop"), "firewall": part("firewall"), **queues("stays", "old")}, NO_BOOKMARK)
    project.commit(queues("stays"), NO_BOOKMARK)
    cloud.fail("read", "memory.part")
    cloud.clear()
    assert (project.reconcile(status=1).codes(), cloud.sent) == (["unreadable"], [])
    result = project.apply(queues("stays", "new"), NO_BOOKMARK)
    assert (result.changes, result.codes("warning")) == (["create new", "delete old"], ["unreadable"])
    cloud.heal()
    assert project.reconcile().changes == ["delete firewall", "delete net"]


def test_only_commits_are_applied_and_plan_previews_the_working_tree(project, cloud):
    project.write({"parts/a.yaml": {"resources": queues("a")}})
    project.commit({}, "include: [parts/*.yaml]")
    project.write({"parts/b.yaml": {"resources": queues("b")}, "notes.txt": "not config"})
    result = project.reconcile()
    assert (result.changes, result.codes("warning")) == (["create a"], ["uncommitted_changes"])
    assert "parts/b.yaml" in result.stderr and "notes.txt" not in result.stderr
    preview = project.run("plan", "--format", "json")
    assert (preview.changes, preview.document["head"], queue_names(cloud)) == (["create b"], None, ["a"])
    assert project.git("status", "--porcelain").split() == ["??", "notes.txt", "??", "parts/b.yaml"]


def test_a_profile_that_is_gone_is_no_obstacle_when_the_head_finds_the_same_objects(project, cloud):
    project.apply(queues("jobs"))
    project.commit(queues("jobs"), header=header(profile="gone"))
    assert project.apply(queues("jobs")).document["diagnostics"] == []


def test_inside_a_hook_of_a_linked_worktree_it_runs_the_project_it_is_given(project, cloud, tmp_path, monkeypatch):
    project.commit(queues("production"))
    project.commit(queues("trial"), header=header("sandbox"), path="sandbox/gitstate.yaml")
    project.git("worktree", "add", "--quiet", "--detach", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked")
    monkeypatch.setenv("GIT_DIR", linked.git("rev-parse", "--absolute-git-dir"))
    assert linked.reconcile("-C", "sandbox").changes == ["create trial"]


def test_a_partial_clone_works_and_without_its_remote_is_an_error(project, cloud, tmp_path):
    project.git("config", "uploadpack.allowFilter", "true")
    project.apply(queues("stays", "old"), NO_BOOKMARK)
    project.commit(queues("stays"), NO_BOOKMARK)
    online, offline = (project.clone(tmp_path / name, "--filter=blob:none") for name in ("online", "offline"))
    offline.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    assert "partial clone" in offline.reconcile(status=1).stderr
    assert online.reconcile().changes == ["delete old"]


def test_plan_works_before_the_first_commit_and_after_an_unstaged_move(project, cloud):
    project.write({"infra/gitstate.yaml": HEADER})
    assert project.run("plan", "-C", "infra", "--format", "json").changes == []
    project.commit(queues("old"), path="infra/gitstate.yaml")
    project.reconcile("-C", "infra")
    (project.path / "infra").rename(project.path / "moved")
    project.write({"moved/gitstate.yaml": HEADER})
    assert project.run("plan", "-C", "moved", "--format", "json").changes == ["delete old"]
