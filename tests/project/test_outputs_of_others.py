"""`projects.NAME.OUTPUT`, and lookups of what another project declares."""

import pytest

from tests.support.estate import commit, config, output, ship, stages
from tests.support.memory.provider import Net
from tests.support.memory.resources import box, lookup, net, parameter, part, queue
from tests.support.resources import expression, ref


def network(name="main", **more):
    return config("network", {"net": net(name, **more)}, outputs={"net_id": ref("net")})


def service(**top):
    web = {"type": "memory.part", "key": {"name": "web", "parent": output("network", "net_id")}}
    return config("service", {"web": web}, **top)


def looking_up(name="main"):
    return config("service", {"net": lookup("net", tags={"Name": name}), "web": part("web")})


def producer(name="jobs"):
    return config("queues", {"jobs": queue(name)}, outputs={"id": ref("jobs"), "name": ref("jobs", "name")})


def consumer(what="id"):
    return config("worker", {"setting": parameter("queue", output("queues", what))})


def changes(project, command, folder):
    return project.run(command, "HEAD~1..HEAD", "--format", "json", folder=folder).changes


def test_an_id_of_another_projects_stands_in_a_key(project, cloud):
    ship(project, network(), service())
    (network_id,) = [thing.id for thing in cloud.things.values() if thing.type == "memory.net"]
    assert cloud.named("web").key["parent"] == network_id
    assert project.reconcile("HEAD..HEAD", folder="service").changes == []
    assert project.run("destroy", "--yes", "--format", "json", folder="service").changes == ["delete web"]
    assert list(cloud.things) == [network_id]


@pytest.mark.parametrize("reader", [service(), looking_up()])
def test_one_commit_adds_an_object_and_its_user(project, cloud, reader):
    project.commit_files({"README": ""})
    commit(project, network(), reader)
    planned = project.plan(folder="service")
    assert (planned.changes, planned.codes("warning")) == (["create web"], ["not_produced"])
    assert changes(project, "diff", "service") == ["create web"]
    refused = project.reconcile(folder="service", status=1)
    assert (refused.codes(), cloud.things) == (["not_produced"], {})
    assert "network/default" in refused.stderr
    assert stages(project) == [("network/default", 0), ("service/default", 1)]


def test_a_value_that_is_not_there_yet_is_shown_as_unknown(project, cloud):
    commit(project, config("queues", {"net": net()}, outputs={"id": ref("net")}), consumer())
    assert project.plan(folder="worker").change("create", "setting")["diff"]["value"]["unknown"]


@pytest.mark.parametrize("first", ["network", "service"])
@pytest.mark.parametrize("reader", [lambda _: service(), looking_up])
def test_retagging_the_network_changes_nothing_in_the_service(project, cloud, first, reader):
    ship(project, network(), reader("main"))
    commit(project, network("core"), reader("core"))
    assert changes(project, "diff", "service") == changes(project, "plan", "service") == []
    done = {name: project.reconcile(folder=name).changes for name in dict.fromkeys([first, "network", "service"])}
    assert done == {"network": ["update net"], "service": []}


def test_retagging_a_parent_with_its_children_is_only_that_in_an_offline_diff(project, cloud):
    def estate(name):
        inner = net(f"{name}-inner", note=ref("net"))
        return config("network", {"net": net(name), "inner": inner, "way": part("way", "inner")}, outputs=outputs)

    outputs = network()["outputs"]
    commit(project, estate("main"), service())
    commit(project, estate("core"))
    assert changes(project, "diff", "network") == ["update net", "update inner"]
    assert changes(project, "diff", "service") == []


def test_a_retag_is_no_drift_in_a_service_that_has_not_run_since(project, cloud):
    ship(project, network(), service())
    ship(project, network("core"))
    assert project.run("drift", "--detailed-exitcode", "--format", "json", folder="service").changes == []


def test_a_producer_is_renamed_and_retagged_in_one_commit(project, cloud):
    ship(project, network(), service())
    project.write({"network/gitstate.yaml": None})
    web = {"type": "memory.part", "key": {"name": "web", "parent": output("core", "net_id")}}
    core = network("core") | {"project": "core", "takes_over": ["network/default"]}
    commit(project, core, config("service", {"web": web}))
    assert changes(project, "diff", "service") == changes(project, "plan", "service") == []
    project.reconcile(folder="core")
    assert project.run("drift", "--detailed-exitcode", "--format", "json", folder="service").changes == []


