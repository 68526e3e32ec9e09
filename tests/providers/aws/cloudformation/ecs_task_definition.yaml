type: AWS::ECS::TaskDefinition
accepted:
  ? updates container_definitions, updates cpu, updates memory, updates network_mode, updates requires_compatibilities,
    updates execution_role_arn, updates task_role_arn, updates runtime_platform, updates ephemeral_storage, updates volume
  : Our object is the family, and an update registers its next revision.
