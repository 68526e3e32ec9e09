given:
  child: {type: aws.route53_health_check, key: {tags: {Name: child}}, properties: {type: TCP, fqdn: db.shop.example, port: 5432}}
key: {tags: {Name: it}}
base: {type: HTTP_STR_MATCH, fqdn: shop.example, search_string: up}
reads:
  all: [list_health_checks, {}, route53, layer]
  it: [get_health_check, {HealthCheckId: "=all.HealthChecks[?ends_with(HealthCheckConfig.Type, 'MATCH')].Id | [0]"}, route53, layer]
  labels: [list_tags_for_resource, {ResourceType: healthcheck, ResourceId: =it.HealthCheck.Id}]
exists: it.HealthCheck
tags: labels.ResourceTagSet.Tags
steps:
  - set:
      fqdn: www.shop.example
      port: 8080
      resource_path: /health
      search_string: fine
      failure_threshold: 5
      regions: [us-west-2, eu-west-1, us-east-1]
      invert_healthcheck: true
      disabled: true
    see:
      it.HealthCheck.HealthCheckConfig.[Port, ResourcePath, SearchString, FailureThreshold, Inverted, Disabled, length(Regions)]:
        [8080, /health, fine, 5, true, true, 3]
  - set: {type: HTTPS_STR_MATCH, ip_address: "2600:1f18:0:0:0:0:0:1", request_interval: 10, measure_latency: true}
    replace: true
    see: {"it.HealthCheck.HealthCheckConfig.[IPAddress, RequestInterval, MeasureLatency]": ["2600:1f18::1", 10, true]}
  - set: {enable_sni: false}
    see: {it.HealthCheck.HealthCheckConfig.EnableSNI: false}
keep: [fqdn, search_string, ip_address, request_interval, measure_latency]
dropped:
  it.HealthCheck.HealthCheckConfig.[Port, ResourcePath, FailureThreshold, Inverted, Disabled, EnableSNI, Regions]:
    [443, null, 3, false, false, true, null]
exclusive: [child_healthchecks, child_health_threshold, cloudwatch_alarm_name, cloudwatch_alarm_region, insufficient_data_health_status]
variants:
  - key: {tags: {Name: sum}}
    properties: {type: CALCULATED, child_healthchecks: ["${{ resources.child.id }}"], child_health_threshold: 1, reference_name: sum}
    see: {"all.HealthChecks[?starts_with(CallerReference, 'sum-')].HealthCheckConfig.HealthThreshold": [1]}
  - key: {tags: {Name: alarm}}
    properties:
      type: CLOUDWATCH_METRIC
      cloudwatch_alarm_name: errors
      cloudwatch_alarm_region: eu-west-1
      insufficient_data_health_status: Unhealthy
    see: {"all.HealthChecks[].HealthCheckConfig.AlarmIdentifier": [{Name: errors, Region: eu-west-1}]}
  - key: {tags: {Name: switch}}
    properties:
      type: RECOVERY_CONTROL
      routing_control_arn: arn:aws:route53-recovery-control::123456789012:controlpanel/0123/routingcontrol/4567
    see: {"length(all.HealthChecks[].HealthCheckConfig.RoutingControlArn)": 1}
costs: a monthly charge
