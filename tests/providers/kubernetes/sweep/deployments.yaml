key: {api_version: apps/v1, kind: Deployment}
base:
  spec:
    replicas: 0
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: &labels {app: web, tier: front}}
      spec: {containers: [{name: web, image: "example.invalid/web:1"}]}
apart: [metadata, data, stringData]
keep: [spec]
steps:
  - set:
      spec:
        replicas: 0
        selector: {matchLabels: {app: web}}
        template: &template
          metadata: {labels: *labels}
          spec: {containers: [{name: web, image: "example.invalid/web:2", resources: {requests: {cpu: "0.5"}}}]}
    see: {"spec.template.spec.containers[].[image, resources.requests.cpu]": [["example.invalid/web:2", 500m]]}
  - set:
      spec: {replicas: 0, selector: {matchLabels: *labels}, template: *template}
    replace: true
    see: {spec.selector.matchLabels: *labels}
