version: 1
project: shop
variables:
  accounts: {audit: "210987654321", shop.prod: "012345670123"}
providers:
  aws: {region: us-east-1}
  regional: {type: aws, for_each: [us-west-2, eu-west-1], region: "${{ each.key }}"}
  account:
    type: aws
    for_each: ${{ vars.accounts }}
    region: ${{ providers.aws.region }}
    assume_role: arn:aws:iam::${{ each.value }}:role/deploy
  none: {type: aws, for_each: []}
  other: {type: memory, region: far}
resources:
  first: {type: memory.box, key: {name: first}}
  alerts:
    type: aws.sns_topic
    for_each: ${{ providers.regional }}
    provider: regional[${{ each.key }}]
    key: {name: "alerts-${{ each.value.region }}"}
  trail:
    type: aws.sqs_queue
    provider: account[shop.prod]
    key: {name: "trail-${{ providers.account['shop.prod'].account_id }}"}
modules:
  site:
    source: ./site
    for_each: [eu-west-1]
    provider: regional[${{ each.key }}]
    depends_on: alerts[${{ each.key }}]
outputs:
  regions: ${{ providers.regional | keys }}
  none: ${{ providers.none | length }}
