resource "aws_backup_vault" "it" {
  name = "it"
}

resource "aws_backup_plan" "it" {
  name = "it"
  rule {
    rule_name         = "daily"
    target_vault_name = aws_backup_vault.it.name
    schedule          = "cron(0 3 * * ? *)"
  }
}

resource "aws_backup_selection" "it" {
  name         = "it"
  plan_id      = aws_backup_plan.it.id
  iam_role_arn = aws_iam_role.it.arn
  resources    = [aws_s3_bucket.it.arn]
}
