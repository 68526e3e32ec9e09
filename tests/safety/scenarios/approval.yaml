# The check just before a delete or a release. test_scenarios.py describes the form.

- name: data arrives before a delete
  before: {log_group.audit: {}}
  commits: [{log_group.audit: {}}, {}]
  during_approval: {log_group.audit: {data: true}}
  changes: [delete log_group.audit]
  stopped: true

- name: data arrives before a replace
  before: {log_group.audit: {}}
  commits: [{log_group.audit: {}}, {log_group.audit: {log_group_class: INFREQUENT_ACCESS}}]
  during_approval: {log_group.audit: {data: true}}
  changes: [replace log_group.audit]
  stopped: true

- name: data arrives before a forced delete
  before: {log_group.audit: {}}
  commits: [{log_group.audit: {}}, {removed: {log_group.audit: force}}]
  during_approval: {log_group.audit: {data: true}}
  changes: [delete log_group.audit]
  after: {log_group.audit: gone}

- name: the mark comes off before a delete
  before: {log_group.audit: {}}
  commits: [{log_group.audit: {}}, {}]
  during_approval: {log_group.audit: {owner: nobody}}
  changes: [delete log_group.audit]
  stopped: true
  after: {log_group.audit: nobody}

- name: the mark changes before a release
  before: {log_group.audit: {}}
  commits: [{log_group.audit: {}}, {removed: {log_group.audit: keep}}]
  during_approval: {log_group.audit: {owner: other/prod}}
  changes: [release log_group.audit]
  stopped: true
  after: {log_group.audit: other/prod}

- name: a route is pointed elsewhere before its delete
  before:
    <<: &network
      vpc.main: {}
      gateway.internet: {vpc_id: !ref vpc.main}
      route_table.public: {vpc_id: !ref vpc.main}
    route.out: &route {route_table_id: !ref route_table.public, gateway_id: !ref gateway.internet}
    gateway.theirs: {owner: nobody}
  commits: [{<<: *network, route.out: *route}, *network]
  during_approval: {route.out: {gateway_id: !id gateway.theirs}}
  changes: [delete route.out]
  stopped: true

- name: a route that stays as declared is deleted
  before: {<<: *network, route.out: *route}
  commits: [{<<: *network, route.out: *route}, *network]
  changes: [delete route.out]
  after: {route.public 0.0.0.0/0: gone}
