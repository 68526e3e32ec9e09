type: AWS::KMS::Key
names:
  policy: KeyPolicy
  is_enabled: Enabled
  customer_master_key_spec: KeySpec
  deletion_window_in_days: PendingWindowInDays
accepted:
  replaces key_usage, replaces multi_region, replaces customer_master_key_spec:
    CreateKey's documentation says that it can't be changed.
  reads rotation_period_in_days: GetKeyRotationStatus gives it.
  reads deletion_window_in_days: We keep it in a tag.
