import yaml

from tests.providers.postgres.config import HEADER, MARK, apply, messages, role


def test_what_was_made_by_hand_is_discovered_and_adopted_unchanged(project, postgres):
    password = postgres.environment["PGPASSWORD"]
    with postgres.connect(user="admin", password=password) as admin:
        admin.execute("CREATE ROLE readers; CREATE ROLE \"App\" LOGIN PASSWORD 'x' IN ROLE readers CONNECTION LIMIT 5")
        admin.execute("COMMENT ON ROLE readers IS 'Read only'")
        admin.execute("CREATE DATABASE shop")
    with postgres.connect("shop", "admin", password) as admin:
        admin.execute("""
            CREATE SCHEMA billing; CREATE EXTENSION citext SCHEMA billing; GRANT USAGE ON SCHEMA billing TO readers;
            CREATE TABLE billing.a (); CREATE TABLE billing.b (); GRANT CONNECT ON DATABASE shop TO readers;
            GRANT SELECT ON billing.a, billing.b TO readers; GRANT INSERT ON billing.a TO "App" WITH GRANT OPTION;
            GRANT SELECT ON billing.a, billing.b TO public; GRANT UPDATE ON billing.b TO public;
            ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO readers
        """)
    postgres.sql("CREATE ROLE root SUPERUSER")
    project.commit({}, "include: ['*.yml']", header=HEADER)
    project.commit_files({"found.yml": "resources: {}\n"})
    found = project.run("discover")
    assert "managed by another administrator: postgres.role name=root" in found.stderr
    resources = yaml.safe_load(found.stdout)["resources"]
    kinds = sorted(each["type"].removeprefix("postgres.") for each in resources.values())
    assert kinds == ["database", "default_privileges", "extension", *["grant"] * 6, "role", "role", "schema"]

    project.commit_files({"found.yml": found.stdout})
    adopted = project.reconcile()
    assert [(change["action"], change["diff"]) for change in adopted.document["changes"]] == [("adopt", {})] * 5
    assert postgres.roles()["readers"] == f"Read only\n{MARK}"
    assert project.plan().changes == []


def test_orphans_are_found_in_every_database_that_lets_us_in(project, postgres):
    apply(project, {"app": role("app")})
    for statement in ("CREATE DATABASE open", "CREATE DATABASE shut", "REVOKE CONNECT ON DATABASE shut FROM public"):
        postgres.sql(statement)
    postgres.sql(f"CREATE SCHEMA stray; COMMENT ON SCHEMA stray IS '{MARK}'", database="open")
    result = project.run("orphans", "--format", "json", status=None)
    assert [each["key"] for each in result.document["undeclared"]] == [{"database": "open", "name": "stray"}]
    assert "postgres.schema" in messages(result) and "Grant CONNECT on that database" in messages(result)
