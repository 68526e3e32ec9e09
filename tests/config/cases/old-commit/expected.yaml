default (past):
  providers: {aws: {region: nowhere}}
  resources:
    survivor: {key: {name: survivor}, properties: {delay_seconds: 100000}}
    network: {key: {tags: {Name: shop}}}
  warnings: [provider_not_installed child, provider_not_installed grandchild, provider_not_installed thing]
