version: 1
project: shop
resources:
  private: {type: aws.subnet, lookup: all, key: {tags: {Tier: private}}}  # error: cycle: circular
  machines: {type: aws.instance, lookup: all, key: {tags: {Role: web}}}
  looped:
    type: aws.sqs_queue
    for_each: ${{ resources.private | map(item.id) }}  # error: not_static: is for properties and outputs
    key: {name: a}
  keyed:
    type: aws.route_table_association
    key: {subnet_id: "${{ resources.private[0].id }}"}  # error: not_static: A key can't use `resources.private`,
    properties: {route_table_id: rtb-1}
  circular:
    type: aws.subnet
    key: {tags: {Name: next, Tier: private}}
    properties:
      vpc_id: vpc-1
      cidr_block: 10.0.${{ resources.private | length }}.0/24
  computed: {type: aws.vpc, lookup: "${{ 'all' }}", key: {tags: {A: b}}}  # error: invalid_option: Write it out
  misspelled: {type: aws.vpc, lookup: every, key: {tags: {A: c}}}  # error: invalid_value: true, false or `all`
  named: {type: aws.sqs_queue, lookup: true, key: {id: jobs}}  # error: unknown_key: can't be found by an id
  managed: {type: aws.internet_gateway, key: {id: igw-1}}  # error: unknown_key: `adopt_id`
  several: {type: aws.vpc, lookup: all, key: {id: vpc-1}}  # error: unknown_key: `lookup: true`
  both: {type: aws.vpc, lookup: true, key: {id: vpc-1, tags: {A: d}}}  # error: unknown_key: Remove `tags`
  blank: {type: aws.vpc, lookup: true, key: {id: ""}}  # error: invalid_value: id
outputs:
  one: ${{ resources.private.id }}  # error: wrong_type: map(item.id)
  slip: ${{ resources.private | select(true) | map(item.cidr_blok) }}  # error: unknown_attribute: `cidr_block`
  first: ${{ resources.private[0].idd }}  # error: unknown_attribute: `id`
