project: other  # error: unknown_field: Move it to gitstate.yaml
resources:
  orders: {type: aws.sqs_queue, key: {name: other}}  # error: duplicate_name: bad-sources/gitstate.yaml:7
  endless: {type: aws.sqs_queue, key: {name: endless}}  # error: duplicate_name: in `modules`
