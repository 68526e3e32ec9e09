version: 1
project: shop
parameters: [tag]
providers:
  twin: {type: aws}
  live:
    type: aws
    profile: ${{ resources.first.arn }}  # error: not_static: settings can't use `resources.first.arn`
    region: ${{ secrets.REGION }}  # error: not_static: `secrets.REGION`
variables:
  indirect: ${{ secrets.NAME | lower }}
  queue: &queue {type: aws.sqs_queue}
resources:
  first: {<<: *queue, key: {name: orders}}
  second: {<<: *queue, key: {name: orders}, provider: twin}  # error: duplicate_identity: `first` (bad-identity/gitstate.yaml:14)
  looped: {<<: *queue, key: {name: same}, for_each: [a, b, c]}  # error: duplicate_identity: `each.key`
  look: {<<: *queue, key: {name: theirs}, lookup: true}
  look_again: {<<: *queue, key: {name: theirs}, lookup: true}
  secret: {<<: *queue, key: {name: "a-${{ vars.indirect }}"}}  # error: not_static: A key can't use `secrets.NAME`
  parameter: {<<: *queue, key: {name: "${{ parameters.tag }}"}}  # error: not_static: `parameters.tag`
  live: {<<: *queue, key: {name: "${{ resources.first.url }}"}}  # error: not_static: can't use `resources.first.url`
  filtered: {<<: *queue, key: {name: "${{ resources.first.id | upper }}"}}  # error: not_static: can't compute with
  in_text: {<<: *queue, key: {name: "a-${{ resources.first.id }}"}}
  switch: {<<: *queue, when: "${{ parameters.tag == 'a' }}"}  # error: not_static: `when` can't use
  account: {<<: *queue, when: "${{ providers.aws.account_id == '1' }}"}  # error: not_static: Set `account_id`
  loop: {<<: *queue, for_each: {a: "${{ resources.first.id }}"}}  # error: not_static: `for_each` can't use
  policy: {<<: *queue, key: {name: p}, deletion: "${{ parameters.tag }}"}  # error: not_static: `deletion` can't use
  tagged:
    type: aws.vpc
    key: {tags: {Name: a}}
    properties:
      cidr_block: 10.0.0.0/16
      tags: {Name: b}  # error: key_conflict: `tags.Name`
outputs:
  a: ${{ parameters.tag | default('x') }}  # error: bad_default: keeps the live value
  b: ${{ vars.indirect | default('x') }}  # error: bad_default: `secrets.NAME`
  c: ${{ file(parameters.tag) }}  # error: not_static: The path of `file`
