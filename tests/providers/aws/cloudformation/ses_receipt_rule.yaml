type: AWS::SES::ReceiptRule
accepted:
  reads after: DescribeReceiptRuleSet gives the rules in order.
