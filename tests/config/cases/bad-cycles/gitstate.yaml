version: 1
project: shop
variables:
  a: ${{ vars.b }}  # error: cycle: vars.a (bad-cycles/gitstate.yaml:4) -> vars.b (bad-cycles/gitstate.yaml:5) -> vars.a
  b: ${{ vars.a }}
resources:
  one:
    type: aws.sns_topic
    key: {name: one}
    properties:
      display_name: ${{ resources.two.arn }}  # error: cycle: one (bad-cycles/gitstate.yaml:11) -> two (bad-cycles/gitstate.yaml:15) -> one
  two:
    type: aws.sns_topic
    key: {name: two}
    depends_on: [one]
  own_output:
    type: aws.vpc
    key: {tags: {Name: a}}
    properties:
      cidr_block: 10.0.0.0/16
      tags: {Id: "${{ resources.own_output.id }}"}  # error: cycle: its own `id`
  own_key:
    type: aws.sqs_queue
    key: {name: "${{ resources.own_key.arn }}"}  # error: cycle: its own `arn`
  own_property:
    type: aws.sqs_queue
    key: {name: b}
    properties:  # error: cycle: own_property.properties
      delay_seconds: 1
      visibility_timeout_seconds: ${{ resources.own_property.delay_seconds }}
  waits:
    type: aws.sqs_queue
    key: {name: c}
    depends_on: [waits]  # error: cycle: depend on itself
