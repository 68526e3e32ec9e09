version: 1
project: shop
providers:
  aws: {region: nowhere}  # error: invalid_value: `region` must match
  gone: {host: example}  # error: unknown_provider: No provider called `gone`
resources:
  thing: {type: gone.thing, key: {name: a}}  # error: unknown_provider: Installed: aws
  child:
    type: aws.security_group
    key: {name: child, vpc_id: "${{ resources.thing.id }}"}
  grandchild:
    type: aws.security_group
    key: {name: grandchild, vpc_id: "${{ resources.child.id }}"}
  survivor:
    type: aws.sqs_queue
    key: {name: survivor}
    properties:
      delay_seconds: "100000"  # error: invalid_value: must be at most 900
      kms_master_key_id: ${{ resources.thing.anything }}
    depends_on: [child]
  network:  # error: missing_property: needs the property `cidr_block`
    type: aws.vpc
    key: {tags: {Name: shop}}
