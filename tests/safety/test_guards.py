import re
import textwrap
from functools import partial

import pytest

from tests.support.resources import OURS, bucket, queue, queue_names, queue_owner, queue_url, queues, table, topic, vpc


def suggested(result):
    """The `removed` section that a refusal shows, as a user would paste it."""
    return textwrap.dedent(re.search(r"^ +removed:\n(?: {5,}.*\n)+", result.stderr, re.MULTILINE)[0])


def test_protect_outlives_its_block_and_later_commits(project, aws):
    project.apply({"jobs": queue("jobs", deletion="protect")})
    aws.clear()
    assert project.apply({}, status=1).codes() == ["protected"]
    assert project.apply(queues("unrelated"), status=1).codes() == ["protected"]
    result = project.apply(queues("unrelated"), 'removed: {"*": force}', status=1)
    assert (result.codes(), aws.writes) == (["protected"], [])
    assert project.apply(queues("unrelated"), suggested(result)).changes == ["create unrelated", "delete jobs"]


def test_the_newest_declaration_governs_even_if_it_never_ran(project, aws):
    project.apply({"a": queue("a"), "b": queue("b", deletion="protect"), "c": queue("c")})
    project.commit({"a": queue("a", deletion="keep"), "b": queue("b"), "c": queue("c")})
    assert project.apply(queues("c")).changes == ["release a", "delete b"]
    assert (queue_names(aws), queue_owner(aws, "a")) == (["a", "c"], None)


@pytest.mark.parametrize("policy", ["protect", "keep"])
def test_deletion_governs_replace(project, aws, policy):
    project.apply({"data": table("data", deletion=policy)})
    aws.clear()
    result = project.apply({"data": table("data", "other", deletion=policy)}, status=1)
    assert (result.codes(), aws.writes) == (["protected"], [])
    assert "deletion: if_empty" in result.stderr


def test_protect_covers_the_old_object_of_a_changed_key_and_destroy(project, aws):
    project.apply({"jobs": queue("jobs", deletion="protect")})
    refusal = project.run("destroy", "--yes", status=1)
    assert "deletion: if_empty" in refusal.stderr
    result = project.apply({"jobs": queue("jobs-2", deletion="protect")}, status=1)
    project.apply({"jobs": queue("jobs-2", deletion="protect")}, suggested(result))
    project.run("destroy", "--yes", status=1)
    assert queue_names(aws) == ["jobs-2"]


def test_every_object_that_holds_data_is_reported_together_with_the_line_that_allows_it(project, aws):
    project.apply({"files": bucket("files", versioning=True), "data": table("data"), **queues("jobs", "stays")})
    aws.client("s3").put_object(Bucket="files", Key="a", Body=b"1")
    aws.client("s3").delete_object(Bucket="files", Key="a")
    aws.client("dynamodb").put_item(TableName="data", Item={"id": {"S": "1"}})
    aws.client("sqs").send_message(QueueUrl=queue_url(aws, "jobs"), MessageBody="1")
    aws.clear()
    result = project.apply(queues("stays", "new"), status=1)
    assert (result.codes(), aws.writes) == (["holds_data"] * 3, [])
    assert all(f"{address}: force" in result.stderr for address in ("files", "data", "jobs"))
    project.apply(queues("stays"), "removed: {files: force, data: force, jobs: force}")
    assert aws.inventory() == [("aws.sqs_queue", "stays", OURS)]


def test_data_that_arrives_after_the_plan_stops_the_delete(project, aws):
    project.apply({"data": table("data")})
    put = partial(aws.client("dynamodb").put_item, TableName="data", Item={"id": {"S": "1"}})
    aws.after = lambda call: call.operation == "CreateQueue" and put()
    assert project.apply(queues("new"), status=1).change("delete", "data")["status"] == "failed"
    assert aws.client("dynamodb").scan(TableName="data")["Count"] == 1


def test_deletion_force_deletes_the_contents_too(project, aws):
    project.apply({"files": bucket("files", deletion="force")})
    aws.client("s3").put_object(Bucket="files", Key="a", Body=b"1")
    assert (project.apply({}).changes, aws.inventory()) == (["delete files"], [])


def test_removed_keeps_forgets_and_still_counts_after_it_has_left_the_config(project, aws):
    project.apply({"mail": topic("mail"), **queues("kept", "stays")})
    project.commit(queues("stays"), "removed: {kept: keep, mail: forget}")
    aws.clear()
    assert project.apply(queues("stays")).changes == ["release kept"]
    assert not [call for call in aws.calls if call.service == "sns"]
    assert aws.inventory() == [
        ("aws.sns_topic", "mail", OURS),
        ("aws.sqs_queue", "kept", None),
        ("aws.sqs_queue", "stays", OURS),
    ]


