"""One commit for several providers, against moto, PostgreSQL and Kubernetes together."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml

from tests.providers.aws.conftest import short_waits  # noqa: F401
from tests.providers.aws.scenario import ref
from tests.providers.aws.test_secrets import Parameter, Secret
from tests.providers.aws.test_stories import commit_version
from tests.support.aws.conduct import EDITS
from tests.support.kubernetes.cluster import MARK
from tests.support.postgres.server import ADMIN, ADMIN_PASSWORD
from tests.support.resources import queue_names

STORY = Path(__file__).parents[2] / "fixtures/queue-worker"
OURS, WORKER, PASSWORD = "worker/default", "deployments/orders/worker", "correct horse"
BLOCKED = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'CREATE ROLE%'"


class World:
    """What the separate clients see, which is noted as SQS receives each write."""

    def __init__(self, aws, postgres, cluster):
        self.aws, self.postgres, self.cluster, self.at = aws, postgres, cluster, {}
        aws.before = lambda call: call.write and self.at.setdefault(call.operation, self.now())

    def now(self):
        present = {
            "queue": "orders" in queue_names(self.aws),
            "role": "worker" in self.postgres.roles(),
            "worker": self.cluster.get(WORKER),
            "pods": self.cluster.names("pods/orders"),
        }
        return {name for name, is_there in present.items() if is_there}

    def reconcile_held(self, project, is_held, release):
        """Reconcile with one write held up. Returns the result, and what existed while it was held."""
        ended = threading.Event()

        def watch():
            try:
                self.cluster.until(lambda: ended.is_set() or is_held())
                return self.now()
            finally:
                release()

        with ThreadPoolExecutor() as pool, self.cluster.kubelet("orders"):
            seen = pool.submit(watch)
            try:
                return project.reconcile(), seen.result()
            finally:
                ended.set()


def test_a_queue_a_role_and_a_deployment_come_and_go_in_order(project, aws, postgres, cluster, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_WORKER_PASSWORD", PASSWORD)
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "60")
    world = World(aws, postgres, cluster)

    commit_version(project, STORY / "1-run-a-worker")
    rival = postgres.connect()
    rival.execute("BEGIN; CREATE ROLE worker")  # which nobody else sees, and which holds up a role of that name

    def only_the_role_is_left():
        return postgres.value(BLOCKED) and "queue" in world.now() and cluster.get("secrets/orders/worker")

    made, while_held = world.reconcile_held(project, only_the_role_is_left, rival.close)
    assert (world.at["CreateQueue"], while_held, world.now()) == (set(), {"queue"}, {"queue", "role", "worker", "pods"})
    assert waits_for(made, "create worker") == {"namespace", "password", "queue", "role"}
    url, user, _ = cluster.get(WORKER)["spec"]["template"]["spec"]["containers"][0]["env"]
    assert url["value"] == aws.client("sqs").get_queue_url(QueueName="orders")["QueueUrl"]
    postgres.connect(user=user["value"], password=PASSWORD).close()
    assert PASSWORD not in made.stdout + made.stderr

    drift_is_found_and_repaired(project, world, url["value"])
    strays_are_found(project, world)

    commit_version(project, STORY / "2-retire-it")
    pod = f"pods/orders/{cluster.names('pods/orders')[0]}"
    cluster.patch(pod, {"metadata": {"finalizers": ["example.invalid/hold"]}})
    removed, while_held = world.reconcile_held(
        project,
        lambda: "deletionTimestamp" in cluster.get(pod)["metadata"],
        lambda: cluster.patch(pod, {"metadata": {"finalizers": None}}),
    )
    assert (while_held, world.now()) == ({"queue", "role", "worker", "pods"}, set())
    assert world.at["DeleteQueue"] <= {"queue", "role"}
    assert [waits_for(removed, f"delete {address}") for address in ("password", "queue", "role")] == [{"worker"}] * 3
    assert (len(removed.changes), cluster.names("secrets/orders"), aws.refusals) == (4, [], [])
    assert project.plan().changes == []


def waits_for(result, change):
    after = result.change(*change.split())["after"]
    return {each["address"] for each in result.document["changes"] if each["id"] in after}


def drift_is_found_and_repaired(project, world, url):
    assert project.run("drift", "--format", "json").changes == []
    world.aws.client("sqs").set_queue_attributes(QueueUrl=url, Attributes={"VisibilityTimeout": "5"})
    world.postgres.sql("ALTER ROLE worker CONNECTION LIMIT 1")
    world.cluster.patch(WORKER, {"spec": {"replicas": 0}})
    world.cluster.until(lambda: "pods" not in world.now())
    drifted = project.run("drift", "--format", "json", "--detailed-exitcode", status=2)
    assert sorted(drifted.changes) == ["update queue", "update role", "update worker"]
    with world.cluster.kubelet("orders"):
        assert sorted(project.reconcile().changes) == sorted(drifted.changes)
    attributes = world.aws.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]
    assert attributes["VisibilityTimeout"] == "120"
    assert world.postgres.value("SELECT rolconnlimit FROM pg_roles WHERE rolname = 'worker'") == 10
    assert world.cluster.get(WORKER)["spec"]["replicas"] == 1


def strays_are_found(project, world):
    """`marked` has our mark and no declaration, and `unmarked` has neither."""
    sqs, types = world.aws.client("sqs"), ["aws.sqs_queue", "kubernetes.object", "postgres.role"]
    sqs.create_queue(QueueName="marked", tags={"gitstate:owner": OURS})
    sqs.create_queue(QueueName="unmarked")
    world.postgres.sql(f"CREATE ROLE marked; COMMENT ON ROLE marked IS 'gitstate:owner={OURS}'")
    with contextlib.closing(world.postgres.connect(user=ADMIN, password=ADMIN_PASSWORD)) as admin:
        admin.execute("CREATE ROLE unmarked")
    world.cluster.create("configmaps/orders", {"metadata": {"name": "marked", "annotations": {MARK: OURS}}})
    world.cluster.create("configmaps/orders", {"metadata": {"name": "unmarked"}, "data": {"a": "1"}})

    orphans = project.run("orphans", "--format", "json").document["undeclared"]
    assert sorted((each["type"], each["key"]["name"]) for each in orphans) == [(kind, "marked") for kind in types]
    # Other tests leave objects in the cluster.
    found = project.run("discover", "--format", "json", *(f"--type={kind}" for kind in types)).document["resources"]
    found = {
        address: each for address, each in found.items() if each["key"].get("name") in ("marked", "unmarked", "worker")
    }
    assert sorted((each["type"], each["key"]["name"]) for each in found.values()) == [
        (kind, "unmarked") for kind in types
    ]
    config = (project.path / "gitstate.yaml").read_text()
    project.write({"gitstate.yaml": f"{config}include: found.yaml\n", "found.yaml": {"resources": found}})
    adopted = project.run("plan", "--format", "json").document["changes"]
    assert [(change["action"], change["diff"]) for change in adopted] == [("adopt", {})] * 3
    project.write({"gitstate.yaml": config, "found.yaml": None})


SERVER_AND_ROLE = """
    server:
      type: aws.db_instance
      key: {name: shop}
      deletion: force
      properties:
        engine: postgres
        instance_class: db.t4g.micro
        allocated_storage: 20
        username: admin
        password_wo: ${{ secrets.ADMIN }}
        password_wo_version: 1
        skip_final_snapshot: true
    app: {type: postgres.role, key: {name: app}, properties: {login: true}}
