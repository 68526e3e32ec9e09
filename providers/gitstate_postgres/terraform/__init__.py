"""What `gitstate tf` needs to know about Terraform's PostgreSQL provider."""

from gitstate.sdk import TerraformProvider
from gitstate_postgres.terraform import block
from gitstate_postgres.terraform.table import TYPES

PROVIDER = TerraformProvider(
    name="postgresql",
    types=TYPES,
    settings=block.settings,
    check=block.check,
    arguments=block.ARGUMENTS,
    endpoints=("host", "port"),
    skips_delete="skip_drop_role",
)
