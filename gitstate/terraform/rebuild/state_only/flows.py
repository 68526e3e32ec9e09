"""Where the code sends a value, and so whether it is a name or a credential.

A value that changed sides would change, so a release that edits these patterns asks something of users.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple

from gitstate.config.terraform.code import LOOPS, Code, Definition
from gitstate.config.terraform.syntax import Block, Call, Entry, Expression, Reference
from gitstate.graphs import reachable
from gitstate.terraform.process.local_files import PATHS
from gitstate.terraform.rebuild.state_only.kinds import (
    GIVEN_ONCE,
    ID_IS_RESULT,
    MADE,
    ONE_SHOTS,
    RANDOM,
    STORES,
    TIMES,
)

Nature = Literal["name", "stored", "derived", "one_shot", "lost"]
Meaning = Literal["secret", "naming", "harmless", "doubtful"]

_NAMING = re.compile(r"(?:^|_)(?:name|prefix|identifier|bucket|domain|alias|family|secret_id|cluster_id|group_id)$")
_NO_SECRET = re.compile(r"(?:creation|idempotency)_token$")  # it makes a create safe to repeat
_HARMLESS = re.compile(
    r"(?:^|_)(?:names|suffix|ids?|arns?|user|username|tags|labels|description|comment|zones?|subnets?|region|port"
    r"|priority|version|schedule|expression|window|filename|namespace|insecure_value|keepers|triggers|replace|input"
    r"|host|hostname|database|dbname)$"
)
_SECRET = re.compile(
    r"passw|passphrase|pwd|secret|token|credential|header|salt|external_?id|(?:^|_)(?:pass|auth|psk|pin)(?:_|$)"
    r"|(?:api|access|private|signing|encryption|shared|master|license|session|hmac)_?key"
)
_SECRET_LABEL = re.compile(r"(?:^|[_-])(?:keys?|jwt|nonce|cookie|otp|pepper|seed|bearer)$", re.IGNORECASE)
_KEEPS_TEXT = {"coalesce", "compact", "concat", "contains", "element", "flatten", "format", "join", "jsonencode"}
_KEEPS_TEXT |= {"keys", "length", "lookup", "merge", "nonsensitive", "one", "sensitive", "tolist", "tomap", "toset"}
_KEEPS_TEXT |= {"tostring", "try", "values", "zipmap"}
_NO_VALUES = ("depends_on", "lifecycle", "provider", "providers")
_DEEPEST = 8  # of the keys that are remembered. References may seem to go round in a circle


@dataclass(frozen=True)
class Use:
    """An argument of a resource, a data source, a provider, a remote module or a root's output, that gets the value."""

    block: str
    argument: str
    attribute: str  # of the value's own resource
    meaning: Meaning
    is_store: bool


class _Flow(NamedTuple):
    """The value, somewhere in what a definition gives."""

    holder: str
    attribute: str = ""  # empty while it is the whole resource
    keys: tuple[str, ...] = ()  # of the entries that it is in, outermost first
    beside: frozenset[str] = frozenset()  # the keys of other entries
    is_intact: bool = True
    is_secret: bool = False  # by a name or a flag on its way


class _Mention(NamedTuple):
    user: str
    path: tuple[str, ...]  # the nested blocks, and the argument
    expression: Expression
    position: int
    steps: tuple[str | None, ...]  # after the name


@lru_cache(maxsize=8)
def flows_in(code: Code) -> Flows:
    return Flows(code)


