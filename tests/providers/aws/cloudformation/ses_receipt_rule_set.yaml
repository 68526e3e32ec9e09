type: AWS::SES::ReceiptRuleSet
