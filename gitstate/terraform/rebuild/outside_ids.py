"""Keys with another object's id that each run is handed, as in `vpc_id = var.vpc_id` with TF_VAR_vpc_id.

Such a key would lose its object once the value changed. So the object is found by its address, like one with no key.
"""

from __future__ import annotations

from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.rebuild.keys import KeyRule


def ids_from_outside(block: str, rule: KeyRule, checkout: Checkout) -> frozenset[str]:
    """The attributes that hold one. A variable with a default doesn't count: its object may have no address mark."""
    row, code = rule.row, checkout.code
    # Only a look-up by the key can tell that a create would take another's object.
    if not (checkout.from_environment and row and rule.by_address is rule) or row.native.create_overwrites:
        return frozenset()
    handed = checkout.from_environment.intersection(code.unset_variables())
    ids = (name for name in row.key.values() if len(row.key) > 1 and name.endswith(("_id", "_arn")))
    return frozenset(name for name in ids if handed & code.sources(block, frozenset({name})))
