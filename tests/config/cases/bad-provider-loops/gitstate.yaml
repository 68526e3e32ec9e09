version: 1
project: shop
providers:
  regional: {type: aws, for_each: [eu-west-1], region: "${{ each.key }}"}
  europe: {type: aws, region: eu-central-1}
  twice: {type: aws, for_each: [a, a]}  # error: invalid_value: has `a` twice
  wrong: {type: aws, for_each: [Europe], region: "${{ each.key }}"}  # error: invalid_value: region
  late: {type: aws, for_each: ["${{ secrets.A }}"]}  # error: not_static: `for_each` can't use
  plain: {type: aws, region: "${{ each.key }}"}  # error: no_each: has `for_each`
resources:
  a: {type: aws.sns_topic, key: {name: a}, provider: regional}  # error: unknown_provider: regional[eu-west-1]
  b: {type: aws.sns_topic, key: {name: b}, provider: "regional[eu-west-2]"}  # error: unknown_provider: mean `eu-west-1`
  c: {type: aws.sns_topic, key: {name: c}, provider: "europe[a]"}  # error: unknown_provider: has no `for_each`
  d: {type: aws.sns_topic, key: {name: d}, provider: "regonal[a]"}  # error: unknown_provider: mean `regional`
modules:
  two: {source: ./site, provider: [europe, "regional[eu-west-1]"]}  # error: wrong_provider: both `aws` providers
  useless: {source: ./site, provider: memory}  # error: wrong_provider: can't manage anything
  unknown: {source: ./site, provider: asia}  # error: unknown_provider: has no `asia`
  mapped: {source: ./site, provider: {aws: europe}}  # error: invalid_value: provider
  itself: {source: ./site, depends_on: itself}  # error: cycle: depend on itself
  lost: {source: ./site, provider: europe, depends_on: [nothing]}  # error: unknown_resource: nothing
