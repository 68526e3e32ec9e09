version: 1
project: shop
resource: {}  # error: unknown_field: Did you mean `resources`?
providers:
  aws: {regoin: us-east-1}  # error: unknown_setting: Did you mean `region`?
  west: {region: us-west-2}  # error: unknown_provider: add its `type`
variables:
  size: 1
  unused: ${{ vars.sise }}  # error: unknown_variable: Did you mean `size`?
removed:
  old-queue: keep  # error: invalid_name: is not an address
resources:
  web-sg: {type: aws.sns_topic, key: {name: a}}  # error: invalid_name: Call it `web_sg`
  typo: {type: aws.sqs_que}  # error: unknown_type: Did you mean `aws.sqs_queue`?
  other: {type: aws.warp_drive}  # error: unknown_type: `gitstate types` lists them
  habit: {type: aws_sqs_queue}  # error: unknown_type: Did you mean `aws.sqs_queue`?
  untyped: {key: {name: a}}  # error: missing_field: needs a `type`
  keyless: {type: aws.sqs_queue}  # error: missing_key: needs the key attribute `name`
  listed: [a]  # error: wrong_type: must be a mapping
  orders:
    type: aws.sqs_queue
    key:
      name: orders
      delay_seconds: 1  # error: unknown_key: Move it to `properties`
    propertys: {}  # error: unknown_field: Did you mean `properties`?
    properties:
      delay_second: 1  # error: unknown_property: Did you mean `delay_seconds`?
      tags:
        a: ${{ resources.order.id }}  # error: unknown_resource: Did you mean `orders`?
        b: ${{ resources.group.ids }}  # error: unknown_attribute: Did you mean `id`?
        c: ${{ resources.web-sg.id }}  # error: expression_syntax: take underscores
        d: ${{ var.size }}  # error: unknown_name: Did you mean `vars`?
        e: ${{ each.key }}  # error: no_each: has `for_each`
        f: ${{ parameters.tag }}  # error: unknown_parameter: List it under `parameters`
        g: ${{ resources.typo.id }}
        h: ${{ ['a'] | map('upper') | join('') }}  # error: expression_syntax: map(item | upper)
        i: ${{ project | base64decode }}  # error: unknown_filter: VALUE | from_base64
        j: ${{ length(project) }}  # error: unknown_function: VALUE | length
        k: ${{ project | file }}  # error: unknown_filter: file(...)
    depends_on:
      - grop  # error: unknown_resource: Did you mean `group`?
      - resources.group  # error: unknown_resource: Write the address alone
      - group.id  # error: unknown_resource: Remove `.id`
  group:
    type: aws.security_group
    key: {name: web, vpc_id: vpc-1}
    properties:
      ingress:
        - protocol: tcp
          from_port: many  # error: invalid_value: `ingress[0].from_port` must be a whole number, not text
          cidr_block: []  # error: unknown_property: Did you mean `cidr_blocks`?
outputs:
  whole: ${{ resources.group }}  # error: wrong_type: is not a value by itself
