resources:
  jobs: {type: aws.sqs_queue, key: {name: jobs}}
