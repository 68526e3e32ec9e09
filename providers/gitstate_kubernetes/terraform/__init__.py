"""What `gitstate tf` needs to know about Terraform's Kubernetes and Helm providers."""

from gitstate.sdk import TerraformProvider
from gitstate_kubernetes.names import CREATOR, MARK
from gitstate_kubernetes.terraform import block, marks
from gitstate_kubernetes.terraform.table import HELM_TYPES, TYPES

_HELM = TerraformProvider(
    name="helm",
    types=HELM_TYPES,
    settings=block.helm_settings,
    check=block.check_helm,
    arguments=("kubernetes", "helm_driver"),
    endpoints=tuple(f"kubernetes.{first}{name}" for first in ("", "0.") for name in block.ENDPOINTS),
)
PROVIDER = TerraformProvider(
    name="kubernetes",
    types=TYPES,
    settings=block.settings,
    check=block.check,
    arguments=block.ARGUMENTS,
    endpoints=block.ENDPOINTS,
    mark=("metadata.0.annotations", MARK),
    with_marks=marks.with_marks,
    creator_mark=CREATOR,
    related=(_HELM,),
)
