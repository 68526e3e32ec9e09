"""A role's policies as resources of their own, beside the role's lists, in one project and in two."""

import json

import pytest

from tests.providers.aws.scenario import TRUST, assert_settled, named, ref
from tests.providers.aws.test_from_terraform import instance, state
from tests.providers.aws.test_identity import document, policy, role
from tests.support.project import HEADER

A, B, C = (f"arn:aws:iam::123456789012:policy/{name}" for name in "abc")
BY_REFERENCE = ref("role.name")


@pytest.fixture(autouse=True)
def policies(aws):
    for name in "abc":
        aws.client("iam").create_policy(PolicyName=name, PolicyDocument=json.dumps(document(name)))


def attachment(arn, role=BY_REFERENCE, **options):
    return {"attached": {"type": "aws.iam_role_policy_attachment", "key": {"role": role, "policy_arn": arn}, **options}}


def inline(bucket="b", role=BY_REFERENCE, name="apart", **options):
    key = {"role": role, "name": name}
    return {
        "inline": {"type": "aws.iam_role_policy", "key": key, "properties": {"policy": document(bucket)}, **options}
    }


def listing(*arns, names=("own",), **properties):
    return role(managed_policy_arns=list(arns), inline_policies={name: document(name) for name in names}, **properties)


def on_role(aws):
    iam = aws.client("iam")
    attached = iam.list_attached_role_policies(RoleName="shop")["AttachedPolicies"]
    return sorted([each["PolicyName"] for each in attached] + iam.list_role_policies(RoleName="shop")["PolicyNames"])


def marks(aws):
    tags = aws.client("iam").list_role_tags(RoleName="shop")["Tags"]
    return [tag["Value"] for tag in tags if tag["Key"].startswith("gitstate:item:")]


def apply_other(aws, other, resources, extra="", **options):
    other.commit(resources, extra, header=HEADER.replace("project: shop", "project: other"))
    return other.reconcile(**options)


@pytest.fixture
def other(project, tmp_path):
    """In a repository of its own, so only the marks can tell."""
    return type(project).init(tmp_path / "other")


@pytest.mark.parametrize("name", [BY_REFERENCE, "shop"])
def test_the_lists_leave_alone_what_the_project_declares_apart(aws, project, name):
    apart = attachment(B, name) | inline(role=name)
    project.apply(apart | listing(A))
    assert (on_role(aws), marks(aws)) == (["a", "apart", "b", "own"], ["shop/default"] * 2)
    assert_settled(aws, project)
    aws.client("iam").attach_role_policy(RoleName="shop", PolicyArn=C)
    project.commit(apart | listing(names=["new"]))
    assert project.reconcile("--changed").changes == ["update role"]
    assert on_role(aws) == ["apart", "b", "new"]
    project.commit(apart | listing(A, path="/new/"))
    assert sorted(project.reconcile("--allow-mass-delete").changes) == [
        f"replace {address}" for address in ("attached", "inline", "role")
    ]
    assert on_role(aws) == ["a", "apart", "b", "own"]
    assert sorted(project.apply(listing(A, path="/new/")).changes) == ["delete attached", "delete inline"]
    assert on_role(aws) == ["a", "own"]


def test_a_policy_moves_out_of_the_list_and_back_with_only_its_mark_written(aws, project):
    whole = listing(A, B, names=["own", "b"])
    project.apply(whole)
    aws.clear()
    assert project.apply(listing(A) | attachment(B) | inline(name="b")).changes == ["adopt attached", "adopt inline"]
    assert (marks(aws), set(aws.writes)) == (["shop/default"] * 2, {"TagRole"})
    assert_settled(aws, project)
    assert sorted(project.apply(whole).changes) == ["release attached", "release inline"]
    assert (marks(aws), set(aws.writes)) == ([], {"UntagRole"})
    assert project.apply(listing(A, B) | attachment(B)).changes == ["update role", "adopt attached"]
    assert_settled(aws, project)


