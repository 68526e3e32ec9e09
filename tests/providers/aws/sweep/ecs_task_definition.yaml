key: {family: it}
listed_as: it
base:
  container_definitions: [{name: web, image: "web:1", memory: 64, portMappings: [{containerPort: 80}]}]
reads:
  it: [describe_task_definition, {taskDefinition: it}]
steps:
  - set:
      container_definitions:
        - name: web
          image: "web:2"
          memory: 64
          essential: true
          portMappings: [{containerPort: 80, hostPort: 80}, {containerPort: 443}]
          environment: [{name: PORT, value: 80}, {name: EMPTY, value: ""}, {name: DEBUG, value: false}]
          healthCheck: {command: [CMD, "true"], retries: 5}
          mountPoints: [{sourceVolume: scratch, containerPath: /tmp}]
          dockerLabels: {team_name: shop}
        - {name: logs, image: "logs:1", memory: 32, essential: false, firelensConfiguration: {type: fluentbit}}
      network_mode: awsvpc
      requires_compatibilities: [FARGATE]
      cpu: 0.5 vCPU
      memory: 1 GB
    see:
      "it.taskDefinition.[cpu, memory, networkMode, requiresCompatibilities]": ["512", "1024", awsvpc, [FARGATE]]
      "it.taskDefinition.containerDefinitions[].image": ["web:2", "logs:1"]
      "it.taskDefinition.containerDefinitions[0].[sort(environment[].value), dockerLabels]": [["", "80", "false"], {team_name: shop}]
  - set:
      execution_role_arn: arn:aws:iam::123456789012:role/pull
      task_role_arn: arn:aws:iam::123456789012:role/run
      runtime_platform: {cpu_architecture: ARM64}
      ephemeral_storage: {size_in_gib: 30}
      volume:
        - {name: scratch}
        - {name: logs, host_path: /var/log}
        - {name: data, efs_volume_configuration: {file_system_id: fs-1, transit_encryption: ENABLED, authorization_config: {iam: DISABLED}}}
    see:
      "it.taskDefinition.[executionRoleArn, taskRoleArn]": ["arn:aws:iam::123456789012:role/pull", "arn:aws:iam::123456789012:role/run"]
      "it.taskDefinition.[runtimePlatform.cpuArchitecture, ephemeralStorage.sizeInGiB, cpu]": [ARM64, 30, "512"]
      "it.taskDefinition.volumes[].[efsVolumeConfiguration.fileSystemId, host.sourcePath]": [[fs-1, null], [null, /var/log], [null, null]]
dropped:
  "it.taskDefinition.[cpu, taskRoleArn, runtimePlatform, ephemeralStorage, networkMode, volumes]": [null, null, null, null, bridge, []]
