import re
import textwrap

import pytest

from tests.support.memory.resources import bin_, box, net, queue, queue_names, queues
from tests.support.resources import OURS


def suggested(result):
    """The `removed` section that a refusal shows, as a user would paste it."""
    return textwrap.dedent(re.search(r"^ +removed:\n(?: {5,}.*\n)+", result.stderr, re.MULTILINE)[0])


def test_protect_outlives_its_block_and_later_commits(project, cloud):
    project.apply({"jobs": queue("jobs", deletion="protect")})
    cloud.clear()
    assert project.apply({}, status=1).codes() == ["protected"]
    assert project.apply(queues("unrelated"), status=1).codes() == ["protected"]
    result = project.apply(queues("unrelated"), 'removed: {"*": force}', status=1)
    assert (result.codes(), cloud.sent) == (["protected"], [])
    assert project.apply(queues("unrelated"), suggested(result)).changes == ["create unrelated", "delete jobs"]


def test_the_newest_declaration_governs_even_if_it_never_ran(project, cloud):
    project.apply({"a": queue("a"), "b": queue("b", deletion="protect"), "c": queue("c")})
    project.commit({"a": queue("a", deletion="keep"), "b": queue("b"), "c": queue("c")})
    assert project.apply(queues("c")).changes == ["release a", "delete b"]
    assert (queue_names(cloud), cloud.named("a").owner) == (["a", "c"], None)


@pytest.mark.parametrize("policy", ["protect", "keep"])
def test_deletion_governs_replace(project, cloud, policy):
    project.apply({"data": box("data", deletion=policy)})
    cloud.clear()
    result = project.apply({"data": box("data", size=1, deletion=policy)}, status=1)
    assert (result.codes(), cloud.sent) == (["protected"], [])
    assert "deletion: if_empty" in result.stderr


def test_protect_covers_the_old_object_of_a_changed_key_and_destroy(project, cloud):
    project.apply({"jobs": queue("jobs", deletion="protect")})
    refusal = project.run("destroy", "--yes", status=1)
    assert "deletion: if_empty" in refusal.stderr
    result = project.apply({"jobs": queue("jobs-2", deletion="protect")}, status=1)
    project.apply({"jobs": queue("jobs-2", deletion="protect")}, suggested(result))
    project.run("destroy", "--yes", status=1)
    assert queue_names(cloud) == ["jobs-2"]


def test_every_object_that_holds_data_is_reported_together_with_the_line_that_allows_it(project, cloud):
    project.apply({"files": bin_("files"), "data": box("data"), **queues("jobs", "stays")})
    for name in ("files", "data", "jobs"):
        cloud.named(name).data = 1
    cloud.clear()
    result = project.apply(queues("stays", "new"), status=1)
    assert (result.codes(), cloud.sent) == (["holds_data"] * 3, [])
    assert all(f"{address}: force" in result.stderr for address in ("files", "data", "jobs"))
    project.apply(queues("stays"), "removed: {files: force, data: force, jobs: force}")
    assert cloud.inventory() == [("memory.queue", "stays", OURS)]


def test_data_that_arrives_after_the_plan_stops_the_delete(project, cloud):
    def put(call):
        if call.verb == "create":
            cloud.named("data").data = 1

    project.apply({"data": box("data")})
    cloud.after = put
    assert project.apply(queues("new"), status=1).change("delete", "data")["status"] == "failed"
    assert cloud.named("data").data == 1


def test_deletion_force_deletes_the_contents_too(project, cloud):
    project.apply({"files": bin_("files", deletion="force")})
    cloud.named("files").data = 1
    assert (project.apply({}).changes, cloud.inventory()) == (["delete files"], [])


def test_removed_keeps_forgets_and_still_counts_after_it_has_left_the_config(project, cloud):
    project.apply({"mail": box("mail"), **queues("kept", "stays")})
    project.commit(queues("stays"), "removed: {kept: keep, mail: forget}")
    cloud.clear()
    assert project.apply(queues("stays")).changes == ["release kept"]
    assert not [call for call in cloud.calls if call.type == "memory.box"]
    assert cloud.inventory() == [
        ("memory.box", "mail", OURS),
        ("memory.queue", "kept", None),
        ("memory.queue", "stays", OURS),
    ]


def test_in_removed_only_the_star_is_special_and_it_never_deletes_what_was_kept(project, cloud):
    looped = queue("q-${{ each.key }}") | {"for_each": ["a", "b"]}
    project.apply({"q": looped, "qa": queue("qa"), "held": queue("held", deletion="keep")})
    result = project.apply({}, 'removed: {"q[a]": keep, "q[*]": forget, "*": force}')
    assert sorted(result.changes) == ["delete qa", "release held", "release q[a]"]


