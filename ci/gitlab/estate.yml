# A .gitlab-ci.yml for many projects: a child pipeline with one job for each environment that is affected.
# Each job needs those of the earlier stages that it depends on.
include:
  - local: .gitlab/estate-job.yml

affected:
  extends: .gitstate-affected

each:
  needs: [affected]
  when: always # `affected` fails while an environment that has left the config still has a record
  rules: !reference [.gitstate-affected, rules]
  inherit:
    variables: false
  trigger:
    strategy: depend
    include:
      - local: .gitlab/estate-job.yml
      - artifact: gitstate-pipeline.yml
        job: affected

# One preview for all the projects that have `pr-*`: made producers first, and destroyed consumers first.
preview:
  extends: .gitstate-preview
  variables: {GITSTATE_ALL: "true"}
  environment:
    name: preview/$CI_MERGE_REQUEST_IID
    on_stop: stop preview

stop preview:
  extends: .gitstate-stop-preview
  variables: {GITSTATE_ALL: "true"}
