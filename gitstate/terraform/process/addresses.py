"""An instance's address, step by step, and the digest of it that marks an object with no key of its own."""

from __future__ import annotations

import ast
import hashlib
import json
import re
from functools import lru_cache
from typing import NamedTuple

_STEP = re.compile(r'([^.\[\s]+\.[^.\[\s]+)\s*(?:\[\s*("(?:\\.|[^"\\])*"|\d+)\s*\])?')


class Step(NamedTuple):
    name: str  # such as `module.network` or `aws_vpc.main`
    key: int | str | None


@lru_cache(maxsize=100_000)
def steps_of(address: str) -> tuple[Step, ...]:
    return tuple(Step(name, _key(key)) for name, key in _STEP.findall(address))


def uncounted(address: str) -> tuple[Step, ...]:
    """Equal for the instances that differ only in their positions in a `count`."""
    return tuple(Step(name, None if isinstance(key, int) else key) for name, key in steps_of(address))


def is_counted(address: str) -> bool:
    return uncounted(address) != steps_of(address)


def digest_of(address: str) -> str:
    """Objects carry it, so it never changes. As in Terraform, adding `count` to a block keeps its first object."""
    steps = [[name, None if key == 0 else key] for name, key in steps_of(address)]
    return hashlib.sha256(json.dumps(steps).encode()).hexdigest()[:24]


def _key(text: str) -> int | str | None:
    if not text.startswith('"'):
        return int(text) if text else None
    return str(ast.literal_eval(text)).replace("$${", "${").replace("%%{", "%{")
