"""A Terraform type that needs no look-up of ours, because its id follows from its attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from gitstate.sdk.fields import Values


@dataclass(frozen=True)
class TerraformTemplate:
    """Terraform's own read of the id says whether the object exists. A project's `keys` entry is one of these too.

    So the read must call the API, and fail only with `absent` if no object is there. Its callables get the instance's
    attributes, and under `provider` the values of its `TerraformProvider.probes`.
    """

    id: str | Callable[[Values], str]
    """Such as `{provider.account_id}:{name}`. Two instances with one id in one scope mean one object.

    A callable sees only the attributes of `key` and `also`. An account's one setting has a fixed text.
    """

    key: tuple[str, ...] = ()
    """The attributes that say which object is meant, beside those in braces. An instance must set them."""

    also: tuple[str, ...] = ()
    """Likewise, but they may be left out."""

    seed: Callable[[Values], Values] = lambda values: {}
    """What else the read takes that a plan doesn't know. An `id` here is Terraform's, where that isn't unique."""

    made_up_id: bool = False
    """Terraform makes up an id at each create, and reads by the attributes. So the two ids are not compared.

    For an entry under `keys`, Terraform must then find each new object by the template.
    """

    parent: str | None = None
    """The attribute that holds its parent's id, name or ARN. A child of an object of ours is ours."""

    holds_data: bool = True
    """Nothing can look inside it, so while this is true a delete or a replace needs `force`."""

    blank: Values | None = None
    """For a read that succeeds though nobody has made the object: what it then gives for these dotted attributes.

    Such an object is nobody's, and has nothing to delete. Null, false, zero and what is empty are all the same here.
    With no attributes, every object counts as blank.
    """

    absent: str | None = None
    """For a read that fails if nobody has made the object: a text that only that error has, such as its code."""

    stays: bool = False
    """Terraform's delete does nothing, so a removed declaration has nothing to delete."""

    covers: tuple[str, ...] = ()
    """For one with lists of members: the types that declare one member each. No delete may undo the other kind."""

    declares: Callable[[Values], Iterable[tuple[str, str, Values]]] = lambda values: ()
    """What it gives to other objects, for their `Live.declared`: each one's native type, its id, and properties."""

    is_global: bool = False
    """It is the same object whatever the `TerraformProvider.overrides` are, as in every region of an account."""