def test_a_marked_policy_is_released_to_the_list_which_can_then_drop_it(aws, project):
    project.apply(listing(names=[]) | attachment(B))
    assert project.apply(listing(B, names=[])).changes == ["release attached"]
    assert (on_role(aws), marks(aws)) == (["b"], [])
    assert project.apply(listing(names=[])).changes == ["update role"]


def test_a_policy_stays_if_a_list_that_only_the_run_knows_has_it(aws, project):
    project.apply(listing(names=[]) | attachment(A) | {"dropped": attachment(B)["attached"]})
    project.apply(role(managed_policy_arns=f"${{{{ [resources.policy.arn, '{A}'] | unique }}}}") | policy())
    assert (on_role(aws), marks(aws)) == (["a", "shop"], [])
    assert_settled(aws, project)


def test_a_role_of_ours_needs_no_room_for_the_mark(aws, project):
    aws.fail("TagRole", "LimitExceeded", 409)
    project.apply(listing(A) | attachment(B))
    assert (on_role(aws), marks(aws)) == (["a", "b", "own"], [])
    assert_settled(aws, project)
    assert project.apply(listing(A)).changes == ["delete attached"]


def test_our_marks_leave_room_on_a_crowded_role(aws, project, other):
    crowded = {"tags": {f"tag{number}": "" for number in range(39)}}
    project.apply(listing(A, **crowded))
    project.apply(listing(**crowded) | attachment(A) | inline())
    assert_settled(aws, project)
    apply_other(aws, other, attachment(B, "shop"))
    assert (on_role(aws), marks(aws)) == (["a", "apart", "b", "own"], ["other/default"])


def test_anothers_full_role_gets_no_policy(aws, project, other):
    project.apply(listing())
    aws.fail("TagRole", "LimitExceeded", 409)
    apply_other(aws, other, attachment(B, "shop"), status=1)
    assert on_role(aws) == ["own"]


def test_the_role_moves_to_a_sibling_project_and_keeps_what_stayed_behind(aws, project):
    outputs, sibling = {"role": ref("role.name")}, HEADER.replace("project: shop", "project: roles")
    for resources in (listing(A, B), listing(A) | attachment(B) | inline()):
        project.commit(resources, path="shop/gitstate.yaml")
        project.reconcile("--all")
    project.commit(listing(A), f"outputs: {json.dumps(outputs)}", sibling, "roles/gitstate.yaml")
    name = "${{ projects.roles.role }}"
    project.commit(attachment(B, name) | inline(role=name), path="shop/gitstate.yaml")
    project.git("reset", "--soft", "HEAD~2")
    project.git("commit", "-m", "Move the role")
    aws.clear()
    for _ in range(2):
        project.reconcile("--all")
    assert (on_role(aws), set(aws.writes)) == (["a", "apart", "b", "own"], {"TagRole"})


def test_diff_and_drift_see_only_what_is_each_ones_own(aws, project):
    project.apply(listing(A) | attachment(B) | inline())
    assert project.run("drift", "--format=json").changes == []
    project.commit(listing(A) | attachment(C) | inline("c"))
    shown = project.run("diff", "HEAD~1..HEAD", "--format=json").changes
    assert (
        sorted(shown) == sorted(project.reconcile().changes) == ["create attached", "delete attached", "update inline"]
    )


def test_one_inline_name_in_both_places_is_refused(aws, project):
    assert project.apply(listing() | inline(name="OWN"), status=1).codes() == ["clash"]
    assert aws.writes == []


def test_what_the_run_deletes_holds_neither_the_role_nor_the_policy(aws, project):
    project.apply(role() | policy() | attachment(ref("policy.arn")) | inline())
    assert project.apply(role() | inline()).changes == ["delete attached", "delete policy"]
    project.apply(role() | policy() | attachment(ref("policy.arn")) | inline())
    aws.client("iam").attach_role_policy(RoleName="shop", PolicyArn=A)
    refused = project.run("destroy", "--yes", status=1)
    assert f"the attached policy {A}" in refused.stderr and "the inline policy" not in refused.stderr
    aws.client("iam").detach_role_policy(RoleName="shop", PolicyArn=A)
    project.run("destroy", "--yes")
    assert (aws.client("iam").list_roles()["Roles"], aws.refusals) == ([], [])


