"""The three ways to give a parameter or a secret its value: declared, write-only, or generated."""

from __future__ import annotations

import re
import secrets
import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gitstate.sdk import Field, Live, Values, generation, is_known
from gitstate_aws.fields import BOOLEAN, integer, matching, number, record
from gitstate_aws.resource import Problems
from gitstate_aws.tags import Tags

VERSION_TAG = "gitstate:value-version"
GENERATION_TAG = "gitstate:generation"

# No call writes both a value and a tag. So before a rotation the tag becomes `1 to 2 after REVISION`, which means 1 for
# as long as the object is at that revision, and 2 from the next write on.
_GENERATION = re.compile(r"([0-9]+)(?: to ([0-9]+) after (\w+))?")

_GENERATE = record(
    length=number(8, 4096),
    upper=BOOLEAN,
    lower=BOOLEAN,
    numeric=BOOLEAN,
    special=BOOLEAN,
    override_special=matching(r"^[!-~]+$"),
    version=number(1, 10**15),
)
_SPECIAL = "!#%*+-.:=?^_~"  # none that JSON or a database password refuses


@dataclass(frozen=True)
class SecretValue:
    """The fields that surround the property `name`."""

    name: str
    generates: bool = True

    @property
    def write_only(self) -> str:
        return f"{self.name}_wo"

    @property
    def version(self) -> str:
        return f"{self.name}_wo_version"

    def fields(self, schema: Values) -> dict[str, Field]:
        fields = {
            self.write_only: Field(
                schema,
                f"A value that no plan reads. It is sent at creation, and when `{self.version}` or its source changes.",
                sensitive=True,
                sent_with=self.version,
                open_ended=self.generates,
            ),
            self.version: integer(f"Change this number to send `{self.write_only}` again.", 0, default=None),
            "generate": Field(
                _GENERATE,
                "Make a random value, and leave it alone until `version`, which starts at 1, is raised. `length` is"
                " 32; `upper`, `lower` and `numeric` are on; `special` is off, and `override_special` lists its"
                " characters.",
                create_only=True,
                generates=self.name,
            ),
        }
        return {name: spec for name, spec in fields.items() if self.generates or name != "generate"}

    def conflicts(self, properties: Values, required: bool) -> Problems:
        ways = (self.name, self.write_only, "generate")
        given = [name for name in ways if name in properties]
        if len(given) > 1 or (required and not given):
            amount = "exactly" if required else "at most"
            yield (given or ways)[-1 if given else 0], f"give {amount} one of `{'`, `'.join(ways)}`"
        for one, other in ((self.write_only, self.version), (self.version, self.write_only)):
            if one in properties and other not in properties:
                yield one, f"`{one}` needs `{other}`"
        if "generate" in properties and is_known(properties["generate"]) and not _alphabets(properties["generate"]):
            yield "generate", "every kind of character is turned off"

    def initial(self, properties: Values) -> str | None:
        if properties.get("generate") is not None:
            return _generate(properties["generate"])
        value: str | None = properties.get(self.name, properties.get(self.write_only))
        return value

    def changed(self, properties: Values, changes: Values) -> str | None:
        """The value that an update must write, if any."""
        if "generate" in changes:
            return _generate(properties["generate"])
        if self.version in changes or self.write_only in changes:
            value: str | None = properties.get(self.write_only, changes.get(self.name))
            return value
        return changes.get(self.name)

    def is_resend(self, changes: Values) -> bool:
        """Whether the value comes only in case it differs, so that an equal one must not be written."""
        return self.write_only in changes and self.version not in changes

    def is_declared(self, properties: Values) -> bool:
        return self.name in properties or self.write_only in properties

    def loss(
        self, live: Live, read: Callable[[], str | None], *, is_ours: bool | None, is_accounted_for: bool
    ) -> str | None:
        """The `contents` of an object that has a value: nothing if a commit can make that again.

        `is_ours` says whether it was last written from a declaration, if the object has any sign either way. Failing
        that, `is_accounted_for` says that it has had no more writes than its declarations explain.
        """
        values = [each.get(self.name, each.get(self.write_only)) for each in live.declared]
        generated = any("generate" in each for each in live.declared)
        if generated and live.is_new:
            return None
        if is_ours is None:  # a value that every run compares is put right by it
            is_ours = all(self.name in each for each in live.declared) or (is_accounted_for and None not in values)
        if is_ours and not is_known(values):
            return None
        if (known := [value for value in values if isinstance(value, str)]) and read() in known:
            return None
        return "a generated value" if generated else "a value that no commit is known to give"

    def version_tag(self, values: Values) -> dict[str, Any]:
        """The tag edit that records the version among these values. Send it with the value or after it."""
        if self.version not in values:
            return {}
        return {VERSION_TAG: None if values[self.version] is None else str(values[self.version])}

    def recorded(self, tagged: Tags) -> Values:
        text = tagged.get(VERSION_TAG, "")
        return {self.version: int(text) if text.isdecimal() else None}


def generated(tagged: Tags, revision: str) -> Values:
    """The `generate` of an object whose value is at this revision."""
    if not (match := _GENERATION.fullmatch(tagged.get(GENERATION_TAG, ""))):
        return {"generate": None}
    before, after, since = match.groups()
    return {"generate": {"version": int(before if since in (None, revision) else after)}}


def generation_tag(values: Values) -> dict[str, str]:
    """The tag for a value that is generated as these values say."""
    return {GENERATION_TAG: str(generation(values["generate"]))} if values.get("generate") is not None else {}


def rotation_tag(live: Live, changes: Values, revision: str) -> dict[str, str]:
    """The tag to set just before a new value is written."""
    before, after = generation(live.properties.get("generate")), generation(changes["generate"])
    return {GENERATION_TAG: f"{before} to {after} after {revision}"}


def _alphabets(options: Values) -> list[str]:
    kinds = (
        (options.get("upper", True), string.ascii_uppercase),
        (options.get("lower", True), string.ascii_lowercase),
        (options.get("numeric", True), string.digits),
        (options.get("special", "override_special" in options), options.get("override_special", _SPECIAL)),
    )
    return [alphabet for wanted, alphabet in kinds if wanted]


def _generate(options: Values) -> str:
    """At least one character of each kind, since password rules often ask for that."""
    alphabets = _alphabets(options)
    characters = [secrets.choice(alphabet) for alphabet in alphabets]
    everything = "".join(alphabets)
    characters += [secrets.choice(everything) for _ in range(options.get("length", 32) - len(characters))]
    secrets.SystemRandom().shuffle(characters)
    return "".join(characters)
