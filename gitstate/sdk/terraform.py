"""How a provider lends its look-ups to `gitstate tf`, which rebuilds a Terraform state from code and live objects.

Throughout, "attributes" are those of one instance as `show -json` gives them in a plan to create it: a nested block is
a list of mappings, and what is null or not known yet is left out.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstate.sdk.fields import Values
from gitstate.sdk.resource import Live, ResourceType
from gitstate.sdk.terraform_template import TerraformTemplate


@dataclass(frozen=True)
class MadeUpName:
    """Finds an object with no tags if the code leaves its name to Terraform: among its parent's, by its values."""

    attribute: str

    told_by: tuple[str, ...]
    """The attributes that tell it from its parent's others."""

    listed: Callable[[Any, Values, str], Mapping[str, object]]
    """From an instance of the native type, a key with any name, and the prefix: the meaning of each
    of the parent's objects, by name. Only those count whose names Terraform could have made up."""

    meaning: Callable[[Any, Values], object]
    """The same for the values of `told_by`. It gets the native type."""

    prefix: str = "terraform-"
    """Where the code gives none."""


@dataclass(frozen=True)
class TerraformType:
    """How to find the object of a Terraform resource type. There are three kinds.

    - An object with a mark needs only `native` and `key`.
    - One that Terraform can't mark, such as a route, has `marked=False`, and a `parent` if it has one.
    - A part of a parent, such as an attachment or a bucket's setting, has `part`. Its `native` and `key` find the
      parent, whose mark speaks for it, and `exists` says whether the parent has the part.
    """

    native: type[ResourceType]
    """The type whose `find`, `contents` and `mark` are used."""

    key: Mapping[str, str] = field(default_factory=dict)
    """Native key attribute -> Terraform attribute. A dot goes into a mapping, as in `{"tags.Name": "tags.Name"}`.

    An instance may leave out one that the native key requires, or have Terraform make one up. If the native type has
    `scan` and reads `Live.address`, its object is then found by that mark, and otherwise it is refused.
    """

    by_id: str | None = None
    """In place of `key`: the attribute that holds the native id, for a part of a parent that is keyed by tags."""

    also: tuple[str, ...] = ()
    """Further attributes that say which object is meant, such as an attachment's policy. They may be left out.

    `adjust` and `exists` see only these and those of `key`. An old commit is evaluated if one of them may differ.
    """

    adjust: Callable[[Values, Values], Values] | None = None
    """From the key as mapped and the attributes, the native key. `ValueError` refuses the instance, and says why."""

    wanted: frozenset[str] = frozenset()
    """The native properties that `exists`, `lingers` and `seed` read."""

    exists: Callable[[Values, Live], bool] = lambda attributes, live: True
    """Whether an object that the key found is, or has, what the attributes mean."""

    lingers: Callable[[Live], bool] = lambda live: False
    """Whether the object is as Terraform's delete leaves it, so that a removed declaration has nothing to delete."""

    is_unfinished: Callable[[Collection[str], Live], bool] = lambda written, live: False
    """From the attributes that a block sets: whether the object is as only the first call of a create leaves it.

    For what no plan would show. If a run that didn't finish has made the object, the next one replaces it. If it
    lacks even its mark, and is empty, the next one takes it as it is.
    """

    seed: Callable[[Values, Live], Values] = lambda attributes, live: {"id": live.id}
    """What to lay over all the attributes so that Terraform can read the object: its `id`, and whatever else it takes.

    Add the outputs that other keys often refer to, such as an ARN. Each saves a run of Terraform.
    """

    marked: bool = True

    marked_if_keyless: bool = False
    """Without `marked`: objects that have a key go unmarked, but `with_marks` can mark those that have none."""

    proven: bool = True
    """False until it has run under Terraform. A run then looks up what it creates, and undoes what it can't find."""

    made_up: MadeUpName | None = None

    in_config: bool = True
    """False if `native` is only a look-up for this table, and no type that config can name."""

    part: str | None = None
    """A name for the part. Two instances are one object if parent, part and the values of `also` are the same."""

    parent: tuple[str, type[ResourceType]] | None = None
    """Without a mark, or with `becomes`: the attribute that holds the parent's id, name or ARN, and its type."""

    inlined_as: tuple[str, ...] = ()
    """The parent's Terraform attributes that can declare the same thing. While one is set, the parent decides."""

    force: str | None = None
    """The attribute that, when true, has Terraform delete the object's contents with it."""

    write_only: tuple[str, ...] = ()
    """The secret attributes that Terraform can't read back, and that have no version to raise."""

    remainder: Callable[[Values, Sequence[Values], Live], Values | None] = lambda attributes, others, live: {}
    """For a part that instances can share though their `also` differs, as two lists of address ranges can.

    From a removed instance's attributes and those of newer ones on the same parent: what to lay over the former so
    that Terraform deletes only what they don't mean, or `None` if that is nothing.
    """

    declares: Callable[[Values], Values] = lambda attributes: {}
    """The native properties that the attributes give, for `Live.declared`. A part's are its parent's.

    An object's attribute with the name of a native property is taken as that property, unless this says otherwise.
    Here, an attribute that is written but not known yet is `UNKNOWN`.
    """

    becomes: str | None = None
    """For `discover --from-terraform`: the parent's native property that describes it, if there is one."""

    apart: TerraformType | None = None
    """For a part that is also a native type: the entry to translate it by when its parent is not in the state."""