class Flows:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._mentions: dict[str, list[_Mention]] = defaultdict(list)
        self._uses: dict[str, frozenset[Use]] = {}
        for name, definition in code.definitions.items():
            for path, expression in () if definition.block.kind == "variable" else _arguments(definition.block):
                for position, term in enumerate(expression.terms):
                    for holder, steps in self._named(name, term) if isinstance(term, Reference) else ():
                        self._mentions[holder].append(_Mention(name, path, expression, position, steps))

    def nature(self, block: str) -> Nature:
        """A credential is `stored` if all that is used of it can be read back, and otherwise `derived` if it can be."""
        type = self._code.definitions[block].type
        if type in ONE_SHOTS or type in PATHS or type in TIMES:
            return "name" if type in TIMES else "one_shot"
        if type not in MADE:
            return "lost"
        if type in RANDOM and not self._is_credential(block, type):
            return "name"
        unstored = {use.attribute for use in self.unstored(block)}
        if not unstored and (self.uses(block) or type in GIVEN_ONCE):
            return "stored"
        return "derived" if type in RANDOM and "bcrypt_hash" not in unstored else "lost"

    def unstored(self, block: str) -> list[Use]:
        stored = {use.attribute for use in self.uses(block) if use.is_store}
        return sorted((use for use in self.uses(block) if use.attribute not in stored), key=repr)

    def uses(self, block: str) -> frozenset[Use]:
        if block not in self._uses:
            found: set[Use] = set()

            def onward(flow: _Flow) -> Iterator[_Flow]:
                for mention in self._mentions[flow.holder]:
                    for each in self._through(block, flow, mention):
                        found.update(self._use(block, each, mention))
                        yield from self._passed_on(each, mention)

            reachable([_Flow(block)], onward)
            self._uses[block] = frozenset(found)
        return self._uses[block]

    def readers(self, block: str, attributes: Collection[str]) -> set[str]:
        """The other definitions that name one of a resource's attributes."""
        return {each.user for each in self._mentions[block] if not set(each.steps).isdisjoint(attributes)} - {block}

    def _is_credential(self, block: str, type: str) -> bool:
        """What names an object is public, wherever else it goes. Few take a pet or a number for hard to guess."""
        meanings = {use.meaning for use in self.uses(block)}
        if type in ("random_password", "random_bytes") or "secret" in meanings:
            return True
        label = block.rpartition(".")[2]
        is_guessable = type in ("random_pet", "random_integer", "random_shuffle")
        is_doubtful = not is_guessable and bool("doubtful" in meanings or _SECRET_LABEL.search(label))
        is_labelled = type != "random_shuffle" and _meaning(label) == "secret"
        return (is_doubtful or is_labelled) and "naming" not in meanings

    def _named(self, user: str, reference: Reference) -> Iterator[tuple[str, tuple[str | None, ...]]]:
        code, steps = self._code, reference.steps[1:] if reference.steps[0] == "resource" else reference.steps
        name = code.definitions[user].module.prefix + ".".join(step or "" for step in steps[:2])
        if steps[:2] == ("each", "value"):
            yield f"{user} each", steps[2:]
        elif steps[:1] == ("self",):
            yield user, steps[1:]
        elif steps[:1] == ("module",):
            picked = [each for step in steps[2:4] if (each := f"{name}.output.{step}") in code.definitions]
            outputs = picked or (each for each in code.named("output") if each.startswith(f"{name}.output."))
            yield from ((each, steps[2:]) for each in outputs)
        elif name in code.definitions:
            yield name, steps[2:]

    def _through(self, block: str, flow: _Flow, mention: _Mention) -> Iterator[_Flow]:
        """As it is in the expression that mentions it, unless that picks something else."""
        source, picked = self._code.definitions[block], [step for step in mention.steps if step and step != "*"]
        made, attribute = MADE.get(source.type, ("id",)), flow.attribute
        if not attribute:
            picked = ["result" if step == "id" and source.type in ID_IS_RESULT else step for step in picked]
            attribute = next((step for step in reversed(picked) if step in made), "")
            is_looped = not LOOPS.isdisjoint(source.block.expressions)
            own = mention.steps[is_looped:] if flow.holder == block else ()
            if not attribute and (any(step and step != "*" for step in own) or picked[-1:] == ["id"]):
                return
        if set(picked).isdisjoint(flow.keys) and not flow.beside.isdisjoint(picked):
            return
        around, others, calls = _surroundings(mention.expression, mention.position)
        kept = tuple(key for key in flow.keys if key not in picked)
        secret = "sensitive" in calls or any(_meaning(key) == "secret" for key in picked if key in flow.keys[-1:])
        yield _Flow(
            mention.user,
            attribute,
            (*around, *kept)[-_DEEPEST:],
            others | flow.beside if kept else others,
            flow.is_intact and calls <= _KEEPS_TEXT,
            flow.is_secret or secret,
        )

    def _passed_on(self, flow: _Flow, mention: _Mention) -> Iterator[_Flow]:
        definitions, argument = self._code.definitions, mention.path[0]
        block = definitions[mention.user].block
        if argument == "for_each":
            yield flow._replace(holder=f"{mention.user} each")
        elif block.kind == "resource" and block.labels[0] in ONE_SHOTS and len(mention.path) == 1:
            yield flow._replace(keys=(argument, "output", *flow.keys)[-_DEEPEST:], beside=flow.beside | {"id"})
        elif block.kind in ("local", "output", "module"):
            name = f"{mention.user}.var.{argument}" if block.kind == "module" else mention.user
            if name in definitions and (block.kind == "module" or argument == "value"):
                yield flow._replace(holder=name, is_secret=flow.is_secret or _says_secret(definitions[name], flow))

    def _use(self, source: str, flow: _Flow, mention: _Mention) -> Iterator[Use]:
        definition, path, closed = self._code.definitions[mention.user], mention.path, self._code.closed
        block, type = definition.block, self._code.definitions[source].type
        if block.kind == "output" and not definition.module.call and path == ("value",):
            is_secret = flow.is_secret or _says_secret(definition, flow) or "secret" in map(_meaning, flow.keys[-1:])
            is_doubtful = _SECRET_LABEL.search(block.labels[0])
            meaning: Meaning = "secret" if is_secret else "doubtful" if is_doubtful else "harmless"
        elif path[0] in LOOPS or (block.kind in ("local", "output", "module") and mention.user not in closed):
            return
        else:
            meaning = _meaning_at(block, path, flow)
        is_store = block.kind == "resource" and path[0] in STORES.get(block.labels[0], ()) and flow.is_intact
        made = MADE.get(type, ("id",))
        for attribute in [flow.attribute] if flow.attribute else [each for each in made if each != "bcrypt_hash"]:
            use = Use(mention.user, path[0], attribute, meaning, False)
            is_text = type not in ("random_integer", "random_shuffle") and bool(flow.attribute)
            yield replace(use, is_store=is_store and is_text)


