"""Loads config from real commits, and shows trees as plain data."""

import json
from contextlib import closing

from gitstate.config import Computed, Deferred, Ref, load
from gitstate.diagnostics import Failure
from gitstate.history.files import Files
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore

HEADER = "version: 1\nproject: shop\n"


def load_commit(project, commit, environment="default", folder="", past=False):
    with closing(Repository(project.path)) as repository:
        return load(Files(CommitStore(repository, commit)), folder, environment, past=past)


def load_files(project, files, **options):
    return load_commit(project, project.commit_files(files), **options)


def problems_of(project, files, **options):
    try:
        load_files(project, files, **options)
    except Failure as failure:
        return failure.diagnostics
    raise AssertionError("the config loaded")


def shown(value):
    """Data with each deferred value as text: `<resources.a.id>`, or `<upper(["<secrets.A>"])>`."""
    if isinstance(value, dict):
        return {name: shown(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [shown(item) for item in value]
    if isinstance(value, Computed):
        operands = shown(value.operands)
        return "".join(operands) if value.operation == "~" else f"<{value.operation}({json.dumps(operands)})>"
    if isinstance(value, Deferred):
        return f"<{value}>" if isinstance(value, Ref) else "<item>"
    return value


def shown_tree(tree):
    """Everything in a tree that is not at its default."""
    parts = {
        "declared": tree.declared,
        "providers": {name: dict(config.settings) for name, config in tree.providers.items() if config.settings},
        "resources": {address: _shown_declaration(declaration) for address, declaration in tree.resources.items()},
        "outputs": shown(tree.outputs),
        "parameters": list(tree.parameters),
        "removed": dict(tree.removed),
        "takes_over": list(tree.takes_over),
        "lock": tree.header.lock,
        "warnings": [f"{warning.code} {warning.address}" for warning in tree.warnings],
    }
    return {name: part for name, part in parts.items() if part not in (True, None, {}, [])}


def _shown_declaration(declaration):
    parts = {name: shown(getattr(declaration, name)) for name in ("key", "properties", "adopt", "adopt_id", "ignore")}
    parts |= {
        "provider": declaration.provider.name != "aws" and declaration.provider.name,
        "depends_on": sorted(declaration.depends_on),
        "parents": sorted(declaration.parents),
        "deletion": declaration.deletion != "if_empty" and declaration.deletion,
        "lookup": declaration.lookup,
        "timeout": declaration.timeout,
    }
    return {name: part for name, part in parts.items() if part}


def typed(data):
    """Text in which `true`, 1 and 1.0 all differ, as they do not for Python."""
    return json.dumps(data, indent=1, sort_keys=True, ensure_ascii=False)
