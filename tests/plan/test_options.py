"""`ignore`, `adopt_id` and `timeout`, and references to a resource's own output and to its account."""

import pytest

from gitstate.sdk import NotYet
from tests.support.memory.resources import (
    firewall,
    net,
    node,
    open_ports,
    parameter,
    policy,
    queue,
)
from tests.support.resources import OURS, expression


def plant_network(cloud, owner=None, **tags):
    return cloud.plant("memory.net", {}, {"tags": tags, "size": 0}, owner)


def tags_and_owner(thing):
    return thing.properties["tags"], thing.owner


def test_ignored_paths_are_set_at_creation_and_then_left_alone(cloud, project):
    ignore = {"ignore": ["delay_seconds", "tags.Owner", 'tags["a.b"]']}
    project.apply({"q": queue(delay_seconds=5, tags={"Owner": "ann", "a.b": "1", "Team": "web"}) | ignore})
    assert cloud.value("orders", "tags") == {"Owner": "ann", "a.b": "1", "Team": "web"}
    cloud.value("orders", "tags").update(Owner="bob", Team="other")
    project.apply({"q": queue(delay_seconds=9, tags={"Owner": "cy", "Team": "web"}) | ignore})
    assert cloud.value("orders", "tags") == {"Owner": "bob", "a.b": "1", "Team": "web"}
    assert project.apply({"q": queue(tags={"Team": "web"}) | ignore}).changes == []
    assert cloud.value("orders", "delay_seconds") == 5


def test_an_ignored_value_survives_an_update_and_is_what_others_see(cloud, project):
    project.apply({"p": parameter("p", "placeholder") | {"ignore": ["value"]}})
    cloud.edit("p", value="by hand")
    described = parameter("p", "placeholder", note="Set by hand") | {"ignore": ["value"]}
    project.apply({"p": described, "copy": parameter("copy", expression("resources.p.value"))})
    assert cloud.value("p", "value") == cloud.value("copy", "value") == "by hand"


def test_an_ignored_position_is_the_one_in_config(cloud, project):
    def web(office, *more):
        return {"web": firewall((443, "0.0.0.0/0"), (22, office), *more) | {"ignore": ["rules[1].sources"]}}

    project.apply(web("203.0.113.0/24"))
    assert project.reconcile().changes == []
    project.apply(web("198.51.100.0/24", (21, "10.0.0.0/8")))
    assert open_ports(cloud) == [(21, "10.0.0.0/8"), (22, "203.0.113.0/24"), (443, "0.0.0.0/0")]


def test_a_new_item_is_created_with_its_ignored_part(cloud, project):
    project.apply({"web": firewall((443, "0.0.0.0/0"))})
    project.apply({"web": firewall((22, "10.0.0.0/8")) | {"ignore": ["rules[0].sources"]}})
    assert open_ports(cloud) == [(22, "10.0.0.0/8")]


def test_an_edit_that_would_lose_an_ignored_value_is_refused(cloud, project):
    ignore = {"ignore": ["rules[0].sources"]}
    project.apply({"web": firewall((22, "10.0.0.0/8")) | ignore})
    cloud.value("web", "rules")[0]["sources"] = ["203.0.113.0/24"]
    assert project.apply({"web": firewall((2222, "10.0.0.0/8")) | ignore}, status=1).codes() == ["ignore_unmatched"]
    assert open_ports(cloud) == [(22, "203.0.113.0/24")]
    project.apply({"web": firewall((2222, "203.0.113.0/24"))})
    assert open_ports(cloud) == [(2222, "203.0.113.0/24")]


@pytest.mark.parametrize("path", ["tags", "tags.Name"])
def test_a_key_is_never_ignored(cloud, project, path):
    network = plant_network(cloud, Team="web")
    project.apply({"n": net() | {"adopt_id": network.id, "ignore": [path]}})
    assert tags_and_owner(network) == ({"Name": "shop", "Team": "web"}, OURS)
    project.apply({"n": net("store") | {"ignore": [path]}})
    assert tags_and_owner(network) == ({"Name": "store", "Team": "web"}, OURS)


def test_adopt_id_puts_the_key_on_and_is_then_not_needed(cloud, project):
    other, network = plant_network(cloud), plant_network(cloud)
    assert project.apply({"n": net() | {"adopt_id": network.id}}).changes == ["adopt n"]
    assert (tags_and_owner(network), tags_and_owner(other)) == (({"Name": "shop"}, OURS), ({}, None))
    assert project.reconcile().changes == []
    assert project.apply({}).changes == ["release n"]
    assert tags_and_owner(network) == ({"Name": "shop"}, None)


def test_an_adoption_that_is_cut_short_is_finished(cloud, project):
    network = plant_network(cloud)
    cloud.after = lambda call: call.write and [cloud.fail(verb, "memory.net") for verb in ("mark", "update")]
    project.apply({"n": net() | {"adopt_id": network.id}}, status=1)
    cloud.heal()
    project.reconcile()
    assert cloud.inventory() == [("memory.net", "shop", "shop/default")]


def test_adopt_id_refusals(cloud, project):
    def codes(id, **properties):
        return project.apply({"n": net(**properties) | {"adopt_id": id}}, status=1).codes()

    assert codes("memory.net-99") == ["adopt_id_not_found"]
    assert codes(plant_network(cloud, "bank/prod").id) == ["conflict"]
    assert codes(plant_network(cloud).id, size=1) == ["adopt_would_replace"]
    assert cloud.sent == []


def test_timeout_ends_a_wait(cloud, project):
    cloud.after = lambda call: str(call) == "create web" and vars(cloud.named("web")).update(busy=True)
    result = project.apply({"net": net(), "web": node("web", timeout="1s")}, status=1)
    assert "timed out after 1 s" in result.stderr
    cloud.named("web").busy = False
    project.reconcile()
    assert cloud.inventory() == [("memory.net", "shop", OURS), ("memory.node", "web", OURS)]


def test_timeout_outlasts_the_usual_patience(cloud, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0")
    cloud.fail("create", "orders", error=NotYet, times=3)
    project.apply({"q": queue()}, status=1)
    assert project.apply({"q": queue() | {"timeout": "1m"}}).changes == ["create q"]


def test_its_own_output_with_the_account_in_its_key(cloud, project):
    own = policy({"Resource": expression("resources.q.link")})
    link = "queue:memory:"
    project.apply({"q": queue(policy=own)})
    assert cloud.value("orders", "policy")["Statement"][0]["Resource"] == f"{link}orders"

    result = project.apply({"q": queue("orders-" + expression("providers.memory.account"), policy=own)})
    assert result.changes == ["create q", "delete q"]
    planned = result.change("create", "q")["diff"]["policy"]["after"]
    assert planned["Statement"][0]["Resource"] == f"{link}orders-memory"
    assert project.apply({"q": queue("orders-memory", policy=own)}).changes == []
