resource "aws_sesv2_email_identity" "it" {
  email_identity = "new.shop.example"
}

resource "aws_budgets_budget" "it" {
  name         = "monthly"
  budget_type  = "COST"
  time_unit    = "MONTHLY"
  limit_amount = "100.0"
  limit_unit   = "USD"
}
