"""Everything a provider imports. These names keep working in every later release."""

from gitstate.sdk.block_files import BlockFiles
from gitstate.sdk.contents import holds_nothing
from gitstate.sdk.errors import AlreadyExists, NotYet, ProviderError, Stopped, Unavailable, Uncertain, Unfinished
from gitstate.sdk.fields import (
    NO_DEFAULT,
    UNKNOWN,
    Fact,
    Field,
    OpenFields,
    Output,
    Permissions,
    Values,
    generation,
    is_known,
)
from gitstate.sdk.files import Declared, Files, Mistake
from gitstate.sdk.provider import Connection, Provider
from gitstate.sdk.resource import Desired, Links, Live, Marking, Preview, Query, ResourceType, Span, State
from gitstate.sdk.runtime import Runtime
from gitstate.sdk.terraform import MadeUpName, TerraformProvider, TerraformType
from gitstate.sdk.terraform_template import TerraformTemplate

__all__ = [
    "NO_DEFAULT",
    "UNKNOWN",
    "AlreadyExists",
    "BlockFiles",
    "Connection",
    "Declared",
    "Desired",
    "Fact",
    "Field",
    "Files",
    "Links",
    "Live",
    "MadeUpName",
    "Marking",
    "Mistake",
    "NotYet",
    "OpenFields",
    "Output",
    "Permissions",
    "Preview",
    "Provider",
    "ProviderError",
    "Query",
    "ResourceType",
    "Runtime",
    "Span",
    "State",
    "Stopped",
    "TerraformProvider",
    "TerraformTemplate",
    "TerraformType",
    "Unavailable",
    "Uncertain",
    "Unfinished",
    "Values",
    "generation",
    "holds_nothing",
    "is_known",
]
