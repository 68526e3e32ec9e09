version: 1
project: shop
lock: file
deletion: force
takes_over: store/${{ environment }}
variables:
  delay: 0
  name: ${{ project }}-${{ environment }}-${{ vars.delay }}
environments:
  dev:
  prod: {variables: {delay: 60}, deletion: protect, adopt: true, takes_over: [legacy/default]}
  pr-*: {variables: {delay: 5}}
  pr-0: {adopt: shop/dev}
removed: {"old[*]": forget, net.*: keep}
resources:
  plain: {type: aws.sqs_queue, key: {name: "${{ vars.name }}"}}
  adopted: {type: aws.sqs_queue, key: {name: adopted}, adopt: true}
  own:
    type: aws.sqs_queue
    key: {name: own}
    adopt: false
    deletion: ${{ 'keep' if environment == 'prod' else null }}
  by_id: {type: aws.vpc, key: {tags: {Name: old}}, properties: {cidr_block: 10.0.0.0/16}, adopt_id: vpc-1}
