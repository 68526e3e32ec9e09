# What `deletion` and `removed` allow. test_scenarios.py describes the form.
# A log group stands for any object: it has a mark, can hold data, and is replaced when its class changes.

- name: data refuses a delete or a replace
  before: {log_group.audit: {data: true}, log_group.access: {data: true}, log_group.empty: {}, log_group.app: {}}
  commits:
    - {log_group.audit: {}, log_group.access: {}, log_group.empty: {}, log_group.app: {}}
    - {log_group.access: {log_group_class: INFREQUENT_ACCESS}, log_group.app: {}}
  refused:
    - {code: holds_data, address: log_group.audit, says: "log_group.audit: force"}
    - {code: holds_data, address: log_group.access, says: ": force"}

- name: force deletes an object with its data
  before: {log_group.audit: {data: true}, bucket.files: {data: true}, bucket.cache: {data: true}}
  commits:
    - {log_group.audit: {}, bucket.files: {}, bucket.cache: {deletion: force}}
    - removed: {log_group.audit: force, bucket.files: force}
  changes: [delete log_group.audit, delete bucket.files, delete bucket.cache]
  after: {log_group.audit: gone, bucket.files: gone, bucket.cache: gone}

- name: protect outlives its block and an unrelated commit
  before: {log_group.audit: {data: true}, log_group.salesforce: {}, log_group.crm: {name: force}, log_group.app: {}}
  commits:
    - log_group.audit: {deletion: protect}
      log_group.salesforce: {deletion: protect}
      log_group.crm: {deletion: protect, name: force}
      log_group.app: {}
    - {log_group.app: {}}
    - {log_group.app: {retention_in_days: 7}}
  refused:
    - {code: protected, address: log_group.audit, says: "log_group.audit: force"}
    - {code: protected, address: log_group.salesforce, says: "log_group.salesforce: if_empty", never_says: ": force"}
    - {code: protected, address: log_group.crm, says: "log_group.crm: if_empty", never_says: ": force"}

- name: only its exact address lifts protect
  before: {log_group.audit: {}, log_group.access: {}}
  commits:
    - {log_group.audit: {deletion: protect}, log_group.access: {deletion: protect}}
    - removed: {"*": force, log_group.access: if_empty}
  refused: [{code: protected, address: log_group.audit}]

- name: a project's protect refuses destroy
  before: {log_group.audit: {}}
  commits: [{deletion: protect, log_group.audit: {}}]
  run: destroy
  refused: [{code: protected, address: log_group.audit}]

- name: keep refuses a replace
  before: {log_group.audit: {}}
  commits:
    - {deletion: keep, log_group.audit: {}}
    - {deletion: keep, log_group.audit: {log_group_class: INFREQUENT_ACCESS}}
  refused: [{code: protected, address: log_group.audit}]

- name: keep releases and removed overrules it
  before: {log_group.audit: {data: true}, log_group.access: {}}
  commits:
    - {deletion: keep, log_group.audit: {}, log_group.access: {}}
    - removed: {log_group.access: if_empty}
  changes: [release log_group.audit, delete log_group.access]
  after: {log_group.audit: nobody, log_group.access: gone}

- name: removed releases or forgets or deletes what is protected
  before: {log_group.kept: {data: true}, log_group.forgotten: {data: true}, log_group.empty: {}}
  commits:
    - log_group.kept: {deletion: protect}
      log_group.forgotten: {deletion: protect}
      log_group.empty: {deletion: protect}
    - removed: {log_group.kept: keep, log_group.forgotten: forget, log_group.empty: if_empty}
  changes: [release log_group.kept, delete log_group.empty]
  after: {log_group.kept: nobody, log_group.empty: gone}

- name: the service's own protection refuses even force
  before: {table.orders: {deletion_protection_enabled: true}, table.carts: {}}
  commits:
    - {table.orders: {deletion_protection_enabled: true}, table.carts: {}}
    - removed: {table.orders: force, table.carts: force}
  refused: [{code: undeletable, address: table.orders, says: "deletion_protection_enabled: false"}]

- name: deleting all that we have is a mass delete
  before: &both {log_group.audit: {}, log_group.access: {}}
  commits: [*both, {}]
  refused: [{code: mass_delete, says: "log_group.audit: if_empty"}]

- name: deleting ten objects is a mass delete
  before: &eleven {
    log_group.a: {}, log_group.b: {}, log_group.c: {}, log_group.d: {}, log_group.e: {},
    log_group.f: {}, log_group.g: {}, log_group.h: {}, log_group.i: {}, log_group.j: {}, log_group.app: {}}
  commits: [*eleven, {log_group.app: {}}]
  refused: [{code: mass_delete, says: "log_group.j: if_empty", never_says: log_group.app}]

- name: an option allows a mass delete
  before: *both
  commits: [*both, {}]
  run: apply --allow-mass-delete
  changes: [delete log_group.audit, delete log_group.access]
  after: {log_group.audit: gone, log_group.access: gone}

- name: destroy is no mass delete
  before: *both
  commits: [*both]
  run: destroy
  changes: [delete log_group.audit, delete log_group.access]
  after: {log_group.audit: gone, log_group.access: gone}

- name: a misspelled keep refuses the delete
  before: *both
  commits:
    - *both
    - {log_group.access: {}, removed: {log_group.audti: keep}}
  refused: [{code: removed_matches_nothing, says: log_group.audit}]

- name: a misspelled keep is a warning if nothing is deleted
  before: *both
  commits:
    - *both
    - {<<: *both, removed: {log_group.audti: keep}}
  warnings: [removed_matches_nothing]

- name: the applied commit protects from an amend of it
  before: {log_group.audit: {}, log_group.access: {}, log_group.app: {}}
  commits:
    - {log_group.audit: {}, log_group.access: {}, log_group.app: {}}
    - {applied: true, log_group.audit: {deletion: protect}, log_group.access: {deletion: protect}, log_group.app: {}}
    - {parent: 1, log_group.access: {log_group_class: INFREQUENT_ACCESS}, log_group.app: {}}
  refused:
    - {code: protected, address: log_group.audit}
    - {code: protected, address: log_group.access, says: rebase}
  warnings: [bookmark_diverged]

- name: a later commit lifts the applied commit's protect
  before: {log_group.audit: {}}
  commits:
    - {applied: true, log_group.audit: {deletion: protect}}
    - {log_group.audit: {}}
    - {log_group.audit: {log_group_class: INFREQUENT_ACCESS}}
  changes: [replace log_group.audit]
