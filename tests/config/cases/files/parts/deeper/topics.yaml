providers:
  aws: {region: eu-west-1}
resources:
  alerts: {type: aws.sns_topic, key: {name: "${{ vars.greeting }}"}}
