include: [deeper/topics.yaml]
parameters: [tag]
removed: {old: force}
resources:
  orders: {type: aws.sqs_queue, key: {name: orders}}
outputs:
  file: ${{ file('../text/script.sh') }}
  template: "${{ template('../text/script.sh', {'port': 80}) }}"
