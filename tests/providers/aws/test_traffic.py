"""Traffic moves only to what can serve it, and what only one object may have is freed first."""

import pytest

from tests.providers.aws.scenario import NETWORK, assert_settled, group, named, ref, server, subnet, tagged
from tests.providers.aws.test_balancing import FORWARD, ZONES, balancer, listener, rule, targets
from tests.providers.aws.test_containers import RELEASE, release, service_stack
from tests.support.aws.conduct import EDITS
from tests.support.aws.services.balancing import attached


def forward(**weights):
    groups = [{"arn": ref(f"{name}.arn"), "weight": weight} for name, weight in weights.items()]
    return [{"type": "forward", "forward": {"target_group": groups}}]


def by_listener(action):
    return ZONES | {"front": balancer(), "http": listener(80, action)}


def by_rule(action):
    api = rule("api", 1)
    api["properties"]["action"] = action
    return ZONES | {"front": balancer(), "http": listener(80), "api": api}


def register(aws, name, *addresses):
    elb = aws.client("elbv2")
    arn = elb.describe_target_groups(Names=[name])["TargetGroups"][0]["TargetGroupArn"]
    elb.register_targets(TargetGroupArn=arn, Targets=[{"Id": address, "Port": 80} for address in addresses])


def weights_sent(aws):
    def weights(action):
        groups = action.get("ForwardConfig", {"TargetGroups": [action]})["TargetGroups"]
        return {each["TargetGroupArn"].split("/")[1]: each.get("Weight", 1) for each in groups}

    calls = (call.params for call in aws.calls if call.operation in ("ModifyListener", "ModifyRule"))
    return [weights((each.get("DefaultActions") or each["Actions"])[-1]) for each in calls]


def play_health(monkeypatch, name, *states):
    """Once a balancer forwards to the group, its targets have each state for one read, and then keep the last."""
    left = list(states)

    def report(params, reply, view):
        if f"/{name}/" in params["TargetGroupArn"]:
            health = {"State": "unused", "Reason": "Target.NotInUse"}
            if params["TargetGroupArn"] in attached(view):
                health = {"State": left.pop(0) if len(left) > 1 else left[0]}
            for each in reply["TargetHealthDescriptions"]:
                each["TargetHealth"] = health

    monkeypatch.setitem(EDITS, "elasticloadbalancing:DescribeTargetHealth", [report])


@pytest.mark.parametrize("front", [by_listener, by_rule])
def test_traffic_is_not_moved_to_a_new_or_empty_group(aws, project, front):
    both = {"web": targets(), "next": targets("next")}
    project.apply(front(forward(web=1, next=0)) | both)
    register(aws, "web", "10.0.0.9")
    aws.clear()
    renamed = project.apply(
        front(forward(web=1, next=0)) | both | {"web": targets("web2")}, "deletion: force", status=1
    )
    assert "a new group, which has no targets" in renamed.stderr
    assert "next, which has no healthy target" in project.apply(front(forward(web=9, next=1)) | both, status=1).stderr
    assert aws.writes == []
    register(aws, "next", "10.0.0.10")
    project.apply(front(forward(next=1)) | both)
    assert weights_sent(aws) == [{"next": 1}]


@pytest.mark.parametrize("front", [by_listener, by_rule])
def test_a_group_stands_by_until_a_target_is_healthy(aws, project, monkeypatch, front):
    both = {"web": targets(), "next": targets("next")}
    project.apply(front(FORWARD) | both)
    register(aws, "web", "10.0.0.9")
    register(aws, "next", "10.0.0.10")
    play_health(monkeypatch, "next", "initial", "unhealthy")
    moved = front(forward(next=1)) | both
    hurried = {address: each | {"timeout": "2s"} for address, each in moved.items()}
    assert "waiting for a healthy target in next" in project.apply(hurried, status=1).stderr
    assert "next, which has no healthy target" in project.apply(moved, status=1).stderr
    assert weights_sent(aws) == [{"web": 1, "next": 0}]

    play_health(monkeypatch, "next", "initial", "unhealthy", "healthy")
    project.reconcile()
    assert weights_sent(aws) == [{"web": 1, "next": 0}, {"next": 1}]
    assert_settled(aws, project)


