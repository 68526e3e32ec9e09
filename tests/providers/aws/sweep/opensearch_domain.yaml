costs: an hourly charge
key: {name: its}
emulators: [moto, ministack]
deletion: force
base: {cluster_config: {instance_type: t3.small.search}, ebs_options: {ebs_enabled: true, volume_size: 10}, encrypt_at_rest: {enabled: true}}
reads:
  it: [describe_domain, {DomainName: its}]
  old: [describe_domain, {DomainName: old}]
  tuned: [describe_domain, {DomainName: tuned}]
  labels: [list_tags, {ARN: "=it.DomainStatus.ARN"}]
exists: it.DomainStatus
tags: labels.TagList
apart: [vpc_options]
stubbed: [ip_address_type]
exclusive: [engine_version, auto_tune_options]
keep: [master_user_options_wo_version]
steps:
  - set:
      encrypt_at_rest: {enabled: true, kms_key_id: "arn:aws:kms:us-east-1:123456789012:key/search"}
      cluster_config: {instance_type: m5.large.search, instance_count: 2, dedicated_master_enabled: true, dedicated_master_count: 3, dedicated_master_type: m5.large.search}
    replace: true
    see: {"it.DomainStatus.ends_with(EncryptionAtRestOptions.KmsKeyId, 'key/search')": true}
  - set:
      cluster_config: {instance_type: m5.large.elasticsearch, instance_count: 2}
      ebs_options: {ebs_enabled: true, volume_type: gp3, volume_size: 30, iops: 4000}
      access_policies: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {AWS: "arn:aws:iam::123456789012:root"}, Action: "es:*", Resource: "*"}]}
      node_to_node_encryption: {enabled: true}
      domain_endpoint_options: {enforce_https: true, tls_security_policy: Policy-Min-TLS-1-2-PFS-2023-10}
      advanced_security_options: {enabled: true, internal_user_database_enabled: true}
      master_user_options_wo: {master_user_name: admin, master_user_password: First-passw0rd}
      master_user_options_wo_version: 1
      cognito_options: {enabled: true, user_pool_id: us-east-1_pool, identity_pool_id: "us-east-1:0a", role_arn: "arn:aws:iam::123456789012:role/search"}
      advanced_options: {indices.fielddata.cache.size: "40"}
      log_publishing_options: [{log_type: SEARCH_SLOW_LOGS, cloudwatch_log_group_arn: "arn:aws:logs:us-east-1:123456789012:log-group:slow"}]
      snapshot_options: {automated_snapshot_start_hour: 23}
      off_peak_window_options: {enabled: true, off_peak_window: {window_start_time: {hours: 2, minutes: 0}}}
      software_update_options: {auto_software_update_enabled: true}
    see:
      "it.DomainStatus.ClusterConfig.[InstanceType, InstanceCount, DedicatedMasterEnabled]": [m5.large.search, 2, false]
      "it.DomainStatus.[EBSOptions.VolumeSize, AdvancedSecurityOptions.Enabled, CognitoOptions.Enabled]": [30, true, true]
      "it.DomainStatus.LogPublishingOptions.SEARCH_SLOW_LOGS.Enabled": true
dropped:
  it.DomainStatus.CognitoOptions.Enabled: false
  it.DomainStatus.AccessPolicies: ""
  "it.DomainStatus.LogPublishingOptions.SEARCH_SLOW_LOGS.Enabled": false
variants:
  - key: {name: old}
    properties: {engine_version: "7.10"}
    see: {old.DomainStatus.EngineVersion: Elasticsearch_7.10}
  - key: {name: tuned}
    properties: {auto_tune_options: {desired_state: ENABLED}}
    see: {tuned.DomainStatus.AutoTuneOptions.State: ENABLED}
lacks:
  moto: [access_policies, AccessPolicies]
  ministack: [auto_tune_options, log_publishing_options, LogPublishingOptions]
