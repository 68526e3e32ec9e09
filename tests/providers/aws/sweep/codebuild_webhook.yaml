setup:  # a real account would also need a repository, and credentials for it
  - [iam, create_role, {RoleName: builder, AssumeRolePolicyDocument: "{}"}]
given:
  project:
    type: aws.codebuild_project
    key: {name: it}
    properties:
      service_role: arn:aws:iam::123456789012:role/builder
      source: {type: GITHUB, location: "https://github.com/example/shop.git"}
      artifacts: {type: NO_ARTIFACTS}
      environment: {type: LINUX_CONTAINER, compute_type: BUILD_GENERAL1_SMALL, image: shop}
key: {project_name: "${{ resources.project.name }}"}
reads:
  all: [batch_get_projects, {names: [it]}, codebuild, layer]
exists: all.projects[0].webhook
steps:
  - set: {scope_configuration: {name: example, scope: GITHUB_ORGANIZATION}, branch_filter: main}
    replace: true
    see: {"all.projects[0].webhook.scopeConfiguration.name": example}
  - set:
      branch_filter: null
      build_type: BUILD_BATCH
      pull_request_build_policy: {requires_comment_approval: FORK_PULL_REQUESTS}
      filter_group: [{filter: [{type: EVENT, pattern: PUSH}, {type: HEAD_REF, pattern: wip, exclude_matched_pattern: true}]}]
    resets: [branch_filter]
    see: {"all.projects[0].webhook.filterGroups[][].excludeMatchedPattern": [false, true]}
dropped:
  "all.projects[0].webhook.[buildType, filterGroups]": [BUILD, []]
