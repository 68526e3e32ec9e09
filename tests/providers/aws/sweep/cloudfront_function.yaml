key: {name: it}
base: {runtime: cloudfront-js-1.0, code: "function handler(event) { return event.request; }"}
reads:
  draft: [describe_function, {Name: it, Stage: DEVELOPMENT}]
  live: [describe_function, {Name: it, Stage: LIVE}]
  labels: [list_tags_for_resource, {Resource: =draft.FunctionSummary.FunctionMetadata.FunctionARN}]
exists: draft.FunctionSummary
tags: labels.Tags.Items
emulators: [ministack]
steps:
  - set:
      code: "function handler(event) { return event.request; } // café\n"
      runtime: cloudfront-js-2.0
      comment: Passes
      key_value_store_associations: ["arn:aws:cloudfront::123456789012:key-value-store/a1b2c3d4-5678-90ab-cdef-000000000000"]
    see: {"live.FunctionSummary.FunctionConfig.[Runtime, Comment, KeyValueStoreAssociations.Quantity]": [cloudfront-js-2.0, Passes, 1]}
dropped: {"live.FunctionSummary.FunctionConfig | Comment || KeyValueStoreAssociations.Items || 'none'": none}
apart: [publish]
