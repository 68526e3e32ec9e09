type: AWS::ECS::Service
names:
  deployment_minimum_healthy_percent: DeploymentConfiguration.MinimumHealthyPercent
  deployment_maximum_percent: DeploymentConfiguration.MaximumPercent