def test_another_projects_policies_stay_and_hold_the_role(aws, project, other):
    project.apply(listing(A))
    theirs = attachment(B, "shop") | inline(role="shop")
    apply_other(aws, other, theirs)
    assert marks(aws) == ["other/default"] * 2
    assert_settled(aws, project)
    project.apply(listing(C, names=[]))
    assert on_role(aws) == ["apart", "b", "c"]
    assert_settled(aws, other)
    assert "is an `aws.iam_role_policy`" in project.apply(listing(C, names=["apart"]), status=1).stdout
    project.commit(listing(C, names=[]))
    assert f"the attached policy {B}, the inline policy apart" in project.run("destroy", "--yes", status=1).stderr
    other.run("destroy", "--yes")
    assert (on_role(aws), marks(aws)) == (["c"], [])
    project.run("destroy", "--yes")


def test_another_project_takes_a_listed_policy_only_by_adopting_it(aws, project, other):
    project.apply(listing(A, B, names=[]))
    assert apply_other(aws, other, attachment(B, "shop"), status=1).codes() == ["conflict"]
    assert apply_other(aws, other, attachment(B, "shop", adopt=True)).changes == ["adopt attached"]
    assert_settled(aws, project)
    assert project.apply(listing(A, names=[])).changes == []
    assert B in project.run("destroy", "--yes", status=1).stderr
    assert apply_other(aws, other, {}).changes == ["release attached"]
    assert (on_role(aws), marks(aws)) == (["a", "b"], [])


def test_no_mark_outlives_a_failed_attachment_or_shields_the_roles_own(aws, project, other):
    project.apply(listing(names=[]))
    apply_other(aws, other, attachment(A + "-missing", "shop"), status=1)
    assert marks(aws) == []
    apply_other(aws, other, attachment(B, "shop"))
    aws.client("iam").detach_role_policy(RoleName="shop", PolicyArn=B)
    project.apply(listing(B, names=[]))
    project.apply(listing(names=[]))
    assert (on_role(aws), marks(aws)) == ([], [])


def test_discover_writes_each_policy_once(aws, project, other):
    def discovered():
        types = [f"--type=aws.iam_role{kind}" for kind in ("", "_policy", "_policy_attachment")]
        return list(project.run("discover", *types, "--format=json").document["resources"].values())

    iam = aws.client("iam")
    iam.create_role(RoleName="shop", AssumeRolePolicyDocument=json.dumps(TRUST))
    iam.put_role_policy(RoleName="shop", PolicyName="own", PolicyDocument=json.dumps(document("own")))
    for arn in (A, C):
        iam.attach_role_policy(RoleName="shop", PolicyArn=arn)
    apply_other(aws, other, attachment(B, "shop") | inline(role="shop"))
    project.commit(attachment(C, "shop", adopt=True))
    (found,) = discovered()
    assert (found["properties"]["managed_policy_arns"], list(found["properties"]["inline_policies"])) == ([A], ["own"])

    adopted = {"role": named("iam_role", "shop", assume_role_policy=TRUST, inline_policies={}) | {"adopt": True}}
    project.commit(adopted | attachment(C, adopt=True))
    assert [each["key"] for each in discovered()] == [{"role": ref("role.id"), "policy_arn": A}]


def test_a_states_attachment_to_a_role_that_it_lacks_is_a_resource(aws, project, other, tmp_path):
    apply_other(aws, other, role())
    aws.client("iam").attach_role_policy(RoleName="shop", PolicyArn=A)
    shown = tmp_path / "shown.json"
    shown.write_text(json.dumps(state(instance("aws_iam_role_policy_attachment.it", role="shop", policy_arn=A))))
    project.commit({})
    found = project.run("discover", "--from-terraform", shown, "--format=json").document["resources"]
    assert list(found.values()) == [attachment(A, "shop", adopt=True)["attached"]]
    assert project.apply(found).changes == ["adopt iam_role_policy_attachment_it"]
