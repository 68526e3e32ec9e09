type: AWS::WAFv2::RegexPatternSet
names: {regular_expression: RegularExpressionList}
