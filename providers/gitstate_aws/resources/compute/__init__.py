"""Virtual machines."""

from gitstate_aws.resources.compute.instance import Instance

TYPES = (Instance,)
