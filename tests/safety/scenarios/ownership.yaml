# Whose an object is, and which resource means it. test_scenarios.py describes the form.

- name: an object that is not ours is a conflict
  before: {log_group.unmarked: {owner: nobody}, log_group.theirs: {owner: other/prod}}
  commits: [{log_group.unmarked: {}, log_group.theirs: {}, log_group.new: {}}]
  refused:
    - {code: conflict, address: log_group.unmarked, says: "adopt: true"}
    - {code: conflict, address: log_group.theirs, says: "adopt: other/prod"}

- name: adopt takes an unmarked object
  before: {log_group.unmarked: {owner: nobody, data: true}}
  commits: [{adopt: true, log_group.unmarked: {}}]
  changes: [adopt log_group.unmarked]
  after: {log_group.unmarked: shop/default}

- name: adopt takes from no owner but the one that it names
  before: {log_group.named: {owner: other/prod}, log_group.theirs: {owner: other/test}}
  commits: [{adopt: other/prod, log_group.named: {}, log_group.theirs: {}}]
  refused: [{code: conflict, address: log_group.theirs, says: "adopt: other/test"}]

- name: an object is not adopted only to be replaced
  before: {policy.reader: {owner: nobody, description: old}}
  commits: [{adopt: true, policy.reader: {description: new}}]
  refused: [{code: adopt_would_replace, address: policy.reader}]

- name: a key that finds two objects is ambiguous unless just one is ours
  before:
    vpc.main: {}
    vpc.twin: {name: main}
    vpc.test: {}
    vpc.copy: {name: test, owner: nobody}
  commits: [{vpc.main: {}, vpc.test: {}}]
  refused: [{code: ambiguous_key, address: vpc.main}]

- name: an old object that has lost our mark is left alone
  before: {log_group.unmarked: {owner: nobody}, log_group.theirs: {owner: other/prod}, log_group.ours: {}}
  commits: [{log_group.unmarked: {}, log_group.theirs: {}, log_group.ours: {}}, {}]
  changes: [delete log_group.ours]
  warnings: [left_alone log_group.unmarked, left_alone log_group.theirs]
  after: {log_group.ours: gone}

- name: swapped keys replace nothing
  before: &policies {policy.reader: {description: reads}, policy.writer: {description: writes}, log_group.app: {}}
  commits:
    - *policies
    - policy.reader: {name: writer, description: reads}
      policy.writer: {name: reader, description: writes}
      log_group.app: {}
  refused:
    - {code: keys_swapped, address: policy.reader}
    - {code: keys_swapped, address: policy.writer}

- name: swapped addresses change nothing
  before: *policies
  commits:
    - *policies
    - policy.reader: {name: writer, description: writes}
      policy.writer: {name: reader, description: reads}
      log_group.app: {}

- name: a bucket's policy is declared once
  commits:
    - bucket.files:
        policy: &text >-
          {"Version": "2012-10-17", "Statement":
          [{"Effect": "Deny", "Principal": "*", "Action": "s3:DeleteObject", "Resource": "arn:aws:s3:::files/*"}]}
      bucket_policy.no_deletes: {bucket: !ref bucket.files, policy: *text}
  refused: [{code: clash, address: bucket_policy.no_deletes}]

- name: a group's own egress goes with a separate ingress rule
  before: {group.web: {}}
  commits:
    - group.web: {egress: [{protocol: "-1", from_port: 0, to_port: 0, cidr_blocks: [0.0.0.0/0]}]}
      rule.https: {security_group_id: !ref group.web, cidr_block: 10.0.0.0/8}
  changes: [create rule.https]
  after: {rule.web ingress 443: shop/default}

- name: an equal object under another's parent is a conflict when it is first declared
  before: &their_route
    vpc.main: {owner: other/prod}
    gateway.out: {owner: other/prod, vpc_id: !ref vpc.main}
    route_table.main: {owner: other/prod, vpc_id: !ref vpc.main}
    route.out: {route_table_id: !ref route_table.main, gateway_id: !ref gateway.out}
    log_group.app: {}
  commits:
    - {log_group.app: {}, applied: true}
    - &with_route
      log_group.app: {}
      route.out: {route_table_id: !id route_table.main, gateway_id: !id gateway.out}
  refused: [{code: conflict, address: route.out, says: "adopt: true"}]

- name: reverting that commit deletes nothing
  before: *their_route
  commits: [{log_group.app: {}, applied: true}, *with_route, {log_group.app: {}}]
  warnings: [left_alone route.out]

- name: with no record it is left as it is
  before: *their_route
  commits: [*with_route]
  warnings: [not_ours route.out]

- name: one that the applied commit declares is deleted
  before: *their_route
  commits: [{<<: *with_route, applied: true}, {log_group.app: {}}]
  changes: [delete route.out]
  after: {route.main 0.0.0.0/0: gone}
