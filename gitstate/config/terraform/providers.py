"""Which `provider` block a resource uses, found as Terraform finds it.

A block is named `aws` or `aws.west` in the root module, and `module.a:aws.west` elsewhere. With `provider.` before it,
that is the name of its definition. A provider that has no block is named as an empty one in the root would be.
One instance of a block with `for_each` has its key at the end, as in `aws.each["west"]`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitstate.config.terraform.modules import Module, Modules

_ENTRY = re.compile(r'([\w.-]+)"? ?[=:] ?')
_NAME = re.compile(r'"?([\w.-]+)')
_SPACE = re.compile(r'("(?:\\.|[^"\\])*")|\s+(?=[.\[])|(?<=\.)\s+')
_REGISTRIES = re.compile(r"^registry\.(?:terraform\.io|opentofu\.org)/")


class BlockName(NamedTuple):
    module: str  # the name of its call; "" for the root
    local: str
    alias: str
    key: str = ""  # with its brackets

    @classmethod
    def of(cls, name: str) -> BlockName:
        name, bracket, key = name.partition("[")
        module, _, within = name.rpartition(":")
        local, _, alias = within.partition(".")
        return cls(module, local, alias, bracket + key)

    @property
    def within(self) -> str:
        """As its own module refers to it."""
        return ".".join(filter(None, [self.local, self.alias]))

    def __str__(self) -> str:
        return ":".join(filter(None, [self.module, self.within])) + self.key

    @property
    def definition(self) -> str:
        return f"provider.{self._replace(key='')}"


class Choice(NamedTuple):
    """Of a block, and if that has `for_each`, of one of its instances."""

    block: str
    chooser: str = ""  # the resource or the call that has the expression for the key
    key: str = ""


def provider_of(code: Modules, name: str) -> str:
    """Of a resource or a `data` block."""
    return choice_of(code, name).block


def choice_of(code: Modules, name: str) -> Choice:
    module, block = code.definitions[name].module, code.definitions[name].block
    wanted = _reference(_unspaced(block.arguments.get("provider", "")) or block.labels[0].partition("_")[0])
    source, alias, chooser, key = _source(module, wanted.local), wanted.alias, name, wanted.key
    while True:
        call = code.definitions[module.call] if module.call else None
        pairs = _passed(_unspaced(call.block.arguments.get("providers", ""))) if call else ()
        passed = {(_source(module, inner.local), inner.alias): outer for inner, outer in pairs}
        if call and (outer := passed.get((source, alias))):
            source, alias, chooser, key = _source(call.module, outer.local), outer.alias, module.call or "", outer.key
        elif own := _block_in(code, module, source, alias):
            return Choice(own, chooser, key[1:-1]) if key else Choice(own)
        elif not call or alias:  # only the default is inherited
            local = next((n for n, each in module.required.items() if _plain(each) == source), type_in(source))
            return Choice(str(BlockName(module.call or "", local, alias)))
        module = call.module


def type_of(code: Modules, provider: str) -> str:
    """The last part of the source of a block's provider, such as `aws`, whatever the code calls it."""
    name = BlockName.of(provider)
    return type_in(_source(code.module(name.module), name.local))


def type_in(source: str) -> str:
    return source.rpartition("/")[2]


def _unspaced(text: str) -> str:
    """A reference may have spaces around its dots, and before a key."""
    return _SPACE.sub(lambda found: found[1] or "", text)


def _passed(mapping: str) -> Iterator[tuple[BlockName, BlockName]]:
    """Each name in the module, with the caller's name for the same block."""
    position = 0
    while entry := _ENTRY.search(mapping, position):
        outer = _reference(mapping[entry.end() :])
        yield BlockName.of(entry[1]), outer
        position = entry.end() + len(str(outer))


def _reference(text: str) -> BlockName:
    """The one that some text starts with. Terraform still takes it in quotes."""
    name, depth = _NAME.match(text), 0
    if not name:
        return BlockName("", "", "")
    for end in range(name.end(), len(text)) if text.startswith("[", name.end()) else ():
        if not (depth := depth + (text[end] == "[") - (text[end] == "]")):
            return BlockName.of(name[1] + text[name.end() : end + 1])
    return BlockName.of(name[1])


def _block_in(code: Modules, module: Module, source: str, alias: str) -> str | None:
    for name in (each.removeprefix("provider.") for each, it in code.named("provider").items() if it.module is module):
        if (_source(module, BlockName.of(name).local), BlockName.of(name).alias) == (source, alias):
            return name
    return None


def _source(module: Module, local: str) -> str:
    return _plain(module.required.get(local) or local)


def _plain(source: str) -> str:
    source = _REGISTRIES.sub("", source.lower())
    return source if "/" in source else f"hashicorp/{source}"
