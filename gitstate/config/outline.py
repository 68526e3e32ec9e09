"""The blocks that config writes, and where: before loops and `when`, and whatever the language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from gitstate.config import limits
from gitstate.config.expand.includes import Body, Sources
from gitstate.config.expressions.file_functions import beside
from gitstate.config.problems import Problems
from gitstate.config.statements import documents_in
from gitstate.config.terraform.syntax import Malformed
from gitstate.config.tree import ProviderConfig, Tree
from gitstate.config.yaml.document import decoded
from gitstate.history.files import Files
from gitstate.sdk import Declared

_INSTANCE = re.compile(r'\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]')
_HEADING = re.compile(
    r"""(?:resources|modules)["']? *:|^[ \t\ufeff]*(?:resource|module)[ \t]+["\w].*\{""", re.MULTILINE
)
_JSON_HEADING = re.compile(rb'"(?:resource|module)"\s*:')


class Written(NamedTuple):
    """A resource's block, a module's call, or an object in a provider's file."""

    name: str  # as its own file has it, without the modules around it
    file: str
    source: str | None = None  # of a call
    reader: ProviderConfig | None = None  # of a provider's file


class Outline:
    def __init__(self, tree: Tree, files: Files) -> None:
        """`files` are those of the tree's commit."""
        self._tree = tree
        self._code = tree.terraform and tree.terraform.code
        if not self._code:
            sources = Sources(files, Problems(), limits.Budget())
            sources.read_modules(body := sources.project(sources.root(tree.folder)))
            self._body = body
        self._names: dict[tuple[bytes, str], set[str]] = {}

    def __getitem__(self, block: str) -> Written | None:
        if self._code:
            if (found := self._code.definitions.get(block)) is None:
                return None
            source = found.block.literal("source") if found.block.kind == "module" else None
            return Written(block.removeprefix(found.module.prefix), found.location.file, source)
        *calls, name = block.split(".")
        body = self._body
        for call in calls:
            body = body.called.get(call, Body())
        if node := body["modules"].get(name):
            return Written(name, node.file, beside(node.file, str(node["source"].value)))
        return Written(name, node.file) if (node := body["resources"].get(name)) else None

    def path_to(self, address: str) -> dict[str, Written]:
        """The blocks that an address of the tree needs: its modules' calls from the outermost, and then its own."""
        steps = block_of(address).split(".")
        starts = (".".join(steps[:length]) for length in range(1, len(steps) + 1))
        if path := {block: written for block in starts if (written := self[block])}:
            return path
        if (declaration := self._tree.resources.get(address)) is None:
            return {}
        return {address: Written(address, declaration.location.file, reader=declaration.provider)}

    def names_in(self, data: bytes, like: Written) -> set[str]:
        """What a file would declare, if it were read as a given block's is. It may have mistakes."""
        slot = data, like.reader.name if like.reader else ""
        if slot not in self._names:
            self._names[slot] = set()
            with suppress(RecursionError):
                self._names[slot] = set(self._read(data, like))
        return self._names[slot]

    def _read(self, data: bytes, like: Written) -> Iterator[str]:
        if config := like.reader:
            items = config.provider.declared(config.settings, _OneFile(like.file, data))
            yield from (f"{config.name}[{item.name}]" for item in items if isinstance(item, Declared))
        elif self._code and _JSON_HEADING.search(data):
            yield from _names_in_json(data)
        if not like.reader and _HEADING.search(text := decoded(data)):  # most files of a repository have none
            for above, words, _ in chain.from_iterable(documents_in(text)):
                match above, words:
                    case (), ("resource", type, name):
                        yield f"{type}.{name}"
                    case (), ("module", name):
                        yield f"module.{name}"
                    case (("resources" | "modules",), (name, *_)), ("type" | "source" | "<<", *_):
                        yield name


def _names_in_json(data: bytes) -> Iterator[str]:
    from gitstate.config.terraform import hcl_json

    with suppress(Malformed):
        file = hcl_json.parse(data)
        yield from (".".join(block.labels) for block in file.nested("resource"))
        yield from (f"module.{block.labels[0]}" for block in file.nested("module"))


def block_of(address: str) -> str:
    """An address without the names of instances."""
    return _INSTANCE.sub("", address)


class _OneFile:
    """Whatever a provider asks for, it gets this."""

    def __init__(self, path: str, data: bytes) -> None:
        self._path, self._data = path, data

    def glob(self, pattern: str) -> Sequence[str]:
        return [self._path]

    def read(self, path: str) -> bytes:
        return self._data
