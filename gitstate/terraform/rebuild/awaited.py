"""A `provider` block that leads to a server which the same root module makes, such as a cluster or a database."""

from __future__ import annotations

from collections.abc import Container, Mapping

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.providers import BlockName
from gitstate.diagnostics import Failure, error
from gitstate.live.client import Client, NoObjects
from gitstate.sdk import UNKNOWN, ProviderError, ResourceType, Values, is_known
from gitstate.terraform.process.plan_json import Instance, dig
from gitstate.terraform.process.probes import Probed


def empty_server(provider: str, kind: type[ResourceType]) -> Client:
    return Client(kind, f"{provider} {UNKNOWN.value}", NoObjects())


def made_from(code: Code, provider: str) -> frozenset[str]:
    """The resources that a block's settings wait for."""
    name = BlockName.of(provider).definition
    return code.dependencies(name) if name in code.definitions else frozenset()


def require_lasting(block: Probed, code: Code) -> None:
    """Terraform lets no plan show an ephemeral value, so gitstate's look-ups can't log in with one."""
    name = BlockName.of(block.name).definition
    for source in sorted(code.sources(name, frozenset(block.table.arguments))) if name in code.definitions else ():
        definition = code.definitions[source].block
        if definition.kind == "ephemeral" or definition.arguments.get("ephemeral") == "true":
            message = f"Provider {block.name}: {source} is ephemeral, so gitstate's look-ups can't be given it."
            remedy = "Make it `sensitive` or a `data` block. No state keeps it, and the plan is removed with the run."
            raise Failure(error("connection", message, remedy, code.location(name)))


def is_beyond_look_ups(block: Probed, values: object) -> bool:
    """Even while some of its values are not known."""
    try:
        block.table.check(values if isinstance(values, dict) else {})
    except ProviderError:
        return True
    return False


def is_yet_to_be_made(
    block: Probed, values: Values, code: Code, instances: Mapping[str, Instance], existing: Container[str]
) -> bool:
    """Whether a block that leads nowhere does so because its server doesn't exist, and so has no objects.

    If only a credential is unknown, the server may be there. So it may if a data source waits for another change.
    """
    endpoints = block.table.endpoints
    if not is_known(dict(values)) and all(is_known(dig(values, name)) for name in endpoints):
        return False
    sources = code.sources(BlockName.of(block.name).definition, frozenset(name.partition(".")[0] for name in endpoints))
    exist = {address in existing for address, each in instances.items() if each.block in sources}
    return False in exist and (True not in exist or sources.isdisjoint(code.named("data")))
