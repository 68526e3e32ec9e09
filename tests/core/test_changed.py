"""`--changed`. tests/soak checks it on random histories."""

import pytest

from tests.support.resources import OURS, queue, ref

HEADER = "version: 1\nproject: shop\n"


def box(name, **properties):
    return {"type": "memory.box", "key": {"name": name}, "properties": properties}


def net(note="", **tags):
    return {"type": "memory.net", "key": {"tags": tags}, "properties": {"note": note}}


OTHERS = {name: box(name, note="declared") for name in ("one", "two", "three")}


def commit(project, resources, top=""):
    return project.commit(OTHERS | resources, top, header=HEADER)


def changed(project, resources, top="", *options, status=0):
    commit(project, resources, top)
    return project.reconcile("--changed", *options, status=status)


def read(result):
    (message,) = [d["message"] for d in result.document["diagnostics"] if d["code"] == "changed_only"]
    return int(message.split()[2])


@pytest.mark.parametrize("size", [5, 60])
def test_one_changed_value_takes_the_same_few_calls_at_any_size(project, aws, size):
    resources = {f"q{n}": queue(f"q{n}") for n in range(size)}
    project.apply(resources)
    project.commit(resources | {"q0": queue("q0", delay_seconds=5)})
    aws.clear()
    assert project.reconcile("--changed").changes == ["update q0"]
    assert len(aws.calls) == 6


def test_it_reads_what_differs_what_that_needs_and_what_depends_on_it(project, cloud):
    chain = {"a": box("a"), "b": box("b", home=ref("a")), "c": box("c", uses=[ref("b")]), "d": box("d", home=ref("a"))}
    assert changed(project, chain).codes("warning") == ["changed_reads_all"]
    cloud.named("one").properties["note"] = cloud.named("d").properties["note"] = "drifted"
    result = changed(project, chain | {"b": box("b", home=ref("a"), note="new")})
    assert (result.changes, read(result), "not seen or repaired" in result.stderr) == (["update b"], 3, True)
    assert read(project.reconcile("HEAD..HEAD", "--changed")) == 0
    assert project.reconcile().changes == ["update one"]


@pytest.mark.parametrize("top", ["", "lock: none"])
def test_it_finishes_skipped_and_failed_commits_even_if_a_later_one_undid_them(project, cloud, top):
    start = {"old": box("old"), "a": box("a", note="first")}
    changed(project, start, top)
    commit(project, start | {"a": box("a", note="second"), "brief": box("brief")}, top)
    project.reconcile("--exclude", "one")
    commit(project, {"a": box("a", note="first"), "new": box("new")}, top)
    result = changed(project, {"a": box("a", note="first"), "new": box("new")}, f"{top}\n# a comment")
    assert sorted(result.changes) == ["create new", "delete brief", "delete old", "update a"]
    assert (read(result), project.plan().changes) == (2, [])


def test_a_parameter_counts_as_changed_when_it_is_set(project, cloud):
    resources = {"app": box("app", note="${{ parameters.tag }}")}
    changed(project, resources, "parameters: [tag]", "--set", "tag=v1")
    result = project.reconcile("HEAD..HEAD", "--changed", "--set", "tag=v2")
    assert (result.changes, read(result)) == (["update app"], 1)


def test_an_object_that_an_unread_key_finds_too_is_not_deleted_or_taken(project, cloud):
    changed(project, {"kept": net(Name="shop")})
    cloud.named("shop").properties["tags"]["Team"] = "web"
    assert changed(project, {"kept": net(Name="shop"), "twin": net(Team="web")}, status=1).codes() == [
        "duplicate_identity"
    ]
    assert changed(project, {"kept": net(Name="shop")}).changes == ["update kept"]  # the tag that twin declared goes
    wider = {"kept": net(Name="shop"), "new": net(Name="shop", Tier="db")}
    assert changed(project, wider, status=1).codes() == ["overlapping_keys"]
    assert cloud.owners()["shop"] == OURS


def test_an_unread_object_that_names_another_by_id_still_blocks_its_delete(project, cloud):
    changed(project, {"used": box("used")})
    user = {"user": box("user", uses=[cloud.named("used").id])}
    changed(project, {"used": box("used")} | user)
    assert changed(project, user, status=1).codes() == ["in_use"]


def test_a_parent_that_drift_replaces_brings_its_other_children_in(project, cloud):
    family = {"a": box("a", size=1), "b": box("b", home=ref("a")), "c": box("c", home=ref("a"))}
    changed(project, family)
    cloud.named("a").properties["size"] = 2
    result = changed(project, family | {"b": box("b", home=ref("a"), note="new")})
    assert result.changes == ["replace a", "replace b", "replace c"]


def test_a_mass_delete_is_judged_against_all_that_is_owned(project, cloud):
    many = {f"b{n}": box(f"b{n}") for n in range(12)}
    changed(project, many)
    assert len(changed(project, dict(list(many.items())[2:])).changes) == 2
    assert changed(project, {}, status=1).codes() == ["mass_delete"]


def test_a_new_removed_entry_reaches_what_was_forgotten_long_ago(project, cloud):
    changed(project, {"old": box("old")})
    changed(project, {}, "removed: {old: forget}")
    changed(project, {}, "# gone")
    assert changed(project, {}, "removed: {old: if_empty}").changes == ["delete old"]


def test_a_saved_plan_and_a_rollback_work_with_it(project, cloud, tmp_path):
    changed(project, {})
    commit(project, {"new": box("new")})
    cloud.named("one").properties["note"] = "drifted"
    project.run("plan", "HEAD~1..HEAD", "--changed", "--out", tmp_path / "plan.json")
    assert project.run("apply", tmp_path / "plan.json", "--yes", "--format", "json").changes == ["create new"]
    broken = {"new": box("new"), "a": box("a"), "b": box("b", size=ref("a"))}
    result = changed(project, broken, "", "--rollback", status=1)
    assert "a" in [change["address"] for change in result.document["rollback"]["changes"]]
    assert sorted(cloud.owners()) == ["new", "one", "three", "two"]
