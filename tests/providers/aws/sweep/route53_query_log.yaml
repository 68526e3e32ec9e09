given:
  dns: {type: aws.route53_zone, key: {name: shop.example}}
  first: {type: aws.cloudwatch_log_group, key: {name: /aws/route53/first}}
  second: {type: aws.cloudwatch_log_group, key: {name: /aws/route53/second}}
setup:
  - - logs
    - put_resource_policy
    - policyName: dns
      policyDocument: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"Service": "route53.amazonaws.com"}, "Action": ["logs:CreateLogStream", "logs:PutLogEvents"], "Resource": "*"}]}'
key: {zone_id: "${{ resources.dns.id }}"}
base: {cloudwatch_log_group_arn: "${{ resources.first.arn }}"}
reads:
  all: [list_query_logging_configs, {}]
exists: all.QueryLoggingConfigs
steps:
  - set: {cloudwatch_log_group_arn: "${{ resources.second.arn }}"}
    replace: true
    see: {"all.QueryLoggingConfigs[].contains(CloudWatchLogsLogGroupArn, 'second')": [true]}
