"""What decides a value besides the text of its block, so that a commit which differs in it is evaluated."""

from __future__ import annotations

from functools import lru_cache

from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Failure
from gitstate.terraform.process.plan_json import block_of
from gitstate.terraform.rebuild.state_only.addresses import moves_about
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import GIVEN_ONCE, RANDOM, TIMES
from gitstate.terraform.rebuild.state_only.pins import CHECK, digest, document_of


def fingerprint(code: Code, member: str) -> str:
    """Of a resource or a remote module, and of all that it refers to."""
    valued = [name for name, each in code.named("resource").items() if each.type in {*RANDOM, *TIMES, *GIVEN_ONCE}]
    reached = code.reached(member) if valued or code.closed else set()
    parts = {name: _of(code, name, code.pins) for name in (*valued, *code.closed) if name in reached}
    return digest(parts) if any(any(each) for each in parts.values()) else ""


@lru_cache(maxsize=256)
def _of(code: Code, name: str, text: str) -> list[object]:
    moves, former = moves_about(code, name)
    names = tuple(f"{each}." for each in former)
    try:
        environments = document_of(code)["environments"].items()
    except Failure:
        return [text]
    pins = [
        (environment, address, entry)
        for environment, entries in environments
        for address, entry in entries.items()
        if address == CHECK or (entry.keys() - {"ran", "reruns"} and f"{block_of(address)}.".startswith(names))
    ]
    if name in code.closed:
        return [moves, pins]
    flows = flows_in(code)
    # A store says where a credential is read from, and only Terraform knows what a remote module does with a value.
    users = sorted({use.block for use in flows.uses(name) if use.is_store or use.block in code.closed})
    return [moves, pins, flows.nature(name), [code.signature(user) for user in users]]
