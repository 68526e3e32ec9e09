key: {name: it}
reads:
  it: [describe_clusters, {clusters: [it], include: [SETTINGS]}]
steps:
  - set:
      setting: [{name: containerInsights, value: enhanced}]
      capacity_providers: [FARGATE_SPOT, FARGATE]
      default_capacity_provider_strategy: [{capacity_provider: FARGATE_SPOT, weight: 3}, {capacity_provider: FARGATE, base: 1}]
    see:
      "it.clusters[0].[settings[0].value, sort(capacityProviders)]": [enhanced, [FARGATE, FARGATE_SPOT]]
      "it.clusters[0].defaultCapacityProviderStrategy[].[weight, base]": [[3, null], [null, 1]]
dropped:
  "it.clusters[0].[settings[0].value, capacityProviders, defaultCapacityProviderStrategy]": [disabled, [], []]
emulators: [moto, ministack]
