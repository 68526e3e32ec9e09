given:
  role:
    type: aws.iam_role
    key: {name: sweep-codebuild}
    properties:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: codebuild.amazonaws.com}, Action: "sts:AssumeRole"}]
key: {name: it}
base:
  service_role: ${{ resources.role.arn }}
  source: {type: GITHUB, location: "https://github.com/example/shop.git"}
  artifacts: {type: NO_ARTIFACTS}
  environment: {type: LINUX_CONTAINER, compute_type: BUILD_GENERAL1_SMALL, image: "aws/codebuild/standard:7.0"}
emulators: [moto, ministack]
reads:
  all: [batch_get_projects, {names: [it]}, codebuild, layer]
exists: all.projects
tags: all.projects[0].tags
steps:
  - set:
      description: Builds
      service_role: arn:aws:iam::123456789012:role/other
      source: {type: GITHUB, location: "https://github.com/example/shop.git", buildspec: ci.yml, git_clone_depth: 1}
      source_version: main
      artifacts: {type: S3, location: shop-builds, packaging: ZIP}
      environment:
        type: ARM_CONTAINER
        compute_type: BUILD_GENERAL1_SMALL
        image: shop
        privileged_mode: true
        environment_variable: [{name: TOKEN, type: PARAMETER_STORE, value: /shop/token}, {name: PORT, value: 80}]
      build_timeout: 10
      encryption_key: arn:aws:kms:us-east-1:123456789012:alias/it
    see: {"all.projects[].[timeoutInMinutes, sourceVersion]": [[10, main]]}
  - set:
      secondary_sources: [{type: S3, location: shop/more.zip, source_identifier: more}]
      secondary_source_version: [{source_identifier: more, source_version: "1"}]
      secondary_artifacts: [{type: S3, location: shop-builds, artifact_identifier: docs}]
      queued_timeout: 30
      concurrent_build_limit: 2
      auto_retry_limit: 1
      cache: {type: LOCAL, modes: [LOCAL_SOURCE_CACHE]}
      logs_config: {cloudwatch_logs: {group_name: builds}}
      vpc_config: {vpc_id: vpc-1, subnets: [subnet-1], security_group_ids: [sg-1]}
      file_system_locations: [{type: EFS, location: "fs-1.efs.us-east-1.amazonaws.com:/", mount_point: /mnt, identifier: a}]
      build_batch_config: {service_role: "arn:aws:iam::123456789012:role/other"}
      badge_enabled: true
    see: {"all.projects[0].logsConfig.cloudWatchLogs": {status: ENABLED, groupName: builds}}
  - set:
      environment:
        type: ARM_CONTAINER
        compute_type: BUILD_GENERAL1_SMALL
        image: shop
        environment_variable: [{name: TOKEN, type: PARAMETER_STORE, value: /shop/token}]
    see: {"all.projects[0].environment.[privilegedMode, environmentVariables[].name]": [false, [TOKEN]]}
dropped:
  "all.projects[0].timeoutInMinutes": 60
  "all.projects[0].logsConfig.cloudWatchLogs.groupName": null
lacks:
  ministack:
    [secondary_sources, secondary_source_version, secondary_artifacts, queued_timeout, concurrent_build_limit,
     auto_retry_limit, cache, logs_config, vpc_config, file_system_locations, build_batch_config, badge_enabled, logsConfig]
