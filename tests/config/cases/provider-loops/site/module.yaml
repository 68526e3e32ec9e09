resources:
  jobs: {type: aws.sqs_queue, key: {name: "jobs-${{ providers.aws.region }}"}}
  home: {type: aws.sqs_queue, provider: aws, key: {name: "home-${{ providers.aws.region }}"}, depends_on: jobs}
  box: {type: memory.box, key: {name: box}}
modules:
  inner: {source: ../inner, provider: [other], depends_on: box}
