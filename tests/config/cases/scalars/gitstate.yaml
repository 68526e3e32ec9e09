version: 1
project: shop
providers:
  aws: {region: us-east-1, account_id: 012345670123}
variables:
  release: 1.10
  common: &common {delay_seconds: 5, visibility_timeout_seconds: 10}
  slow: &slow {delay_seconds: 900, receive_wait_time_seconds: 20}
resources:
  spelled:
    type: aws.sqs_queue
    key: {name: 2024}
    properties:
      delay_seconds: "60"
      visibility_timeout_seconds: 30.0
      sqs_managed_sse_enabled: yes
      fifo_queue: False
      max_message_size: null
      kms_master_key_id:
      tags:
        country: NO
        time: 22:22
        release: 1.10
        passed: ${{ vars.release }}
        inside: v${{ vars.release }}
        commit: 123e456
        short_commit: 1234e56
        flag: true
        1.10: key
      policy:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Principal: "*"
            Action: sqs:SendMessage
            Resource: home/${aws:username}
            Sid: null
  merged:
    type: aws.sqs_queue
    key: {name: merged}
    properties:
      visibility_timeout_seconds: 20
      <<: [*common, *slow]
outputs:
  typed: [true, false, null, 0, -7, 1.5, 1e3]
  text: [True, NULL, ~, on, 0644, 0x1F, 1_000, +1, .5, 1., .inf, "1", "true", =]
  escaped: $${{ not.an.expression }} and $HOME and {{ braces }} and {% tags %}
  braces_in_a_string: ${{ '}}' }}
  nested_braces: "${{ {'a': {'b': 1}} }}"
  folded: >-
    ${{ [1, 2]
    | length }}
  block: |
    ${{ 2 }}
  keys:
    ${{ project }}-key: 1
  nothing: ${{ null }}
