"""`--changed`. tests/soak checks it on random histories."""

import pytest

from tests.support.memory.provider import Box, Kind
from tests.support.memory.resources import box
from tests.support.resources import OURS, ref

HEADER = "version: 1\nproject: shop\n"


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
def test_one_changed_value_takes_the_same_few_calls_at_any_size(project, cloud, monkeypatch, size):
    asked = []
    resources = {f"q{n}": box(f"q{n}") for n in range(size)}
    project.apply(resources)
    project.commit(resources | {"q0": box("q0", note="new")})
    cloud.clear()
    monkeypatch.setattr(Box, "find", lambda self, queries: asked.extend(queries) or Kind.find(self, queries))
    assert project.reconcile("--changed").changes == ["update q0"]
    assert [call.verb for call in cloud.calls] == ["connect", "read", "read", "update"]
    assert [query.key["name"] for query in asked] == ["q0", "q0"]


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
    result = changed(
        project, {"a": box("a", note="first"), "new": box("new")}, f"{top}\n# a comment", "--lookback", "2"
    )
    assert sorted(result.changes) == ["create new", "delete brief", "delete old", "update a"]
    assert (read(result), project.plan().changes) == (2, [])


def test_a_number_that_becomes_text_counts_by_its_spelling(project, cloud):
    for number in ("1", "1.0", "1.00"):
        joined = "${{ [resources.a.id, vars.number] | join('-') }}"
        changed(project, {"a": box("a"), "b": box("b", note=joined)}, f"variables: {{number: {number}}}")
        assert cloud.named("b").properties["note"].endswith(f"-{number}")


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


def test_a_parent_that_has_drifted_brings_its_other_children_in_unless_they_would_be_replaced(project, cloud):
    family = {"a": box("a", size=1), "b": box("b", home=ref("a")), "c": box("c", home=ref("a"))}
    changed(project, family)
    cloud.named("a").properties["size"] = 2
    result = changed(project, family | {"b": box("b", home=ref("a"), note="new")}, status=1)
    assert (result.changes, result.codes()) == (["replace a", "replace b", "replace c"], ["changed_spreads"])
    for name in family:
        del cloud.things[cloud.named(name).id]
    assert project.reconcile("--changed").changes == ["create a", "create b", "create c"]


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


def part(parent, name="rule", **properties):
    return {"type": "memory.part", "key": {"name": name, "parent": ref(parent)}, "properties": properties}


def refused(project, resources, top=""):
    """The codes of a refusal that a full run gives too."""
    codes = changed(project, resources, top, status=1).codes()
    assert codes == project.plan(status=1).codes()
    return codes


def test_a_reference_follows_its_address_to_another_object(project, cloud):
    user = {"user": box("user", uses=[ref("live")])}
    changed(project, {"live": box("blue"), "spare": box("green")} | user)
    assert changed(project, {"live": box("green"), "spare": box("blue")} | user).changes == ["update user"]


def test_swapped_keys_are_refused_when_only_one_object_differs(project, cloud):
    changed(project, {"a": box("a", size=1), "b": box("b", size=1)})
    assert refused(project, {"a": box("b", size=2), "b": box("a", size=1)}) == ["keys_swapped"]


def test_a_second_declaration_of_an_unchanged_identity_is_refused(project, cloud):
    top, twin = "providers: {other: {type: memory, password: other}}", box("a") | {"provider": "other"}
    changed(project, {"a": box("a")}, top)
    assert refused(project, {"_twin": twin, "a": box("a")}, top) == ["duplicate_identity"]


@pytest.mark.parametrize("user", [{"user": box("user") | {"ignore": ["home"]}}, {}], ids=["declared", "released"])
def test_an_object_that_still_holds_what_it_once_declared_blocks_its_delete(project, cloud, user):
    changed(project, {"used": box("used"), "user": box("user", home=ref("used")) | {"deletion": "keep"}})
    changed(project, {"used": box("used")} | user)
    assert refused(project, user) == ["in_use"]


def test_before_a_delete_only_the_drift_that_holds_it_is_repaired(project, cloud):
    changed(project, {"used": box("used"), "user": box("user", uses=[])})
    cloud.named("user").properties["uses"] = [cloud.named("used").id]
    cloud.named("one").properties["note"] = "drifted"
    assert changed(project, {"user": box("user", uses=[])}).changes == ["update user", "delete used"]


def test_an_excluded_resource_holds_back_what_it_once_needed(project, cloud):
    changed(project, {"used": box("used"), "user": net(Name="user") | {"depends_on": ["used"]}})
    changed(project, {"used": box("used"), "user": net(Name="user")})
    assert changed(project, {"user": net(Name="user")}, "", "--exclude", "user").changes == []
    assert project.plan("--exclude", "user").changes == []


def test_objects_that_are_gone_do_not_dilute_a_mass_delete(project, cloud):
    changed(project, {"a": box("a"), "b": box("b")})
    for name in OTHERS:
        del cloud.things[cloud.named(name).id]
    assert refused(project, {}) == ["mass_delete"]


def test_children_come_back_in_reach_with_a_forgotten_parent(project, cloud):
    changed(project, {"old": box("old"), "child": part("old")})
    changed(project, {}, "removed: {old: forget}")
    changed(project, {}, "# gone")
    assert changed(project, {}, "removed: {old: keep}").changes == ["release old", "delete child"]


def test_a_new_secret_that_it_comes_across_reaches_all_its_users(project, cloud, monkeypatch):
    users = {"role": box("role", note="${{ secrets.KEY }}"), "app": box("app", note="${{ secrets.KEY }}")}
    users["copy"] = box("copy", note=ref("role", "note"))
    monkeypatch.setenv("GITSTATE_SECRET_KEY", "the first")
    changed(project, users)
    monkeypatch.setenv("GITSTATE_SECRET_KEY", "the second")
    result = changed(project, users | {"grant": box("grant", uses=[ref("role")])})
    assert (project.plan().changes, result.codes("warning")) == ([], ["changed_only", "changed_spreads"])


def test_without_a_bookmark_the_first_commit_is_not_taken_for_applied(project, cloud):
    commit(project, {}, "lock: none")
    assert len(changed(project, {"new": box("new")}, "lock: none").changes) == 4


def test_alike_keys_under_other_parents_are_not_read(project, cloud):
    family = {name: part(name[-3:]) for name in ("in_one", "in_two")}
    changed(project, family)
    for more in ({"in_one": part("one", note="new")}, {"in_three": part("three")}):
        family |= more
        assert read(changed(project, family)) == 2
    twin = {"type": "memory.part", "key": {"name": "rule", "parent": cloud.named("two").id}}
    assert refused(project, family | {"twin": twin}) == ["duplicate_identity"]


def test_keys_made_from_ids_are_not_read_for_an_update(project, cloud):
    logs = {f"{name}_log": box(f"log-{ref(name)}") for name in OTHERS}
    changed(project, logs)
    assert read(changed(project, logs | {"one_log": box(f"log-{ref('one')}", note="new")})) == 2


def test_a_widened_plan_reads_no_key_twice(project, cloud, monkeypatch):
    changed(project, {"used": box("used"), "user": box("user", uses=[])})
    cloud.named("user").properties["uses"] = [cloud.named("used").id]
    commit(project, {"user": box("user", uses=[])})
    asked, find = [], Box.find
    monkeypatch.setattr(Box, "find", lambda self, queries: asked.extend(queries) or find(self, queries))
    project.plan("--changed")
    assert sorted(query.key["name"] for query in asked) == ["one", "three", "two", "used", "user"]
