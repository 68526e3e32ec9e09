"""One block for many regions or accounts."""

from tests.support.memory import provider
from tests.support.resources import expression, queue_names

EACH = expression("each.key")


def looped(items, settings=f'region: "{EACH}"', type="memory"):
    return f"version: 1\nproject: shop\nproviders:\n  many: {{type: {type}, for_each: {items}, {settings}}}\n"


def everywhere(type="memory.box", **more):
    each = {"for_each": expression("providers.many"), "provider": f"many[{EACH}]"}
    return {"jobs": {"type": type, "key": {"name": "jobs"}} | each | more}


def accounts(items):
    return looped(items, f'profile: "{expression("each.value")}"')


def test_a_region_that_leaves_the_list_is_cleaned_up_under_the_guards(project, cloud):
    project.apply(everywhere(), header=looped("[east, north, west]"))
    west = cloud.at("memory/west")
    west.named("jobs").data = 3
    project.commit(everywhere(), header=looped("[east, north, south]"))
    offline = project.run("diff", "HEAD~1..HEAD", "--format", "json")
    assert offline.changes == ["create jobs[south]", "delete jobs[west]"]
    assert project.reconcile(status=1).codes() == ["holds_data"]
    west.named("jobs").data = 0
    assert project.reconcile("--changed").changes == offline.changes
    assert [len(cloud.at(f"memory/{name}").things) for name in ("east", "north", "south", "west")] == [1, 1, 1, 0]
    project.run("drift")
    project.run("destroy", "--yes")
    assert not any(cloud.at(f"memory/{name}").things for name in ("east", "north", "south"))


def test_a_named_provider_becomes_a_loop_with_no_change(project, cloud):
    one = "version: 1\nproject: shop\nproviders:\n  memory: {region: east}\n"
    project.apply({"jobs": {"type": "memory.box", "key": {"name": "jobs"}}}, header=one)
    assert project.apply(everywhere(), header=looped("[east]")).changes == []
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json").changes == []


def test_other_credentials_are_refused_even_if_every_region_is_new(project, cloud, monkeypatch):
    project.apply(everywhere(), header=looped("[east]"))
    project.commit(everywhere(), header=looped("[west]"))
    with monkeypatch.context() as patch:
        patch.setattr(provider, "ACCOUNT", "elsewhere")
        assert project.reconcile(status=1).codes() == ["scope_changed"]
    assert project.reconcile().changes == ["create jobs[west]", "delete jobs[east]"]


def test_a_failed_clean_up_keeps_its_scope_on_record(project, cloud, monkeypatch):
    project.apply(everywhere(), header=looped("[east]"))
    cloud.at("memory/east").fail("delete", "jobs")
    project.apply(everywhere(), "removed: {'jobs[east]': if_empty}", header=looped("[]"), status=1)
    monkeypatch.setattr(provider, "ACCOUNT", "elsewhere")
    assert project.reconcile(status=1).codes() == ["scope_changed"]


def test_an_account_that_leaves_along_with_its_profile_is_not_forgotten(project, cloud, monkeypatch):
    monkeypatch.setitem(provider.PROFILES, "audit", "audit-account")
    project.apply(everywhere(), header=accounts("{a: audit, b: other}"))
    project.commit(everywhere(), header=accounts("{b: other}"))
    with monkeypatch.context() as patch:
        patch.delitem(provider.PROFILES, "audit")
        refused = project.reconcile(status=1)
    assert refused.codes() == ["unreadable"]
    assert "jobs[a]" in refused.stderr
    assert project.reconcile().changes == ["delete jobs[a]"]
    assert not cloud.at("audit-account").things


def test_a_renamed_profile_in_a_loop_is_no_change(project, cloud, monkeypatch):
    monkeypatch.setitem(provider.PROFILES, "audit", "audit-account")
    project.apply(everywhere(), header=accounts("{a: audit, b: other}"))
    monkeypatch.setitem(provider.PROFILES, "renamed", provider.PROFILES["audit"])
    monkeypatch.delitem(provider.PROFILES, "audit")
    assert project.apply(everywhere(), header=accounts("{a: renamed, b: other}")).changes == []


def test_a_module_follows_its_provider(project, cloud):
    project.write({"site/module.yaml": {"resources": {"jobs": {"type": "memory.box", "key": {"name": "jobs"}}}}})
    project.apply(top="modules: {site: {source: ./site, provider: 'many[east]'}}", header=looped("[east, west]"))
    top = "modules: {site: {source: ./site, provider: 'many[west]'}}"
    assert project.apply(top=top, header=looped("[west]")).changes == ["create site.jobs", "delete site.jobs"]
    assert (len(cloud.at("memory/east").things), len(cloud.at("memory/west").things), cloud.things) == (0, 1, {})


def test_regions_of_aws(project, aws):
    regions = ["eu-west-1", "us-east-1", "us-west-2"]
    project.apply(everywhere("aws.sqs_queue"), header=looped(regions, type="aws"))
    assert [queue_names(aws, region) for region in regions] == [["jobs"]] * 3
    done = project.apply(everywhere("aws.sqs_queue"), header=looped(regions[1:], type="aws"))
    assert done.changes == ["delete jobs[eu-west-1]"]
    assert [queue_names(aws, region) for region in regions] == [[], ["jobs"], ["jobs"]]


def test_accounts_of_aws(project, aws):
    role = f'region: us-east-1, assume_role: "arn:aws:iam::{expression("each.value")}:role/deploy"'
    queues = everywhere("aws.sqs_queue")
    made = project.apply(queues, header=looped("{a: 111111111111, b: 222222222222}", role, "aws"))
    assert ["1" * 12 in change["scope"] for change in made.document["changes"]] == [True, False]
    assert project.apply(queues, header=looped("{b: 222222222222}", role, "aws")).changes == ["delete jobs[a]"]
    again = project.apply(queues, header=looped("{a: 111111111111, b: 222222222222}", role, "aws"))
    assert (again.changes, queue_names(aws)) == (["create jobs[a]"], [])
