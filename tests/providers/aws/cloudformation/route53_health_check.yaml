type: AWS::Route53::HealthCheck
names:
  fqdn: HealthCheckConfig.FullyQualifiedDomainName
  invert_healthcheck: HealthCheckConfig.Inverted
  disabled: null
  child_health_threshold: HealthCheckConfig.HealthThreshold
  cloudwatch_alarm_name: HealthCheckConfig.AlarmIdentifier.Name
  cloudwatch_alarm_region: HealthCheckConfig.AlarmIdentifier.Region
accepted:
  replaces ip_address: Only adding or dropping it does. UpdateHealthCheck's documentation says that it can do neither.
  replaces routing_control_arn: UpdateHealthCheck has no such parameter.
