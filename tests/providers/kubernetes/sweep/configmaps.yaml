key: {api_version: v1, kind: ConfigMap}
apart: [spec, stringData]
steps:
  - set: {data: {currency: EUR, port: 80}, metadata: {labels: {app: shop}}}
    see: {data: {currency: EUR, port: "80"}, metadata.labels: {app: shop}}
  - set: {binaryData: {logo: AAEC}}
    see: {binaryData: {logo: AAEC}}
dropped: {data: null, binaryData: null, metadata.labels: null}
