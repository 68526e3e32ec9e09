type: AWS::Athena::WorkGroup
names: {configuration: WorkGroupConfiguration}
accepted:
  lacks iam:CreateServiceLinkedRole: Only a workgroup with Identity Center needs one, and config can't ask for that.