def test_in_removed_only_the_star_is_special_and_it_never_deletes_what_was_kept(project, aws):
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
        boxes = {f"b{number}": {"type": "memory.box", "key": {"name": f"b{number}"}} for number in range(count)}
        return project.apply(boxes, top, header="version: 1\nproject: shop\n", status=status)

    apply(before)
    result = apply(after, status=int(refused))
    assert len(cloud.things) == (before if refused else after)
    if refused:
        project.commit_files({"README": "unrelated"})
        assert project.reconcile(status=1).codes() == ["mass_delete"]
        assert len(project.plan("--allow-mass-delete").changes) == before - after
        apply(after, suggested(result))
        assert len(cloud.things) == after


def test_destroy_is_not_subject_to_the_mass_delete_guard(project, aws):
    project.apply(queues("a", "b", "left_over"))
    project.commit(queues("a", "b"))
    assert len(project.run("destroy", "--dry-run", "--format", "json").changes) == 3
    project.run("destroy", "--yes")
    assert aws.inventory() == []


def test_exclude_leaves_out_an_address_its_dependents_and_its_refusals(project, aws):
    parent = {"dead": queue("dead"), "old": queue("old", deletion="protect", depends_on=["dead"])}
    project.apply(parent | queues("stays", "gone"))
    aws.client("sqs").create_queue(QueueName="theirs", tags={"a": "b"})
    project.commit(
        {"theirs": queue("theirs"), "after": queue("after", depends_on=["theirs"]), **queues("stays", "new")}
    )
    assert sorted(project.reconcile(status=1).codes()) == ["conflict", "protected"]
    assert project.reconcile("--exclude", "theirs", "--exclude", "old").changes == ["create new", "delete gone"]
    assert queue_names(aws) == ["dead", "new", "old", "stays", "theirs"]
    assert "`theirs`" in project.reconcile("--exclude", "thiers", status=1).stderr


def test_excluding_a_changed_key_keeps_the_old_object(project, aws):
    project.apply(queues("jobs"))
    project.commit({"jobs": queue("jobs-2")})
    assert (project.reconcile("--exclude", "jobs").changes, queue_names(aws)) == ([], ["jobs"])


def test_a_forgotten_object_is_not_deleted_through_an_older_key_that_matches_it(project, aws):
    project.apply({"old": vpc("old") | {"key": {"tags": {"Team": "web"}}}})
    project.apply({})
    project.apply({"net": vpc("shop", tags={"Team": "web"})})
    assert project.apply({}, "removed: {net: forget}").changes == []
    assert aws.inventory() == [("aws.vpc", "shop", OURS)]


def test_a_later_pattern_does_not_delete_what_was_forgotten(project, aws):
    project.apply(queues("a", "b", "jobs"))
    project.apply(queues("a", "b"), "removed: {jobs: forget}")
    assert project.apply({}, 'removed: {"*": if_empty}').changes == ["delete a", "delete b"]


@pytest.mark.parametrize(("written", "meant"), [("job", "`jobs`"), ("q", "`q[*]`")])
def test_a_keep_that_matches_nothing_stops_the_delete_that_it_was_meant_to(project, aws, written, meant):
    project.apply({"q": queue("q-${{ each.key }}") | {"for_each": ["a"]}, **queues("jobs", "stays")})
    result = project.apply(queues("stays"), f"removed: {{{written}: keep}}", status=1)
    assert result.codes() == ["removed_matches_nothing"] and meant in result.stderr
    assert (
        project.apply(queues("stays", "unrelated"), f"removed: {{{written}: keep}}", status=1).codes() == result.codes()
    )


def test_naming_one_object_does_not_allow_deleting_them_all(project, aws):
    project.apply(queues("a", "b", "c"))
    assert project.apply({}, "removed: {a: force}", status=1).codes() == ["mass_delete"]


def test_the_mass_delete_guard_allows_a_second_attempt_at_what_it_allowed(project, aws):
    project.apply({"kept": queue("kept", deletion="keep"), **queues("a", "b")})
    aws.fail("DeleteQueue")
    assert project.apply({}, status=1).codes() == ["change_failed"] * 2
    aws.heal()
    assert project.reconcile().changes == ["delete a", "delete b"]


def test_destroying_a_misspelled_environment_is_an_error(project, aws):
    project.commit(queues("jobs"), "environments: {prod: {}}")
    assert "`prod`" in project.run("destroy", "--env", "prdo", "--yes", status=1).stderr


def test_a_removed_entry_for_another_environments_resource_blocks_nothing(project, aws):
    environments = "environments: {dev: {}, prod: {}}"
    audit = queue("audit") | {"when": "${{ environment == 'prod' }}"}
    project.commit({"audit": audit, **queues("old")}, environments)
    project.reconcile("--env", "dev")
    project.commit({}, f"{environments}\nremoved: {{audit: keep}}")
    result = project.reconcile("--env", "dev")
    assert (result.changes, result.document["diagnostics"]) == (["delete old"], [])
