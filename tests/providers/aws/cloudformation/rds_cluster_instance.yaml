type: AWS::RDS::DBInstance
names:
  instance_class: DBInstanceClass
  ca_cert_identifier: CACertificateIdentifier
  performance_insights_enabled: EnablePerformanceInsights
accepted:
  ? updates db_parameter_group_name, updates auto_minor_version_upgrade, updates preferred_maintenance_window
  : ModifyDBInstance takes it. It may interrupt the database.
  updates performance_insights_kms_key_id: ModifyDBInstance sets the first key, and refuses another, which loses nothing.
  reads apply_immediately: We keep it in a tag.
