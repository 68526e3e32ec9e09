"""The runtime of the command line, with which any planner can read a Terraform project's outputs."""

from __future__ import annotations

from gitstate.config.terraform_outputs import OutputReader, RuntimeWithOutputs


class TerraformRuntime(RuntimeWithOutputs):
    def output_reader(self, owner: str) -> OutputReader:
        from gitstate.terraform.outputs.reader import Reader

        return Reader(owner, self)
