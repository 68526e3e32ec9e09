key: {name: it}
emulators: [ministack]
reads:
  it: [get_configuration_set, {ConfigurationSetName: it}]
exists: it.ConfigurationSetName
tags: it.Tags
steps:
  - set:
      delivery_options: {tls_policy: REQUIRE, max_delivery_seconds: 300}
      reputation_options: {reputation_metrics_enabled: true}
      sending_options: {sending_enabled: false}
      suppression_options: {suppressed_reasons: [BOUNCE]}
      tracking_options: {custom_redirect_domain: links.shop.example}
      vdm_options: {dashboard_options: {engagement_metrics: ENABLED}}
    see:
      it.DeliveryOptions: {TlsPolicy: REQUIRE, MaxDeliverySeconds: 300}
      "it.[ReputationOptions.ReputationMetricsEnabled, SendingOptions.SendingEnabled]": [true, false]
      it.SuppressionOptions.SuppressedReasons: [BOUNCE]
      it.TrackingOptions.CustomRedirectDomain: links.shop.example
      it.VdmOptions.DashboardOptions.EngagementMetrics: ENABLED
  - set: {delivery_options: {tls_policy: REQUIRE}, suppression_options: {suppressed_reasons: []}}
    see: {it.DeliveryOptions: {TlsPolicy: REQUIRE}, it.SuppressionOptions.SuppressedReasons: []}
dropped:
  "it.[SendingOptions.SendingEnabled, SuppressionOptions, TrackingOptions, VdmOptions]": [true, null, null, null]
