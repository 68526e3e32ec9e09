type: AWS::Budgets::Budget
names:
  limit_amount: Budget.BudgetLimit.Amount
  limit_unit: Budget.BudgetLimit.Unit
  time_period_start: Budget.TimePeriod.Start
  time_period_end: Budget.TimePeriod.End
accepted:
  updates notification: CreateNotification, DeleteNotification and the subscribers' calls change them.
