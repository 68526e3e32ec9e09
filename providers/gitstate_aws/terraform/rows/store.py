"""The Terraform types for storage that have no type of their own here."""

PROPERTIES = {
    "aws_s3_bucket_acl": ("aws.s3_bucket", "acl"),
    "aws_backup_vault_policy": ("aws.backup_vault", "policy"),
    "aws_backup_vault_notifications": ("aws.backup_vault", "notifications"),
    "aws_backup_vault_lock_configuration": ("aws.backup_vault", "lock_configuration"),
}

LEFT_OUT: dict[str, str] = {}
