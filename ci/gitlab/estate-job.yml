# Goes with estate.yml, as .gitlab/estate-job.yml: what each affected environment does.
include:
  - project: YOUR-GROUP/gitstate
    ref: main
    file: ci/gitlab/template.yml

variables:
  GITSTATE_PACKAGE: git+$CI_SERVER_PROTOCOL://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_FQDN/YOUR-GROUP/gitstate.git@main

.gitstate-each:
  extends: .gitstate
  rules:
    - if: $CI_MERGE_REQUEST_IID
      variables: {GITSTATE_COMMAND: plan}
    - if: $GITSTATE_ENV == "prod"
      when: manual
      allow_failure: true
    - when: on_success
  variables:
    GITSTATE_COMMAND: reconcile
