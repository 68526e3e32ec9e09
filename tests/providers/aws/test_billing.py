"""What the sweep can't show of budgets."""

import pytest

from tests.providers.aws.scenario import named
from tests.providers.aws.test_sign_in import refusals

pytestmark = pytest.mark.slow


def test_a_subscriber_that_no_commit_declared_is_data(ministack, project):
    told = {"notification_type": "ACTUAL", "comparison_operator": "GREATER_THAN", "threshold": 80}
    limit = {"budget_type": "COST", "time_unit": "MONTHLY", "limit_amount": "100.0", "limit_unit": "USD"}
    notification = [told | {"subscriber_email_addresses": ["ours@shop.example"]}]
    project.apply({"it": named("budgets_budget", "shop", notification=notification, **limit)})
    budgets, it = ministack.client("budgets"), {"AccountId": "123456789012", "BudgetName": "shop"}
    (found,) = budgets.describe_notifications_for_budget(**it)["Notifications"]
    theirs = {"SubscriptionType": "EMAIL", "Address": "theirs@shop.example"}
    budgets.create_subscriber(Notification=found, Subscriber=theirs, **it)
    assert refusals(project, {}).endswith("holds the subscriber theirs@shop.example.")


def test_planned_limits_and_a_filter_expression_outlast_an_update(ministack, project):
    kept = {
        "PlannedBudgetLimits": {"1893456000": {"Amount": "5", "Unit": "USD"}},
        "FilterExpression": {"Dimensions": {"Key": "REGION", "Values": ["us-east-1"]}},
        "Metrics": ["UnblendedCost"],
    }
    budget = {"BudgetName": "shop", "BudgetType": "COST", "TimeUnit": "MONTHLY", **kept}
    ministack.client("budgets").create_budget(AccountId="123456789012", Budget=budget)

    def declared(**more):
        return {
            "it": named("budgets_budget", "shop", budget_type="COST", time_unit="QUARTERLY", **more) | {"adopt": True}
        }

    project.apply(declared())
    (sent,) = (call.params["NewBudget"] for call in ministack.calls if call.operation == "UpdateBudget")
    assert {name: sent.get(name) for name in [*kept, "BudgetLimit", "CostTypes"]} == kept | {
        "BudgetLimit": None,
        "CostTypes": None,
    }
    assert "has planned limits" in refusals(project, declared(limit_amount=7, limit_unit="USD"))
    assert "has a filter expression" in refusals(project, declared(cost_types={"include_tax": False}))
