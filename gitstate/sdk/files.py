"""Resources that a provider declares from files in a format of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from gitstate.sdk.fields import Values
from gitstate.sdk.resource import ResourceType


class Files(Protocol):
    """The commit that is being loaded. A change to whatever is asked for here counts as a change of config."""

    def glob(self, pattern: str) -> Sequence[str]:
        """The paths that match a pattern, which is relative to the config file that has the provider's settings."""

    def read(self, path: str) -> bytes:
        """The content at a path that `glob` gave."""


@dataclass(frozen=True)
class Declared:
    """A resource as plain data, in which nothing is an expression. Its properties are not held to their schemas."""

    name: str
    """Its address is `PROVIDER[name]`. Users write that, so it should follow from the key, and has no `[`, `]`, `*`."""

    type: type[ResourceType]
    key: Values
    properties: Values
    file: str
    line: int

    options: Values = field(default_factory=dict)
    """Any of `adopt`, `deletion`, `depends_on`, `ignore` and `timeout`, as a resource spells them."""

    lines: Mapping[str, int] = field(default_factory=dict)  # of properties

    advice: str = ""
    """How to set its `options`. It follows each remedy that suggests one."""

    follows: Sequence[str] = ()
    """The names of others that it depends on only for the order. One can be replaced while this object is there."""


@dataclass(frozen=True)
class Mistake:
    """Why a file, or with no `file` the settings, can't be used. The commit then doesn't load."""

    message: str
    remedy: str = ""
    file: str | None = None
    line: int | None = None