@pytest.mark.parametrize("reader", [service(), looking_up()])
@pytest.mark.parametrize("options", [[], ["--changed"]])
def test_an_object_is_deleted_from_a_network_that_the_same_commit_retags(project, cloud, reader, options):
    ship(project, network(), reader)
    commit(project, network("core"), config("service", {"other": box("other")}))
    project.reconcile(folder="network")
    assert project.reconcile(*options, folder="service").changes == ["create other", "delete web"]


@pytest.mark.parametrize(("reader", "name"), [(service(), "network"), (looking_up(), "network"), (service(), "core")])
def test_a_preview_whose_branch_lacks_a_retag_is_still_updated_and_destroyed(project, cloud, reader, name):
    ship(project, network())
    commit(project, reader | {"environments": {"pr-*": None}, "outputs": {"web": ref("web")}})
    project.git("branch", "request")
    project.reconcile("--env", "pr-1", folder="service")
    project.write({"network/gitstate.yaml": None})
    ship(project, network("core") | {"project": name, "takes_over": ["network/default"] * (name != "network")})
    project.git("switch", "--quiet", "request")
    assert project.reconcile("--env", "pr-1", folder="service").changes == []
    assert project.run("outputs", "web", "--env", "pr-1", folder="service").stdout.strip() == cloud.named("web").id
    destroyed = project.run("destroy", "--yes", "--env", "pr-1", "--format", "json", folder="service")
    assert destroyed.changes == ["delete web"]


def test_a_branch_that_lacks_the_producers_new_object_is_told_to_catch_up(project, cloud):
    ship(project, producer())
    project.git("branch", "request")
    ship(project, producer("work"))
    project.git("switch", "--quiet", "request")
    commit(project, consumer())
    assert "Merge or rebase first." in project.reconcile(folder="worker", status=1).stderr


def test_a_delete_waits_for_a_lookup_of_tags_that_the_object_has_since_lost(project, cloud):
    worker = config("worker", {"net": lookup("net", tags={"Name": "main"}), "setting": parameter("net", ref("net"))})
    ship(project, network(), worker)
    ship(project, network("core"))
    commit(project, config("network", {"other": box("other")}), config("worker", {"setting": parameter("net", "-")}))
    assert project.reconcile(folder="network").codes("warning") == ["delete_waits"]
    project.reconcile(folder="worker")
    assert project.reconcile(folder="network").changes == ["delete net"]


def test_a_lookup_that_turns_to_a_new_object_does_not_stay_with_the_old(project, cloud):
    ship(project, network(), looking_up())
    commit(project, config("network", {"net": net("main"), "next": net("next")}), looking_up("next"))
    assert changes(project, "plan", "service") == changes(project, "diff", "service") == ["create web", "delete web"]
    assert project.reconcile(folder="service", status=1).codes() == ["not_produced"]


def test_an_object_moves_to_a_new_network_before_the_old_one_goes(project, cloud):
    ship(project, network(size=1), service())
    commit(project, network("core", size=2))
    assert changes(project, "plan", "service") == changes(project, "diff", "service") == ["create web", "delete web"]
    first = project.reconcile("--allow-mass-delete", folder="network")
    assert (first.changes, first.codes("warning")) == (["create net"], ["delete_waits"])
    assert project.reconcile(folder="service").changes == ["create web", "delete web"]
    assert stages(project, "HEAD..HEAD", "--pending")[0] == ("network/default", 0)
    assert project.reconcile(folder="network").changes == ["delete net"]
    assert stages(project, "HEAD..HEAD", "--pending") == []


def test_an_object_that_holds_others_is_not_replaced_under_them(project, cloud):
    ship(project, network(size=1), service())
    commit(project, network(size=2))
    assert project.reconcile(folder="network", status=1).codes() == ["used_by_project"]


