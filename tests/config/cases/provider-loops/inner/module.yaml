resources:
  jobs: {type: aws.sqs_queue, key: {name: "inner-${{ providers.aws.region }}"}}
  box: {type: memory.box, key: {name: box}}
