# A .gitlab-ci.yml for many projects: a child pipeline with one job for each environment that is affected.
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
