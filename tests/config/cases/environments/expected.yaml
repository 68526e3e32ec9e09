dev:
  <<: &always {lock: file, removed: {"old[*]": forget, net.*: keep}}
  takes_over: [store/dev]
  resources: &defaults
    plain: {key: {name: shop-dev-0}, deletion: force}
    adopted: {key: {name: adopted}, adopt: true, deletion: keep}
    own: {key: {name: own}, deletion: force}
    by_id: &by_id
      {key: {tags: {Name: old}}, properties: {cidr_block: 10.0.0.0/16}, adopt: true, adopt_id: vpc-1, deletion: keep}
prod:
  <<: *always
  takes_over: [store/prod, legacy/default]
  resources:
    plain: {key: {name: shop-prod-60}, adopt: true, deletion: protect}
    adopted: {key: {name: adopted}, adopt: true, deletion: protect}
    own: {key: {name: own}, deletion: keep}
    by_id: {<<: *by_id, deletion: protect}
pr-12:
  <<: *always
  takes_over: [store/pr-12]
  resources: {<<: *defaults, plain: {key: {name: shop-pr-12-5}, deletion: force}}
pr-0:
  <<: *always
  takes_over: [store/pr-0]
  resources: {<<: *defaults, plain: {key: {name: shop-pr-0-0}, adopt: shop/dev, deletion: keep}}
default:
  <<: *always
  declared: false
  takes_over: [store/default]
