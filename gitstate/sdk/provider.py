"""The contract of a provider: the class that a `gitstate.providers` entry point names."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from gitstate.sdk.fields import Fact, Field, Values
from gitstate.sdk.files import Declared, Files, Mistake
from gitstate.sdk.resource import ResourceType
from gitstate.sdk.runtime import Runtime
from gitstate.sdk.terraform import TerraformProvider


class Connection(ABC):
    """Working credentials for one set of settings. Each resource type is constructed with one."""

    attributes: Values
    """What expressions see as `providers.NAME.ATTRIBUTE`."""

    warnings: Sequence[str] = ()

    @abstractmethod
    def scope(self, kind: type[ResourceType]) -> str:
        """Where this type's keys are unique, as the API reports it."""

    def fact(self, name: str) -> Any:
        """One of its provider's `facts`. It is asked for each use, so keep what took a call."""
        raise NotImplementedError


class Provider(ABC):
    """Importing one must be quick, since `validate` does: the API's client library waits until `connect`."""

    name: ClassVar[str]
    settings: ClassVar[Mapping[str, Field]] = {}
    types: ClassVar[Sequence[type[ResourceType]]]  # `init` shows the first one's example

    attributes: ClassVar[tuple[str, ...]] = ()
    """The names in `Connection.attributes`. A setting of the same name pins the value."""

    facts: ClassVar[Mapping[str, Fact]] = {}
    """What else expressions see as `providers.NAME.FACT`. Each is found out only if config uses it."""

    endpoints: ClassVar[tuple[str, ...]] = ()
    """The settings that may come from an output of another provider's object, such as a database's host.

    A `sensitive` setting may come from a secret or from any attribute. It is a credential, and must not move the scope.
    """

    not_scanned: ClassVar[str] = "whatever it has no type for"
    """The kinds of object that none of its types lists, in a few words, for `discover` to pass on."""

    @classmethod
    @abstractmethod
    def connect(cls, settings: Values, runtime: Runtime) -> Connection:
        """Find the credentials and the scope. Raises `ProviderError` if either is missing or breaks a pin."""

    @classmethod
    def type_named(cls, name: str) -> type[ResourceType] | None:
        """One of `types`. With many of them, a provider can import just this one here."""
        return next((kind for kind in cls.types if kind.name == name), None)

    @classmethod
    def instead_of(cls, name: str) -> str | None:
        """What to write for a type that config names as Terraform would, as a sentence. It may be any provider's.

        What `terraform` says of a type needs no repeating, and neither does a near spelling of one of `types`.
        For a key attribute or property that one of its own types lacks, `name` is as in `aws_s3_bucket.bucket`.
        """
        return None

    @classmethod
    def pinned_scope(cls, settings: Values, kind: type[ResourceType]) -> str | None:
        """The scope, if the settings alone fix it. Old objects there stay reachable when the credentials change."""
        return None

    @classmethod
    def implied(cls, settings: Values, kind: type[ResourceType]) -> Values:
        """Properties that the settings give every object of a type, such as default tags. A resource's own win."""
        return {}

    @classmethod
    def declared(cls, settings: Values, files: Files) -> Iterable[Declared | Mistake]:
        """More resources, from files that the settings name. No calls. An old commit's settings may fit no schema."""
        return ()

    @classmethod
    def is_plain(cls, kind: type[ResourceType], key: Values, path: Sequence[str]) -> bool:
        """Whether a value is of a sort that holds no secret, so that `discover` may write it unasked.

        `path` has the names that lead to it, from its property or key attribute on, with no positions in lists.
        Booleans, and what the schema makes a number or a choice, are plain without asking.
        """
        return path[0] in kind.key

    @classmethod
    def policy(cls, actions: Sequence[str]) -> tuple[Values, str] | None:
        """A document that allows these of its types' `permissions`, for `types --policy`, and any warning about it."""
        return None

    @classmethod
    def terraform(cls) -> TerraformProvider | None:
        """The Terraform types that its own can find, for `gitstate tf`. Import the table here, and not before."""
        return None
