type: AWS::Shield::Protection
accepted:
  lacks iam:CreateServiceLinkedRole: That is for the protection itself.
