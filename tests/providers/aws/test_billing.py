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