@dataclass(frozen=True)
class TerraformProvider:
    """What `Provider.terraform` returns."""

    name: str
    """The last part of the Terraform provider's source address."""

    types: Mapping[str, TerraformType]

    settings: Callable[[Values], Values]
    """Our settings for one `provider` block, from the values of its `arguments` and `probes`.

    Each alias is a block of its own. Raises `ProviderError` if the look-ups could not go where Terraform goes.
    """

    arguments: tuple[str, ...]
    """The block's arguments and nested blocks to evaluate. `BlockFiles` reads the files that they name."""

    probes: Mapping[str, str] = field(default_factory=dict)
    """Name -> `DATA_SOURCE.ATTRIBUTE`, read through the block. These pin the look-ups to Terraform's own scope."""

    check: Callable[[Values], None] = lambda block: None
    """Raises `ProviderError` if our look-ups can't follow a block, whatever its server, or lack their library.

    It reads only the values, of which some may be `UNKNOWN`. The project's `keys` then count in place of `types`.
    """

    endpoints: tuple[str, ...] = ()
    """In place of `probes`: the arguments, perhaps dotted, that name the server. The same root module may make it.

    Only Terraform can say where such a block leads, so no other project or command goes by its types.
    """

    overrides: tuple[str, ...] = ()
    """Our settings that a resource's attribute of the same name overrides, such as its region."""

    mark: tuple[str, str] = ("", "owner")
    """The attribute, perhaps dotted, that holds all of an instance's tags, and the tag that is the owner mark.

    With no attribute, gitstate marks each object once it is created. After a crash in between, `is_blank` decides.
    """

    default_mark: Callable[[Values], str | None] = lambda block: None
    """The mark that a block gives every object, from the values of its `arguments`."""

    with_marks: Callable[[str, Mapping[str, str], str], str] = lambda type, written, marks: ""
    """The body of an override that adds marks to a resource's block.

    It gets the type, the block's arguments as HCL with each kind of nested block as a list, and an expression for the
    mapping of marks, which may be empty.
    """

    address_mark: str | None = None
    """The tag that is `Live.address`."""

    creator_mark: str | None = None
    """The tag that is `Live.creator`, if Terraform would take it off unless the code has it."""

    skips_delete: str | None = None
    """The attribute that, when true, has Terraform's delete leave the object. A removed one is released instead."""

    related: tuple[TerraformProvider, ...] = ()
    """Other Terraform providers whose objects the same provider of ours finds."""

    templates: Mapping[str, TerraformTemplate] = field(default_factory=dict)
    """The types that are not in `types`, and whose ids follow from their attributes."""

    located: Callable[[Values, type[ResourceType]], Values] = lambda attributes, native: {}
    """Those of our `Provider.attributes`, such as a region, that an instance's attributes in a state give away."""

    environment: Mapping[str, str] = field(default_factory=dict)
    """Variables for Terraform's provider, such as one that has it leave the note of `Live.creator` alone."""

    oldest: str = ""
    """The oldest version of Terraform's provider that can be run, if there is a limit."""

    for_version: Callable[[str, Mapping[str, str]], str] = lambda version, written: ""
    """What to lay over each `provider` block for a version that doesn't read `environment`, given the block's own
    arguments as expressions."""

    steady: tuple[str, ...] = ()
    """The data sources whose answers never change. A key that is made from any other gets a warning."""

    identifiers: tuple[str, ...] = ("id",)
    """The attributes that say which object an instance is. They are no secret, even where a secret repeats one."""
