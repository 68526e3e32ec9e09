given:
  role:
    type: aws.iam_role
    key: {name: sweep-codepipeline}
    properties:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: codepipeline.amazonaws.com}, Action: "sts:AssumeRole"}]
  other:
    type: aws.iam_role
    key: {name: sweep-other}
    properties:
      assume_role_policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: codepipeline.amazonaws.com}, Action: "sts:AssumeRole"}]
key: {name: it}
deletion: force
base:
  role_arn: ${{ resources.role.arn }}
  artifact_store: [{location: shop-artifacts}]
  stage:
    - &source
      name: Source
      action:
        - {name: Code, category: Source, owner: AWS, provider: CodeStarSourceConnection, version: 1, output_artifacts: [code],
           configuration: {ConnectionArn: "arn:aws:codeconnections:us-east-1:123456789012:connection/it", FullRepositoryId: example/shop, BranchName: main}}
    - {name: Wait, action: [{name: Ask, category: Approval, owner: AWS, provider: Manual, version: 1}]}
reads:
  it: [get_pipeline, {name: it}]
  labels: [list_tags_for_resource, {resourceArn: "=it.metadata.pipelineArn"}]
exists: it.pipeline
tags: labels.tags
steps:
  - set:
      role_arn: ${{ resources.other.arn }}
      pipeline_type: V2
      execution_mode: QUEUED
      variable: [{name: tag, default_value: latest}]
      trigger:
        - provider_type: CodeStarSourceConnection
          git_configuration: {source_action_name: Code, push: [{tags: {includes: ["v*"]}}]}
      artifact_store: [{location: east, region: us-east-1}, {location: west, region: us-west-2, encryption_key: {id: alias/it}}]
      stage:
        - *source
        - name: Build
          on_failure: {result: ROLLBACK}
          action:
            - {name: Build, category: Build, owner: AWS, provider: CodeBuild, version: 1, input_artifacts: [code], namespace: built,
               configuration: {ProjectName: it}}
    see: {"sort(keys(it.pipeline.artifactStores))": [us-east-1, us-west-2], it.pipeline.artifactStore: null}
  - set:
      stage:
        - *source
        - name: Build
          action:
            - {name: Build, category: Build, owner: AWS, provider: CodeBuild, version: 1, input_artifacts: [code],
               configuration: {ProjectName: it}}
    see: {"it.pipeline.stages[1].[onFailure, actions[0].namespace, actions[0].inputArtifacts]": [null, null, [{name: code}]]}
dropped:
  "it.pipeline.[pipelineType, executionMode, triggers]": [V1, SUPERSEDED, null]
