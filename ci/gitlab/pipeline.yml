# A .gitlab-ci.yml for one project with dev, prod and previews.
include:
  - project: YOUR-GROUP/gitstate
    ref: main
    file: ci/gitlab/template.yml

variables:
  GITSTATE_PACKAGE: git+$CI_SERVER_PROTOCOL://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_FQDN/YOUR-GROUP/gitstate.git@main

plan:
  extends: .gitstate-plan
  parallel:
    matrix:
      - GITSTATE_ENV: [dev, prod]

dev:
  extends: .gitstate-reconcile
  environment: dev
  variables: {GITSTATE_ENV: dev}

plan prod:
  extends: .gitstate-propose
  needs: [dev]
  variables: {GITSTATE_ENV: prod}

prod:
  extends: .gitstate-apply
  needs: [plan prod]
  environment: prod # protect it, to limit who may start this job
  variables: {GITSTATE_ENV: prod}

preview:
  extends: .gitstate-preview
  environment:
    name: preview/$CI_MERGE_REQUEST_IID
    on_stop: stop preview

stop preview:
  extends: .gitstate-stop-preview

drift:
  extends: .gitstate-drift
  variables: {GITSTATE_ENV: prod}
