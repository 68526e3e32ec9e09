key: {name: it}
base: {schedule_expression: rate(1 hour)}
reads:
  it: [describe_rule, {Name: it}]
keep: [schedule_expression]
steps:
  - set:
      schedule_expression: cron(0 3 * * ? *)
      event_pattern: {source: [shop], detail: {total: [{numeric: [">", 100]}]}}
      role_arn: arn:aws:iam::123456789012:role/events
    see:
      "it.[ScheduleExpression, EventPattern.detail, RoleArn]":
        ["cron(0 3 * * ? *)", {total: [{numeric: [">", 100]}]}, "arn:aws:iam::123456789012:role/events"]
  - set: {state: DISABLED, description: It}
    see: {"it.[State, Description, EventPattern.source]": [DISABLED, It, [shop]]}
dropped:
  "it.[State, Description, EventPattern, RoleArn]": [ENABLED, null, null, null]