@pytest.mark.parametrize("has_preview", [False, True])
def test_a_replace_reaches_a_project_that_only_copies_a_value(project, cloud, monkeypatch, has_preview):
    if has_preview:  # one that only checks
        monkeypatch.setattr(Net, "preview", lambda *_: None, raising=False)

    def queues(size):
        return config("queues", {"net": net(size=size)}, outputs={"id": ref("net")})

    ship(project, queues(1), consumer())
    old = cloud.value("queue", "value")
    commit(project, queues(2))
    assert changes(project, "plan", "worker") == ["update setting"]
    assert project.reconcile(folder="queues").changes == ["replace net"]
    assert project.reconcile("--changed", folder="worker").changes == ["update setting"]
    assert cloud.value("queue", "value") != old


@pytest.mark.parametrize("what", ["id", "name"])
@pytest.mark.parametrize("refs", ["kept", "lost"])
def test_a_delete_waits_until_its_consumer_has_let_go(project, cloud, what, refs):
    ship(project, producer(), consumer(what))
    commit(project, producer("work"))
    if refs == "lost":
        project.lose_refs()
    assert project.reconcile(folder="queues").changes == ["create jobs"]
    project.reconcile(folder="worker")
    assert project.reconcile(folder="queues").changes == ["delete jobs"]


def test_a_preview_at_an_older_commit_still_holds_an_object(project, cloud):
    worker = consumer() | {"environments": {"pr-*": None}}
    ship(project, producer())
    commit(project, worker)
    project.reconcile("--env", "pr-7", folder="worker")
    project.commit_files({"README": ""})
    commit(project, producer("work"))
    assert "worker/pr-7" in project.reconcile(folder="queues").stderr
    project.run("destroy", "--yes", "--env", "pr-7", folder="worker")
    assert project.reconcile(folder="queues").changes == ["delete jobs"]


def test_a_producer_is_destroyed_only_after_the_consumers_that_ran(project, cloud):
    ship(project, network(), service())
    assert project.run("destroy", "--yes", "--format", "json", folder="network", status=1).codes() == [
        "used_by_project"
    ]
    project.run("destroy", "--yes", folder="service")
    project.run("destroy", "--yes", folder="network")
    assert cloud.things == {}


@pytest.mark.parametrize(
    ("reader", "invalid", "refusal"),
    [(service(), "unknown_output", "sibling_unreadable"), (looking_up(), "lookup_broken", "used_by_project")],
)
def test_a_commit_that_breaks_a_consumer_is_refused(project, cloud, reader, invalid, refusal):
    ship(project, network(), reader)
    project.write({"network/gitstate.yaml": config("network", {"other": box("other")})})
    for _ in ("before the commit", "after it"):
        assert project.run("validate", "--all", "--format", "json", status=1).codes() == [invalid]
        project.git("commit", "--all", "--quiet", "--message", "Drop it") if project.git("diff") else None
    project.run("diff", "--all", "HEAD~1..HEAD", status=1)
    assert "service/default" in dict(stages(project))
    assert project.reconcile(folder="network", status=1).codes() == [refusal]


def test_a_released_object_breaks_no_lookup(project, cloud):
    ship(project, network(), looking_up())
    commit(project, config("network", {"other": box("other")}, removed={"net": "keep"}))
    project.run("validate", "--all")
    assert "release net" in project.reconcile(folder="network").changes


def test_a_strangers_object_with_the_same_key_is_not_taken_for_the_producers(project, cloud):
    stranger = cloud.plant("memory.net", {"tags": {"Name": "main"}}, {"tags": {"Name": "main"}, "size": 1, "note": ""})
    commit(project, network(), service())
    assert project.reconcile(folder="service", status=1).codes() == ["not_produced"]
    ours = cloud.plant("memory.net", stranger.key, dict(stranger.properties), "network/default")
    project.reconcile(folder="service")
    assert cloud.named("web").key["parent"] == ours.id


def test_a_resource_moves_to_the_project_whose_output_then_stands_for_it(project, cloud):
    ship(project, config("service", {"net": net("main"), "web": part("web")}))
    commit(project, network(), service())
    assert project.reconcile(folder="service").changes == ["release projects.network.net"]
    assert project.reconcile(folder="network").changes == []
    assert cloud.owners()["main"] == "network/default"


