resource "aws_ses_domain_identity" "it" {
  domain = "shop.example"
}

resource "aws_ses_receipt_rule_set" "it" {
  rule_set_name = "inbox"
}

resource "aws_ses_active_receipt_rule_set" "it" {
  rule_set_name = aws_ses_receipt_rule.it.rule_set_name
}

resource "aws_ses_receipt_rule" "it" {
  name          = "all"
  rule_set_name = aws_ses_receipt_rule_set.it.rule_set_name
  enabled       = true
}