def _arguments(block: Block, outer: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Expression]]:
    yield from (((*outer, name), value) for name, value in block.expressions.items() if name not in _NO_VALUES)
    for nested in block.blocks:
        if nested.name not in _NO_VALUES:
            yield from _arguments(nested, (*outer, nested.name))


def _surroundings(expression: Expression, position: int) -> tuple[tuple[str, ...], frozenset[str], set[str]]:
    """Of a term: the keys of the entries around it, those of the others, and the functions that may be given it."""
    entries = [(end - each.size, end, each.key) for end, each in enumerate(expression.terms) if isinstance(each, Entry)]
    around = tuple(key for start, end, key in reversed(entries) if start <= position < end)
    apart = [(start, end) for start, end, _ in entries if start > position]
    later = ((at, each) for at, each in enumerate(expression.terms) if at > position and isinstance(each, Call))
    calls = {each.function for at, each in later if not any(start <= at < end for start, end in apart)}
    return around, frozenset(key for *_, key in entries if around).difference(around), calls


def _says_secret(definition: Definition, flow: _Flow) -> bool:
    """A variable, a local or an output. In a mapping, the entry's own key says more than they do."""
    block = definition.block
    return not flow.keys and (block.is_secret or _meaning(block.labels[0]) == "secret")


def _meaning_at(block: Block, path: tuple[str, ...], flow: _Flow) -> Meaning:
    """The innermost label that says anything decides."""
    if flow.is_secret:
        return "secret"
    if block.kind == "resource" and (*block.labels[:1], *path) in (
        ("aws_s3_object", "key"),
        ("local_file", "filename"),
    ):
        return "naming"
    labels = [label for label in (*path, *flow.keys) if label != "output"]
    if block.kind != "resource" or block.labels[0] not in ONE_SHOTS or len(path) > 1:
        labels = [label for label in labels if label not in ("triggers", "triggers_replace", "input")] or ["value"]
    meaning: Meaning = next((each for each in map(_meaning, reversed(labels)) if each != "doubtful"), "doubtful")
    # The object's own name, and not that of a header, or one in a document.
    is_own = path in (("tags",), ("metadata", "name")) or (len(path) == 1 and _meaning(path[0]) == "naming")
    if meaning == "naming" and is_own and block.kind != "provider":
        return meaning
    is_hidden = "secret" in map(_meaning, path) or (block.kind == "resource" and path[0] in ("value", "data"))
    return meaning if meaning in ("secret", "doubtful") else "doubtful" if is_hidden else "harmless"


def _meaning(label: str) -> Meaning:
    words = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", label).lower())
    if _NAMING.search(words):
        return "naming"
    if _NO_SECRET.search(words) or (_HARMLESS.search(words) and not re.search("external_id|token|passw", words)):
        return "harmless"
    return "secret" if _SECRET.search(words) else "doubtful"
