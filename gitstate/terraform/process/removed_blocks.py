"""`init` installs providers for the code and the state. Ours has no state yet, and a `removed` block names none."""

from __future__ import annotations

from gitstate.config.terraform.code import Code
from gitstate.terraform.process.addresses import steps_of

_UNCONFIGURED = ("null_resource", "time_sleep")  # their providers need no block, which would have them installed


def stand_ins(code: Code) -> bytes:
    """A resource with no instances, of each such type whose last provisioner a `removed` block has."""
    blocks = (block for _, block in code.unnamed("removed") if block.provisions("destroy"))
    types = {step.name.partition(".")[0] for block in blocks for step in steps_of(block.arguments.get("from", ""))}
    return "".join(
        f'resource "{type}" "gitstate_removed" {{ count = 0 }}\n' for type in _UNCONFIGURED if type in types
    ).encode()
