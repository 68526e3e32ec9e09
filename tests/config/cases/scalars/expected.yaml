default:
  providers:
    aws: {region: us-east-1, account_id: "012345670123"}
  resources:
    spelled:
      key: {name: "2024"}
      properties:
        delay_seconds: 60
        visibility_timeout_seconds: 30
        sqs_managed_sse_enabled: true
        fifo_queue: false
        tags:
          country: "NO"
          time: "22:22"
          release: "1.10"
          passed: "1.10"
          inside: v1.10
          commit: "123e456"
          short_commit: "1234e56"
          flag: "true"
          "1.10": key
        policy:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Principal: "*", Action: "sqs:SendMessage", Resource: "home/${aws:username}"}
    merged:
      key: {name: merged}
      properties: {delay_seconds: 5, visibility_timeout_seconds: 20, receive_wait_time_seconds: 20}
  outputs:
    typed: [true, false, null, 0, -7, 1.5, 1000.0]
    text: ["True", "NULL", "~", "on", "0644", "0x1F", "1_000", "+1", ".5", "1.", ".inf", "1", "true", "="]
    escaped: "${{ not.an.expression }} and $HOME and {{ braces }} and {% tags %}"
    braces_in_a_string: "}}"
    nested_braces: {a: {b: 1}}
    folded: 2
    block: "2\n"
    keys: {shop-key: 1}
prod:
  declared: false
