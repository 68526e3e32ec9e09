# An object that another one uses. test_scenarios.py describes the form.

- name: an object of ours points at it by a literal id
  before:
    vpc.main: {}
    subnet.web: {vpc_id: !id vpc.main}
  commits:
    - {vpc.main: {}, subnet.web: {vpc_id: !ref vpc.main}}
    - {subnet.web: {vpc_id: !id vpc.main}}
  refused: [{code: in_use, address: vpc.main, says: "vpc.main: keep"}]

- name: a released object uses it
  before: &network {vpc.main: {}, subnet.web: {vpc_id: !ref vpc.main}}
  commits:
    - *network
    - removed: {subnet.web: keep}
  refused: [{code: in_use, address: vpc.main, says: "vpc.main: keep"}]

- name: both are released
  before: *network
  commits:
    - *network
    - removed: {subnet.web: keep, vpc.main: keep}
  changes: [release subnet.web, release vpc.main]
  after: {subnet.web: nobody, vpc.main: nobody}

- name: its user is deleted too
  before: {<<: *network, log_group.app: {}}
  commits:
    - {<<: *network, log_group.app: {}}
    - {log_group.app: {}}
  changes: [delete subnet.web, delete vpc.main]
  after: {subnet.web: gone, vpc.main: gone}

- name: a role of ours stays attached to it
  before: &attached {policy.reader: {}, role.worker: {managed_policy_arns: [!ref policy.reader]}}
  commits:
    - *attached
    - {role.worker: {managed_policy_arns: [!id policy.reader]}}
  refused: [{code: in_use, address: policy.reader}]

- name: its attachment is removed too
  before: *attached
  commits:
    - *attached
    - {role.worker: {managed_policy_arns: []}}
  changes: [update role.worker, delete policy.reader]
  terraform:
    because: In terraform-types.md, an attachment is a resource of its own.
    changes: [delete aws_iam_role_policy_attachment.worker_0, delete policy.reader]
  after: {policy.reader: gone}

- name: its user is pointed elsewhere
  before: &bounded {policy.old: {}, policy.new: {}, role.worker: {permissions_boundary: !ref policy.old}}
  commits:
    - *bounded
    - {policy.new: {}, role.worker: {permissions_boundary: !ref policy.new}}
  changes: [update role.worker, delete policy.old]
  after: {policy.old: gone}

- name: an outsider holds it
  before:
    policy.reader: {}
    policy.limit: {}
    log_group.app: {}
    role.stranger: {owner: nobody, managed_policy_arns: [!id policy.reader], permissions_boundary: !id policy.limit}
  commits:
    - {policy.reader: {}, policy.limit: {}, log_group.app: {}}
    - {log_group.app: {}}
  refused:
    - {code: in_use, address: policy.reader, says: Take it off}
    - {code: in_use, address: policy.limit, says: Take it off, never_says: force}

- name: force takes it off an outsider
  before:
    policy.reader: {}
    role.stranger: {owner: nobody, managed_policy_arns: [!id policy.reader]}
  commits:
    - {policy.reader: {}}
    - removed: {policy.reader: force}
  changes: [delete policy.reader]
  after: {policy.reader: gone}
  terraform:
    because: '"How a run works": Terraform has no forced delete for a policy'
    refused: [{code: in_use, address: policy.reader, says: Take it off, never_says: force}]
    after: {}

- name: a group in use is not replaced
  before: &groups
    group.web: {}
    group.db: &db {ingress: [{protocol: tcp, from_port: 5432, to_port: 5432, security_groups: [!ref group.web]}]}
  commits:
    - *groups
    - {group.web: {description: changed}, group.db: *db}
  refused: [{code: in_use, address: group.web}]

- name: a group in use is replaced under a new key
  before: *groups
  commits:
    - *groups
    - {group.web: {name: front, description: changed, create_before_destroy: true}, group.db: *db}
  changes: [create group.web, update group.db, delete group.web]
  terraform:
    because: In terraform.md, Terraform makes the plan, and for it a new name is a replacement.
    changes: [replace group.web, update group.db]
  after: {group.web: gone, group.front: shop/default}

- name: a rule of ours still names it
  before: &ruled
    group.web: {}
    group.db: {}
    rule.from_web: {security_group_id: !ref group.db, source_security_group_id: !ref group.web}
  commits:
    - *ruled
    - group.db: {}
      rule.from_web: {security_group_id: !ref group.db, source_security_group_id: !id group.web}
  refused: [{code: in_use, address: group.web}]

- name: the rule that names it is removed too
  before: *ruled
  commits: [*ruled, {group.db: {}}]
  changes: [delete rule.from_web, delete group.web]
  after: {rule.db ingress 443: gone, group.web: gone}
