type: AWS::CodeBuild::Project
names:
  branch_filter: null
accepted:
  reads filter_group, reads build_type, reads pull_request_build_policy, reads scope_configuration: >-
    BatchGetProjects gives the webhook.
  replaces scope_configuration: UpdateWebhook has no place for it.
  lacks iam:PassRole: That is for the project, and CreateWebhook takes no role.
