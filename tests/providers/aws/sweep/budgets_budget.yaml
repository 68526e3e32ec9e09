key: {name: it}
emulators: [ministack]
base: {budget_type: COST, time_unit: MONTHLY, limit_amount: 100, limit_unit: USD}
reads:
  it: [describe_budget, {AccountId: "123456789012", BudgetName: it}]
  told: [describe_notifications_for_budget, {AccountId: "123456789012", BudgetName: it}]
  whom: [describe_subscribers_for_notification, {AccountId: "123456789012", BudgetName: it, Notification: "=told.Notifications[0]"}]
  labels: [list_tags_for_resource, {ResourceARN: "arn:aws:budgets::123456789012:budget/it"}]
exists: it.Budget
tags: labels.ResourceTags
steps:
  - set:
      time_unit: QUARTERLY
      limit_amount: "250.50"
      time_period_start: 2030-01-01_00:00
      time_period_end: 2031-01-01_00:00
      cost_filter: [{name: Region, values: [us-west-2, us-east-1]}]
      cost_types: {include_tax: false, use_amortized: true}
      notification:
        - {notification_type: ACTUAL, comparison_operator: GREATER_THAN, threshold: 80, subscriber_email_addresses: [a@shop.example, b@shop.example]}
    see:
      "it.Budget.[BudgetLimit.Amount, length(CostFilters.Region)]": ["250.5", 2]
      it.Budget.CostTypes.IncludeTax: false
      "sort(whom.Subscribers[].Address)": [a@shop.example, b@shop.example]
  - set:
      cost_types: {use_amortized: true}
      notification:
        - {notification_type: ACTUAL, comparison_operator: GREATER_THAN, threshold: 80, subscriber_email_addresses: [c@shop.example]}
    see: {it.Budget.CostTypes.IncludeTax: true, "sort(whom.Subscribers[].Address)": [c@shop.example]}
  - set: {budget_type: USAGE, limit_unit: GB, auto_adjust_data: {auto_adjust_type: FORECAST}, billing_view_arn: "arn:aws:billing::123456789012:billingview/primary"}
    see: {"it.Budget.[BudgetType, AutoAdjustData.AutoAdjustType]": [USAGE, FORECAST]}
dropped: {told.Notifications: [], "it.Budget.CostFilters || `{}`": {}}
