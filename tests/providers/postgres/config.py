"""Declarations for the PostgreSQL tests."""

HEADER = "version: 1\nproject: shop\nproviders:\n  postgres: {}\n"
MARK = "gitstate:owner=shop/default"


def ref(address):
    return f"${{{{ resources.{address}.name }}}}"


def declared(kind, key, deletion=None, adopt=None, **properties):
    return {"type": f"postgres.{kind}", "key": key, "properties": properties, "deletion": deletion, "adopt": adopt}


def role(name, **more):
    return declared("role", {"name": name}, **more)


def database(name, **more):
    return declared("database", {"name": name}, **more)


def schema(name, database="shop", **more):
    return declared("schema", {"database": database, "name": name}, **more)


def extension(name, database="shop", **more):
    return declared("extension", {"database": database, "name": name}, **more)


def grant(role, object_type, *privileges, database="shop", schema=None, objects=None, **more):
    key = {"database": database, "role": role, "object_type": object_type, "schema": schema, "objects": objects}
    return declared("grant", key, privileges=list(privileges), **more)


def defaults(role, owner, object_type, *privileges, database="shop", schema=None, **more):
    key = {"database": database, "role": role, "owner": owner, "object_type": object_type, "schema": schema}
    return declared("default_privileges", key, privileges=list(privileges), **more)


def apply(project, resources, top="", status=0, header=HEADER):
    """Commit and reconcile. After a run that succeeds, a second finds nothing to do."""
    project.commit(resources, top, header=header)
    result = project.reconcile("--allow-mass-delete", status=status)
    if status == 0:
        assert project.plan().changes == []
    return result


def messages(result):
    return "\n".join(f"{each['message']} {each.get('remedy', '')}" for each in result.document["diagnostics"])