"""
THROUGH_THE_SERVER = """\
version: 1
project: shop
providers:
  aws: {region: us-east-1}
  postgres:
    host: ${{ resources.server.endpoint }}
    user: admin
    password: ${{ secrets.ADMIN }}
"""


@pytest.fixture
def events(aws, postgres, monkeypatch):
    """RDS says that its instances are the loopback server. Lists its writes and our logins, and lets no other start."""
    import psycopg

    events, connect = [], psycopg.connect

    def on_loopback(params, reply, view):
        for item in reply["DBInstances"]:
            if "Endpoint" in item:
                item["Endpoint"] |= {"Address": "127.0.0.1", "Port": postgres.port}

    def guarded(**parameters):
        place = parameters.get("host"), parameters.get("port")
        if place != ("127.0.0.1", postgres.port):
            events.append(f"stray {place}")
            raise AssertionError(events[-1])
        if parameters["user"] == ADMIN and events[-1:] != ["login"]:
            events.append("login")
        return connect(**parameters)

    monkeypatch.setitem(EDITS, "rds:DescribeDBInstances", [*EDITS["rds:DescribeDBInstances"], on_loopback])
    monkeypatch.setattr(psycopg, "connect", guarded)
    for name in postgres.environment:
        monkeypatch.delenv(name)
    aws.before = lambda call: call.write and events.append((call.operation, list(postgres.roles())))
    return events


def test_a_database_server_and_a_role_in_it_come_and_go_together(project, aws, postgres, events, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_ADMIN", ADMIN_PASSWORD)
    project.commit(SERVER_AND_ROLE, header=THROUGH_THE_SERVER)
    assert (project.plan().changes, events) == (["create server", "create app"], [])
    made = project.reconcile()
    assert events == [("CreateDBInstance", []), "login"]
    assert postgres.roles() == {"app": "gitstate:owner=shop/default"}
    assert ADMIN_PASSWORD not in made.stdout + made.stderr
    assert project.plan().changes == []

    events.clear()
    project.commit()
    assert project.reconcile("--allow-mass-delete").changes == ["delete app", "delete server"]
    assert project.reconcile().changes == []
    assert events == ["login", ("DeleteDBInstance", [])]
    assert (aws.inventory(), aws.refusals) == ([], [])


@pytest.mark.parametrize("store", [Parameter, Secret])
def test_a_rotation_of_the_providers_own_password_is_finished_after_a_failure(project, aws, postgres, events, store):
    def rotated_to(version):
        value = ref(f"it.{store.field}")
        resources = yaml.safe_load(SERVER_AND_ROLE) | store.config(generate={"version": version})
        resources["server"]["properties"]["password_wo"] = value
        resources["app"]["properties"] |= {"password": value, "password_version": 1}
        project.commit(resources, header=THROUGH_THE_SERVER.replace("${{ secrets.ADMIN }}", value))

    def as_rds_does(call):
        if password := call.params.get("MasterUserPassword"):
            postgres.sql(f"ALTER ROLE {ADMIN} PASSWORD '{password}'")

    store, aws.before = store(aws), as_rds_does
    rotated_to(1)
    project.reconcile()
    first = store.value()
    rotated_to(2)
    aws.fail("ModifyDBInstance", times=1)
    project.reconcile(status=1)
    second, done = store.value(), project.reconcile()
    assert done.changes == ["update server", "update app"] and first != second == store.value()
    assert first not in done.stdout + done.stderr and second not in done.stdout + done.stderr
    for user in (ADMIN, "app"):
        postgres.connect(user=user, password=second).close()


@pytest.mark.parametrize("host", ["${{ resources.server.endpoint }}", "127.0.0.1"])
def test_the_run_that_rotates_the_providers_password_also_revokes_and_deletes(project, aws, postgres, events, host):
    """A host that is written out makes nothing wait for the server, so its password changes under a step."""
    store, value = Secret(aws), ref("it.secret_string")
    header = THROUGH_THE_SERVER.replace("${{ secrets.ADMIN }}", value)

    def apply(version, **more):
        resources = yaml.safe_load(SERVER_AND_ROLE) | store.config(generate={"version": version})
        resources["server"]["properties"]["password_wo"] = value
        project.commit(resources | more, header=f"{header}    port: {postgres.port}\n")
        return project.reconcile().changes

    def as_rds_does(call):
        if password := call.params.get("MasterUserPassword"):
            postgres.sql(f"ALTER ROLE {ADMIN} PASSWORD '{password}'")

    def allowed(*privileges):
        key = {"role": ref("app.name"), "database": ref("db.name"), "object_type": "database"}
        grant = {"type": "postgres.grant", "key": key, "properties": {"privileges": privileges}}
        return {"db": {"type": "postgres.database", "key": {"name": "shop"}}, "allowed": grant}

    aws.before = as_rds_does
    apply(1)
    header = header.replace("${{ resources.server.endpoint }}", host)
    apply(1, old={"type": "postgres.role", "key": {"name": "old"}}, **allowed("CREATE", "CONNECT"))
    assert {"update server", "update allowed", "delete old"} <= set(apply(2, **allowed("CONNECT")))
    assert list(postgres.roles()) == ["app"]
    assert not postgres.value("SELECT has_database_privilege('app', 'shop', 'CREATE')")
