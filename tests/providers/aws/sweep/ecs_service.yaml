given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  cluster: {type: aws.ecs_cluster, key: {name: shop}}
  one: {type: aws.ecs_task_definition, key: {family: one}, properties: {container_definitions: [{name: web, image: "web:1", memory: 64}]}}
  two: {type: aws.ecs_task_definition, key: {family: two}, properties: {container_definitions: [{name: web, image: "web:2", memory: 64}]}}
key: {cluster: "${{ resources.cluster.arn }}", name: it}
base: {task_definition: "${{ resources.one.arn }}"}
reads:
  it: [describe_services, {cluster: shop, services: [it]}]
  agent: [describe_services, {cluster: shop, services: [agent]}]
steps:
  - set:
      task_definition: "${{ resources.two.arn }}"
      desired_count: 3
      capacity_provider_strategy: [{capacity_provider: FARGATE_SPOT, weight: 1}]
      platform_version: 1.4.0
      availability_zone_rebalancing: DISABLED
      health_check_grace_period_seconds: 60
      service_registries: [{registry_arn: "arn:aws:servicediscovery:us-east-1:123456789012:service/srv-1"}]
      enable_execute_command: true
      enable_ecs_managed_tags: true
      propagate_tags: SERVICE
      network_configuration: {subnets: ["${{ resources.a.id }}"], assign_public_ip: true}
      deployment_minimum_healthy_percent: 0
      deployment_maximum_percent: 150
      deployment_circuit_breaker: {enable: true, rollback: true}
    see:
      "it.services[0].[ends_with(taskDefinition, '/two:1'), desiredCount, capacityProviderStrategy[0].weight]": [true, 3, 1]
      "it.services[0].[platformVersion, availabilityZoneRebalancing, healthCheckGracePeriodSeconds]": [1.4.0, DISABLED, 60]
      "it.services[0].[length(serviceRegistries), enableExecuteCommand, enableECSManagedTags, propagateTags]": [1, true, true, SERVICE]
      "it.services[0].networkConfiguration.awsvpcConfiguration.assignPublicIp": ENABLED
      "it.services[0].deploymentConfiguration":
        {minimumHealthyPercent: 0, maximumPercent: 150, deploymentCircuitBreaker: {enable: true, rollback: true}}
dropped:
  "it.services[0].[desiredCount, platformVersion, serviceRegistries, enableExecuteCommand, propagateTags]": [3, LATEST, [], false, NONE]
  "it.services[0].deploymentConfiguration":
    {minimumHealthyPercent: 100, maximumPercent: 200, deploymentCircuitBreaker: {enable: false, rollback: false}}
exclusive: [load_balancer]  # it is set and changed in test_balancing.py, which has a balancer anyway
variants:
  - key: {cluster: "${{ resources.cluster.name }}", name: agent}
    properties: {task_definition: "${{ resources.one.arn }}", launch_type: EC2, load_balancer: [], scheduling_strategy: DAEMON, wait_for_steady_state: true}
    see: {"agent.services[].[launchType, schedulingStrategy]": [[EC2, DAEMON]]}
costs: an hourly charge
