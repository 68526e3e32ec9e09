"""Terraform's types, each with the native type that finds its objects."""

from gitstate_aws.terraform import api, edge, identity, network, rules, services, storage

TYPES = dict(
    sorted(entry for area in (api, edge, identity, network, rules, services, storage) for entry in area.TYPES.items())
)
