type: AWS::EKS::Nodegroup
accepted:
  replaces launch_template: UpdateNodegroupVersion takes only another version of the template that the group was made with.
