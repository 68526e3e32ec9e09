version: 1
project: shop
variables:
  queue: &queue
    type: aws.sqs_queue
    key: {name: "q-${{ each.key }}"}
  unused: ${{ resources.disabled.arn }}
resources:
  listed:
    <<: *queue
    for_each: [b, a, 80]
  mapped:
    <<: *queue
    for_each: {slow: {delay: 60}, fast: {delay: 0}, never: null}
    when: ${{ each.value != null }}
    properties: {delay_seconds: "${{ each.value.delay }}"}
  follower:
    type: aws.sns_topic
    for_each: ${{ resources.mapped }}
    key: {name: "t-${{ each.key }}"}
    properties: {display_name: "${{ each.value.arn }}"}
    depends_on: ["mapped[never]", "listed[a]", disabled]
  none:
    <<: *queue
    for_each: []
  disabled:
    type: aws.sqs_queue
    when: no
    key: {name: "${{ vars.not_looked_at }}"}
  last:
    type: aws.sns_topic
    key: {name: last}
    properties: {display_name: "${{ resources.disabled.arn | default(null) }}"}
    depends_on: listed
outputs:
  arns: ${{ resources.listed | values | map(item.arn) }}
  one: ${{ resources.mapped['slow'].delay_seconds }}
  none: ${{ resources.none }}
  is_declared: ${{ [resources.disabled != null, resources.last != null] }}
