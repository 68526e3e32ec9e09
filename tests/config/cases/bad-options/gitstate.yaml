version: 1
project: shop
takes_over: [store]  # error: invalid_value: PROJECT/ENVIRONMENT
variables:
  queue: &queue {type: aws.sqs_queue, key: {name: q}}
resources:
  a: {<<: *queue, deletion: protected}  # error: invalid_value: Did you mean `protect`?
  b: {<<: *queue, adopt: store}  # error: invalid_value: PROJECT/ENVIRONMENT
  c: {<<: *queue, adopt_id: q-1}  # error: invalid_option: Use `adopt: true`
  d: {<<: *queue, timeout: 20}  # error: invalid_option: with units
  e: {<<: *queue, ignore: [tag.Owner]}  # error: unknown_property: Did you mean `tags`?
  f: {<<: *queue, ignore: [tags..a]}  # error: invalid_option: not a property path
  g: {<<: *queue, lookup: true, deletion: force}  # error: invalid_option: takes no `deletion`
  h: {<<: *queue, lookup: true, properties: {delay_seconds: 1}}  # error: invalid_option: takes no properties
  i: {<<: *queue, provider: west}  # error: unknown_provider: has no `west`
  j: {<<: *queue, when: maybe}  # error: invalid_value: true or false
  k: {<<: *queue, when: null}  # error: invalid_value: not null
  l: {<<: *queue, for_each: [x, x]}  # error: invalid_value: has `x` twice
  m: {<<: *queue, for_each: [{x: 1}]}  # error: invalid_value: only text
  n: {<<: *queue, for_each: 3}  # error: invalid_value: a mapping or a list
  o: {<<: *queue, for_each: ["a].b[c"]}  # error: invalid_name: no square brackets
  disabled: {<<: *queue, when: false}
  written:
    type: aws.ssm_parameter
    key: {name: /a}
    properties:
      type: SecureString
      value_wo: ${{ secrets.A }}  # error: missing_property: needs `value_wo_version`
  network:
    type: aws.vpc
    key: {tags: {Name: a}}
    properties: {cidr_block: 10.0.0.0/99}  # error: invalid_value: an IPv4 range
outputs:
  a: ${{ resources.written.value_wo }}  # error: write_only: nothing can refer to it
  b: ${{ resources.disabled.arn }}  # error: switched_off: `disabled` is switched off
  c: ${{ template('greeting.txt') }}
