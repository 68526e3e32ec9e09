"""Cognito, SES's receipt rules, Resolver's query logs and budgets."""

from tests.support.aws.conduct import ACTIONS, Refused, edit, rule, stand_in

ACTIONS |= {
    f"budgets:{call}": "budgets:ViewBudget"
    for call in (
        "DescribeBudget",
        "DescribeBudgets",
        "DescribeNotificationsForBudget",
        "DescribeSubscribersForNotification",
    )
}
ACTIONS |= {
    f"budgets:{verb}{noun}": "budgets:ModifyBudget"
    for verb in ("Create", "Update", "Delete")
    for noun in ("Budget", "Notification", "Subscriber")
}


@rule("cognito-idp:UpdateUserPool")
def a_password_has_one_validity(params, view):
    if "UnusedAccountValidityDays" in params.get("AdminCreateUserConfig", ()):
        raise Refused("InvalidParameterException", "Use TemporaryPasswordValidityDays in PasswordPolicy.")


@rule("cognito-idp:SetUserPoolMfaConfig")
def no_factor_goes_with_off(params, view):
    if params["MfaConfiguration"] == "OFF" and params.keys() & {"SmsMfaConfiguration", "SoftwareTokenMfaConfiguration"}:
        raise Refused("InvalidParameterException", "MFA can't be turned off and configured together.")


@edit("cognito-idp:CreateUserPool", "cognito-idp:DescribeUserPool")
def an_update_leaves_what_it_cannot_set(params, reply, view):
    pool, fixed = reply["UserPool"], ("AliasAttributes", "UsernameAttributes", "UsernameConfiguration")
    pool |= view.memory.setdefault(pool["Id"], {name: pool[name] for name in fixed if name in pool})


@stand_in("cognito-idp:TagResource", "cognito-idp:UntagResource")
def tags_go_with_an_update(params, view):
    cognito, it = view.client("cognito-idp"), {"UserPoolId": params["ResourceArn"].rpartition("/")[2]}
    pool = cognito.describe_user_pool(**it)["UserPool"]
    taken = cognito.meta.service_model.operation_model("UpdateUserPool").input_shape.members
    tags = {
        name: value for name, value in pool.get("UserPoolTags", {}).items() if name not in params.get("TagKeys", ())
    }
    kept = {name: value for name, value in pool.items() if name in taken and value != ""}
    cognito.update_user_pool(**kept | it | {"UserPoolTags": tags | params.get("Tags", {})})
    return {}


@stand_in("cognito-idp:ListUserPoolClientSecrets")
def secrets_that_a_test_added(params, view):
    return {"ClientSecrets": view.memory.get("client secrets", [])}


@stand_in("ses:DeleteReceiptRule")
def a_set_is_made_anew_without_the_rule(params, view):
    _arrange(view, params, lambda rules, it: rules)
    return {}


@stand_in("ses:SetReceiptRulePosition")
def a_set_is_made_anew_in_the_new_order(params, view):
    def moved(rules, it):
        place = [None, *(each["Name"] for each in rules)].index(params.get("After"))
        return [*rules[:place], *it, *rules[place:]]

    _arrange(view, params, moved)
    return {}


def _arrange(view, params, arranged):
    ses, named = view.client("ses"), {"RuleSetName": params["RuleSetName"]}
    rules = ses.describe_receipt_rule_set(**named)["Rules"]
    it = [each for each in rules if each["Name"] == params["RuleName"]]
    ses.delete_receipt_rule_set(**named)
    ses.create_receipt_rule_set(**named)
    for each in reversed(arranged([each for each in rules if each not in it], it)):
        ses.create_receipt_rule(Rule=each, **named)


# moto can't delete a query log's config or association, or tag a config.


@edit("route53resolver:CreateResolverQueryLogConfig")
def tags_are_kept(params, reply, view):
    view.memory[reply["ResolverQueryLogConfig"]["Arn"]] = {tag["Key"]: tag for tag in params.get("Tags", ())}


@stand_in("route53resolver:ListTagsForResource", "route53resolver:TagResource", "route53resolver:UntagResource")
def tags_of_a_config(params, view):
    if (tags := view.memory.get(params["ResourceArn"])) is None:
        return None
    tags |= {tag["Key"]: tag for tag in params.get("Tags", ())}
    for name in params.get("TagKeys", ()):
        tags.pop(name, None)
    return {} if params.keys() & {"Tags", "TagKeys"} else {"Tags": list(tags.values())}


@stand_in("route53resolver:DeleteResolverQueryLogConfig", "route53resolver:DisassociateResolverQueryLogConfig")
def query_logs_are_noted_as_gone(params, view):
    view.memory.setdefault("query logs gone", []).append((params["ResolverQueryLogConfigId"], params.get("ResourceId")))
    return {}


@edit("route53resolver:ListResolverQueryLogConfigs", "route53resolver:ListResolverQueryLogConfigAssociations")
def query_logs_that_are_gone_are_not_listed(params, reply, view):
    gone = view.memory.get("query logs gone", [])
    for name in reply.keys() & {"ResolverQueryLogConfigs", "ResolverQueryLogConfigAssociations"}:
        reply[name] = [
            each
            for each in reply[name]
            if (each.get("ResolverQueryLogConfigId", each["Id"]), each.get("ResourceId")) not in gone
        ]
