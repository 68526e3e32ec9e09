"""Builds, pipelines, workflows and stacks."""
