# A removed resource may have moved to another project of the repository. test_scenarios.py describes the form.

- name: the project that it left runs first
  before: {log_group.audit: {}}
  commits: &move
    - {log_group.audit: {}, depot: {}}
    - {depot: {log_group.audit: {}}}
  changes: [release log_group.audit]
  after: {log_group.audit: depot/default}

- name: the project that it went to runs first
  before: {log_group.audit: {}}
  commits: *move
  in_project: depot
  changes: [adopt log_group.audit]
  after: {log_group.audit: depot/default}

- name: the project that it left runs second
  before: {log_group.audit: {owner: depot/default}}
  commits: *move

- name: a copy is no move
  before: {log_group.audit: {}}
  commits:
    - {log_group.audit: {}, depot: {}}
    - {log_group.audit: {}, depot: {log_group.audit: {}}}
  in_project: depot
  refused: [{code: conflict, address: log_group.audit}]

- name: it moves to another environment of a sibling
  before: {log_group.audit: {owner: shop/prod}}
  commits:
    - environments: {prod: {}}
      log_group.audit: {}
      depot: {environments: {prod: {}, shared: {}}}
    - environments: {prod: {}}
      depot: {environments: {prod: {}, shared: {}}, log_group.audit: {only_in: shared}}
  run: apply --env prod
  changes: [release log_group.audit]
  after: {log_group.audit: depot/shared}

- name: a sibling has long declared it
  before: {log_group.audit: {}}
  commits:
    - {log_group.audit: {}, depot: {log_group.audit: {}}}
    - {}
  changes: [release log_group.audit]
  warnings: [handed_over]
  after: {log_group.audit: depot/default}

- name: a sibling declares another object at the same address
  before: {log_group.audit: {}}
  commits:
    - {log_group.audit: {}, depot: {}}
    - {depot: {log_group.audit: {name: other}}}
  changes: [delete log_group.audit]
  after: {log_group.audit: gone}

- name: a sibling has changed and does not load
  before: {log_group.audit: {}}
  commits:
    - {log_group.audit: {}, depot: {}}
    - {depot: {broken: true}}
  refused: [{code: sibling_unreadable, says: Fix that project}]

- name: a sibling has long failed to load
  before: {log_group.audit: {}}
  commits:
    - {log_group.audit: {}, depot: {broken: true}}
    - {}
  changes: [delete log_group.audit]
  after: {log_group.audit: gone}

- name: it moves to a project of the other planner
  before: {log_group.audit: {}}
  commits:
    - {log_group.audit: {}, depot: {other_planner: true}}
    - {depot: {other_planner: true, log_group.audit: {}}}
  refused: [{code: sibling_unreadable, address: log_group.audit, says: "`keep`"}]
  terraform: &handed_to_config
    because: '"How a run works": gitstate can read config, so `tf apply` hands the object over'
    refused: []
    changes: [release log_group.audit]
    after: {log_group.audit: depot/default}

- name: keep lets it go to a project of the other planner
  before: {log_group.audit: {}}
  commits:
    - {log_group.audit: {}, depot: {other_planner: true}}
    - {removed: {log_group.audit: keep}, depot: {other_planner: true, log_group.audit: {}}}
  changes: [release log_group.audit]
  after: {log_group.audit: nobody}
  terraform: *handed_to_config
