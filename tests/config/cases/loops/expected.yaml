default:
  resources:
    listed[80]: {key: {name: q-80}}
    listed[a]: {key: {name: q-a}}
    listed[b]: {key: {name: q-b}}
    mapped[fast]: {key: {name: q-fast}, properties: {delay_seconds: 0}}
    mapped[slow]: {key: {name: q-slow}, properties: {delay_seconds: 60}}
    follower[fast]:
      key: {name: t-fast}
      properties: {display_name: "<resources.mapped[fast].arn>"}
      depends_on: ["listed[a]", "mapped[fast]"]
    follower[slow]:
      key: {name: t-slow}
      properties: {display_name: "<resources.mapped[slow].arn>"}
      depends_on: ["listed[a]", "mapped[slow]"]
    last: {key: {name: last}, depends_on: ["listed[80]", "listed[a]", "listed[b]"]}
  outputs:
    arns: ["<resources.listed[80].arn>", "<resources.listed[a].arn>", "<resources.listed[b].arn>"]
    one: 60
    none: {}
    is_declared: [false, true]