def test_a_secret_stays_hidden_in_the_project_that_reads_it(project, cloud, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter2hunter2")
    token = parameter("token", expression("secrets.TOKEN")) | {"ignore": ["value"]}
    ship(project, config("queues", {"token": token}, outputs={"id": ref("token", "value")}))
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    commit(project, consumer())
    result = project.run("reconcile", "--yes", folder="worker")
    assert cloud.value("queue", "value") == "hunter2hunter2"
    assert "hunter2" not in result.stdout + result.stderr


def test_a_secret_that_the_producer_no_longer_declares_stays_hidden_from_a_new_reader(project, cloud, monkeypatch):
    def queues(value):
        token = parameter("token", value) | {"ignore": ["value"]}
        return config("queues", {"token": token}, outputs={"id": ref("token", "value")})

    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter2hunter2")
    ship(project, queues(expression("secrets.TOKEN")))
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    ship(project, queues("set by hand"))
    commit(project, consumer() | {"outputs": {"copy": output("queues", "id")}})
    for command in (["plan"], ["reconcile", "--yes"], ["outputs"]):
        result = project.run(*command, folder="worker")
        assert "(sensitive)" in result.stdout
        assert "hunter2" not in result.stdout + result.stderr
    assert cloud.value("queue", "value") == "hunter2hunter2"


def test_a_saved_plan_applies_once_its_producer_has_run(project, cloud, tmp_path):
    commit(project, network(), service())
    project.run("plan", "HEAD..HEAD", "--out", saved := tmp_path / "saved", folder="service")
    assert project.run("apply", saved, "--yes", "--format", "json", folder="service", status=1).codes() == [
        "not_produced"
    ]
    project.reconcile(folder="network")
    assert project.run("apply", saved, "--yes", "--format", "json", folder="service").changes == ["create web"]


@pytest.mark.parametrize(
    ("theirs", "chosen", "read"),
    [(["dev", "prod"], None, "prod"), ([], None, "default"), (["shared", "prod"], "shared", "shared")],
)
def test_which_environment_is_read(project, cloud, theirs, chosen, read):
    queues = config("queues", outputs={"id": expression("environment")}, environments=dict.fromkeys(theirs))
    worker = consumer() | {"environments": {"prod": None}, "projects": {"queues": {"environment": chosen}}}
    commit(project, queues, worker)
    project.reconcile("--env", "prod", folder="worker")
    assert cloud.value("queue", "value") == read


def test_a_preview_reads_another_environment_of_its_own_project(project, cloud):
    shared = expression("environment == 'shared'")
    web = service()["resources"]["web"] | {"when": expression("environment != 'shared'")}
    top = {"environments": {"shared": None, "pr-*": None}, "projects": {"network": {"environment": "shared"}}}
    outputs = {"net_id": expression("resources.net.id | default(null)")}
    commit(project, config("network", {"net": net() | {"when": shared}, "web": web}, outputs=outputs, **top))
    project.reconcile("--env", "shared", folder="network")
    assert project.reconcile("--env", "pr-1", folder="network").changes == ["create web"]


@pytest.mark.parametrize(
    ("other", "code", "words"),
    [
        (config("queue"), "unknown_project", "Did you mean `queue`?"),
        (config("queues", outputs={"ids": 1}), "unknown_output", "Did you mean `ids`?"),
        (config("queues", environments={"shared": None}), "unknown_environment", "queues: {environment: shared}"),
        (config("queues", {"q": {"type": "memory.nothing"}}), "project_unreadable", "memory.nothing"),
        (config("queues", parameters=["p"], outputs={"id": expression("parameters.p")}), "not_static", "parameter p"),
    ],
)
def test_an_output_that_cannot_be_read_says_why(project, cloud, other, code, words):
    commit(project, other, consumer())
    result = project.run("validate", "--format", "json", folder="worker", status=1)
    assert result.codes() == [code]
    assert words in result.stderr


def test_a_producer_is_named_once_however_much_is_read_of_it(project, cloud):
    queues = config("queues", {"a": queue("a"), "b": queue("b")}, outputs={"a": ref("a"), "b": ref("b")})
    worker = config("worker", {name: parameter(name, output("queues", name)) for name in "ab"})
    commit(project, queues, worker | {"environments": {"dev": None}})
    assert "is valid: 2 resources" in project.run("validate", folder="worker").stdout
    refused = project.reconcile("--env", "dev", folder="worker", status=1)
    assert refused.codes() == ["not_produced"]
    assert "queues/default has yet to make a, b as" in refused.stderr
    assert "--all" not in refused.stderr  # which with `--env dev` would leave it out
    commit(project, queues | {"resources": {"a": {"type": "memory.nothing"}}})
    assert project.run("validate", "--format", "json", folder="worker", status=1).codes() == ["project_unreadable"]


@pytest.mark.parametrize(("name", "codes"), [("jobs", ["duplicate_name"]), ("spare", [])])
def test_a_module_named_projects_is_refused_only_where_it_collides(project, cloud, name, codes):
    inner = {"resources": {name: queue("mine"), "user": queue("user", overflow=ref(name, "link"))}}
    project.write({"m/module.yaml": {"modules": {"queues": {"source": "./n"}}}, "m/n/module.yaml": inner})
    queues, modules = producer(), {"modules": {"projects": {"source": "../m"}}}
    queues["resources"]["spare"] = queue("spare")
    ship(project, queues, config("worker") | modules)
    commit(project, consumer() | modules)
    result = project.reconcile(folder="worker", status=len(codes))
    assert (result.codes(), result.changes) == (codes, [] if codes else ["create setting"])


def test_a_commit_counts_although_its_producer_used_a_provider_that_is_gone(project, cloud):
    gone = config("network", {"net": {"type": "gone.net", "key": {"name": "x"}}}, outputs={"net_id": ref("net")})
    old = service()
    old["resources"]["left"] = box("left", note=output("network", "net_id"))
    commit(project, gone, old)
    cloud.plant("memory.box", {"name": "left"}, {"note": "x", "uses": []}, "service/default")
    commit(project, config("service", {"other": box("other")}))
    assert project.reconcile(folder="service").changes == ["create other", "delete left"]


def test_a_producers_lookup_of_what_its_own_run_brings_is_not_yet_known(project, cloud):
    resources = {"box": box("box"), "side": lookup("box", name="side") | {"depends_on": ["box"]}}
    commit(project, config("queues", resources, outputs={"id": ref("side")}), consumer())
    assert project.plan(folder="worker").change("create", "setting")["diff"]["value"]["unknown"]


def link(number, other):
    return config(f"p{number}", outputs={"value": output(f"p{other}", "value")})


def test_a_cycle_is_printed_as_a_path(project, cloud):
    commit(project, *(link(number, (number + 1) % 6) for number in range(6)))
    path = " -> ".join(f"p{number}/default" for number in (0, 1, 2, 3, 4, 5, 0))
    assert path in project.run("validate", folder="p0", status=1).stderr
    assert set(project.run("validate", "--all", "--format", "json", status=1).codes()) == {"project_cycle"}


def test_projects_that_look_each_other_up_still_get_an_order(project, cloud):
    one = config("one", {"a": box("a"), "b": lookup("box", name="b")})
    commit(project, one, config("two", {"b": box("b"), "a": lookup("box", name="a")}))
    assert "one/default -> two/default -> one/default" in project.run("validate", "--all").stderr
    assert sorted(stage for _, stage in stages(project)) == [0, 1]


def test_an_id_is_passed_down_a_chain_of_any_length(project, cloud):
    first = config("p0", {"net": net()}, outputs={"value": ref("net")})
    last = config("worker", {"setting": parameter("queue", output("p59", "value"))})
    commit(project, first, *(link(number + 1, number) for number in range(59)), last)
    project.reconcile(folder="p0")
    project.reconcile(folder="worker")
    assert cloud.value("queue", "value") in cloud.things
    assert [stage for _, stage in stages(project)] == list(range(61))


def test_affected_lists_consumers_and_leaves_out_the_rest(project, cloud):
    worker = consumer() | {"environments": {"dev": None, "prod": None}}
    commit(project, network(), service(), producer(), worker)
    commit(project, producer("work"))
    assert stages(project) == [("queues/default", 0), ("worker/dev", 1), ("worker/prod", 1)]
    assert stages(project, "HEAD~1..HEAD", "--env", "prod") == [("worker/prod", 0)]
    project.commit_files({"queues/gitstate.yaml": (project.path / "queues/gitstate.yaml").read_text() + "\n# Why"})
    assert stages(project) == []
