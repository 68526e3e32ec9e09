"""The one thing that `show -json` leaves out of a plan: the types of the values that may have any."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Any

from gitstate.diagnostics import Failure, error
from gitstate.terraform.process.provider_relay import fields_of

_CHANGES, _ADDRESS = 3, 13  # field numbers, of the plan and of a change
# In MessagePack, an attribute's name and then a pair that starts with the type, as JSON in a byte string.
_TYPED = re.compile(rb"(?:\xa5(input)|\xb0(triggers_replace))\x92(?:\xc4.|\xc5..|\xc6....)", re.DOTALL)


def dynamic_types(plan: bytes, address: str) -> dict[str, Any]:
    """Of a `terraform_data` that is to be created. Terraform takes a list and a tuple with the same items to differ."""
    if (change := _changes(plan).get(address.encode())) is None:
        raise Failure(error("terraform_failed", f"This version's plan file doesn't give the types of {address}."))
    return {
        (found[1] or found[2]).decode(): json.JSONDecoder().raw_decode(change[found.end() :].decode(errors="replace"))[
            0
        ]
        for found in _TYPED.finditer(change)
    }


@lru_cache(maxsize=1)
def _changes(plan: bytes) -> dict[bytes, bytes]:
    changes = (content for number, content, _ in fields_of(plan) if number == _CHANGES)
    return {content: change for change in changes for number, content, _ in fields_of(change) if number == _ADDRESS}