@pytest.mark.parametrize(
    ("before", "after", "refused"),
    [(1, 0, False), (2, 0, True), (10, 1, False), (11, 1, True), (34, 24, False), (33, 23, True)],
)
def test_the_mass_delete_guard(project, cloud, before, after, refused):
    def apply(count, top="", status=0):
        return project.apply({f"b{number}": box(f"b{number}") for number in range(count)}, top, status=status)

    apply(before)
    result = apply(after, status=int(refused))
    assert len(cloud.things) == (before if refused else after)
    if refused:
        project.commit_files({"README": "unrelated"})
        assert project.reconcile(status=1).codes() == ["mass_delete"]
        assert len(project.plan("--allow-mass-delete").changes) == before - after
        apply(after, suggested(result))
        assert len(cloud.things) == after


def test_destroy_is_not_subject_to_the_mass_delete_guard(project, cloud):
    project.apply(queues("a", "b", "left_over"))
    project.commit(queues("a", "b"))
    assert len(project.run("destroy", "--dry-run", "--format", "json").changes) == 3
    project.run("destroy", "--yes")
    assert cloud.inventory() == []


def test_exclude_leaves_out_an_address_its_dependents_and_its_refusals(project, cloud):
    parent = {"dead": queue("dead"), "old": queue("old", deletion="protect", depends_on=["dead"])}
    project.apply(parent | queues("stays", "gone"))
    cloud.plant("memory.queue", {"name": "theirs"}, {}, stranger=True)
    project.commit(
        {"theirs": queue("theirs"), "after": queue("after", depends_on=["theirs"]), **queues("stays", "new")}
    )
    assert sorted(project.reconcile(status=1).codes()) == ["conflict", "protected"]
    assert project.reconcile("--exclude", "theirs", "--exclude", "old").changes == ["create new", "delete gone"]
    assert queue_names(cloud) == ["dead", "new", "old", "stays", "theirs"]
    assert "`theirs`" in project.reconcile("--exclude", "thiers", status=1).stderr


def test_excluding_a_changed_key_keeps_the_old_object(project, cloud):
    project.apply(queues("jobs"))
    project.commit({"jobs": queue("jobs-2")})
    assert (project.reconcile("--exclude", "jobs").changes, queue_names(cloud)) == ([], ["jobs"])


def test_a_forgotten_object_is_not_deleted_through_an_older_key_that_matches_it(project, cloud):
    project.apply({"old": net("old") | {"key": {"tags": {"Team": "web"}}}})
    project.apply({})
    project.apply({"net": net("shop", tags={"Team": "web"})})
    assert project.apply({}, "removed: {net: forget}").changes == []
    assert cloud.inventory() == [("memory.net", "shop", OURS)]


def test_a_later_pattern_does_not_delete_what_was_forgotten(project, cloud):
    project.apply(queues("a", "b", "jobs"))
    project.apply(queues("a", "b"), "removed: {jobs: forget}")
    assert project.apply({}, 'removed: {"*": if_empty}').changes == ["delete a", "delete b"]


@pytest.mark.parametrize(("written", "meant"), [("job", "`jobs`"), ("q", "`q[*]`")])
def test_a_keep_that_matches_nothing_stops_the_delete_that_it_was_meant_to(project, cloud, written, meant):
    project.apply({"q": queue("q-${{ each.key }}") | {"for_each": ["a"]}, **queues("jobs", "stays")})
    result = project.apply(queues("stays"), f"removed: {{{written}: keep}}", status=1)
    assert result.codes() == ["removed_matches_nothing"] and meant in result.stderr
    assert (
        project.apply(queues("stays", "unrelated"), f"removed: {{{written}: keep}}", status=1).codes() == result.codes()
    )


def test_naming_one_object_does_not_allow_deleting_them_all(project, cloud):
    project.apply(queues("a", "b", "c"))
    assert project.apply({}, "removed: {a: force}", status=1).codes() == ["mass_delete"]


def test_the_mass_delete_guard_allows_a_second_attempt_at_what_it_allowed(project, cloud):
    project.apply({"kept": queue("kept", deletion="keep"), **queues("a", "b")})
    cloud.fail("delete", "memory.queue")
    assert project.apply({}, status=1).codes() == ["change_failed"] * 2
    cloud.heal()
    assert project.reconcile().changes == ["delete a", "delete b"]


def test_destroying_a_misspelled_environment_is_an_error(project, cloud):
    project.commit(queues("jobs"), "environments: {prod: {}}")
    assert "`prod`" in project.run("destroy", "--env", "prdo", "--yes", status=1).stderr


def test_a_removed_entry_for_another_environments_resource_blocks_nothing(project, cloud):
    environments = "environments: {dev: {}, prod: {}}"
    audit = queue("audit") | {"when": "${{ environment == 'prod' }}"}
    project.commit({"audit": audit, **queues("old")}, environments)
    project.reconcile("--env", "dev")
    project.commit({}, f"{environments}\nremoved: {{audit: keep}}")
    result = project.reconcile("--env", "dev")
    assert (result.changes, result.document["diagnostics"]) == (["delete old"], [])