def test_a_service_changes_its_group_in_two_commits_with_no_force(aws, project):
    def version(**weights):
        joins = [{"target_group_arn": ref(f"{n}.arn"), "container_name": "web", "container_port": 80} for n in weights]
        stack = service_stack("web:1", load_balancer=joins)
        stack["service"] = stack.pop("web") | {"depends_on": ["http"]}
        return stack | by_listener(forward(**weights)) | {name: targets(name) for name in weights}

    project.apply(version(web=1))
    register(aws, "web", "10.0.0.8", "10.0.0.9")
    assert project.apply(version(next=1), status=1).codes() == ["rejected"]
    project.apply(version(web=1, next=0))
    register(aws, "next", "10.0.0.8", "10.0.0.9")
    assert project.apply(version(next=1)).changes == ["update http", "update service", "delete web"]

    register(aws, "next", "10.0.0.77")
    assert "1 target that no service of ours registered" in project.run("destroy", "--yes", status=1).stderr


def test_a_deployment_holds_back_the_deletes_until_it_works(aws, project):
    stack = service_stack()
    project.commit(stack | {"old": named("sqs_queue", "old")}, RELEASE)
    release(project, "1")
    project.commit(stack | {"web": stack["web"] | {"timeout": "1s"}}, RELEASE)
    for _ in range(2):
        assert "0 of 2 tasks running" in release(project, "stuck", status=1).stderr
    assert "DeleteQueue" not in aws.writes

    project.commit(service_stack(wait_for_steady_state=False), RELEASE)
    assert release(project, "stuck").changes == ["update web", "delete old"]
    assert_settled(aws, project)


def test_a_fixed_address_is_freed_first_whatever_has_it(aws, project):
    place, fixed = NETWORK | {"web": subnet("web"), "open": group("open")}, {"private_ip": "10.0.1.9"}
    nat = tagged("nat_gateway", "out", subnet_id=ref("web.id"), connectivity_type="private", **fixed)
    project.apply(place | {"server": server("open", **fixed)})
    project.commit(place | {"nat": nat})
    assert project.plan().changes == ["delete server", "create nat"]
    project.commit(place | {"other": server("open", **fixed) | {"key": {"tags": {"Name": "other"}}}})
    assert project.plan().changes == ["delete server", "create other"]


def test_a_group_leaves_one_balancer_before_it_joins_another(aws, project):
    base = by_rule(FORWARD) | {"web": targets(), "back": balancer("back")}
    project.apply(base)
    del base["api"]
    project.commit(base | {"more": listener(81, FORWARD)})
    assert project.plan().changes == ["create more", "delete api"]
    elsewhere = listener(81, FORWARD) | {"key": {"load_balancer_arn": ref("back.arn"), "port": 81}}
    assert project.apply(base | {"more": elsewhere}).changes == ["delete api", "create more"]
    assert_settled(aws, project)


def test_a_name_that_differs_only_in_case_is_freed_first(aws, project):
    project.apply(NETWORK | {"open": group("web")})
    assert project.apply(NETWORK | {"open": group("Web")}).changes == ["delete open", "create open"]


@pytest.mark.parametrize("front", [by_listener, by_rule])
def test_a_group_that_serves_traffic_stays_with_its_balancer(aws, project, front):
    stack = front(FORWARD) | {"web": targets()}
    project.apply(stack)
    register(aws, "web", "10.0.0.9")
    aws.clear()
    refused = project.apply(stack | {"front": balancer("next")}, status=1)
    assert ("web serves another balancer's traffic" in refused.stderr, aws.writes) == (True, [])
    assert project.apply(stack | {"more": listener(81, FORWARD)}).changes == ["create more"]
