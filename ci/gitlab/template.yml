# Jobs to extend. Each takes GITSTATE_ENV, GITSTATE_DIRECTORY, GITSTATE_ALL, GITSTATE_PARAMETERS and
# GITSTATE_ARGUMENTS, and installs GITSTATE_PACKAGE. `before_script` is left free, for credentials.
.gitstate:
  image: python:3.12
  script:
    # Without -I, Python would import from the working directory, which holds the merge request's files.
    # pip takes both names for one package, so the extra is that of GITSTATE_PACKAGE in whatever form it is given.
    - >-
      python -I -m pip install --quiet --disable-pip-version-check
      "${GITSTATE_PACKAGE:?Set it to where pip finds gitstate}" "gitstate[all]"
    - >-
      gitstate ci -C "${GITSTATE_DIRECTORY:-.}"
      --parameters "${GITSTATE_PARAMETERS:-}" --arguments "${GITSTATE_ARGUMENTS:-}" -- "$GITSTATE_COMMAND"
  artifacts:
    when: always
    paths: [gitstate-summary.md, gitstate-pipeline.yml, "*.plan"]
    reports:
      codequality: gitstate-quality.json

.gitstate-on-request:
  rules:
    - if: $CI_MERGE_REQUEST_IID

.gitstate-on-merge:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"

.gitstate-plan:
  extends: [.gitstate, .gitstate-on-request]
  interruptible: true
  variables:
    GITSTATE_COMMAND: plan

.gitstate-reconcile:
  extends: [.gitstate, .gitstate-on-merge]
  variables:
    GITSTATE_COMMAND: reconcile

# These two promote: the first saves a plan, and the second applies it once someone starts it.
.gitstate-propose:
  extends: [.gitstate, .gitstate-on-merge]
  variables:
    GITSTATE_COMMAND: plan
    GITSTATE_ARGUMENTS: --out gitstate.plan

.gitstate-apply:
  extends: [.gitstate, .gitstate-on-merge]
  when: manual
  variables:
    GITSTATE_COMMAND: apply
    GITSTATE_ARGUMENTS: gitstate.plan

.gitstate-preview:
  extends: .gitstate
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID && $CI_MERGE_REQUEST_EVENT_TYPE != "merge_train"
  resource_group: preview-$CI_MERGE_REQUEST_IID
  variables:
    GITSTATE_COMMAND: preview
  environment:
    name: preview/$CI_MERGE_REQUEST_IID

# GitLab runs this when the request is merged or closed, if the preview names it in `environment: on_stop`.
.gitstate-stop-preview:
  extends: .gitstate-preview
  when: manual
  allow_failure: true
  variables:
    GITSTATE_COMMAND: destroy
  environment:
    action: stop

.gitstate-drift:
  extends: .gitstate
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  variables:
    GITSTATE_COMMAND: drift

# Writes gitstate-pipeline.yml, a child pipeline whose jobs extend a `.gitstate-each` of yours.
.gitstate-affected:
  extends: .gitstate
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"
  variables:
    GITSTATE_COMMAND: affected
