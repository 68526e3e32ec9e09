"""What `gitstate tf` needs to know about Terraform's AWS provider."""

from gitstate.sdk import TerraformProvider
from gitstate_aws import tags
from gitstate_aws.terraform import block, marks
from gitstate_aws.terraform.table import TYPES
from gitstate_aws.terraform.templates import TEMPLATES

PROVIDER = TerraformProvider(
    name="aws",
    types=TYPES,
    templates=TEMPLATES,
    settings=block.settings,
    arguments=block.ARGUMENTS,
    probes=block.PROBES,
    overrides=("region",),
    mark=("tags_all", tags.OWNER),
    default_mark=block.default_mark,
    with_marks=marks.with_marks,
    address_mark=tags.ADDRESS,
    skips_delete="skip_destroy",
    located=block.located,
    environment={"TF_AWS_IGNORE_TAGS_KEYS": tags.CREATOR, "TF_AWS_IGNORE_TAGS_KEY_PREFIXES": tags.ITEM},
    oldest="4.0",
    for_version=block.for_version,
    steady=block.STEADY,
    identifiers=("id", "arn"),
)
