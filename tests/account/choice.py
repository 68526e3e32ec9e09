"""Which cases may run on an account, and how they are spelled there."""

import re
from dataclasses import asdict

from tests.support.aws.cases import AwsCase, case_of, file_of

PROJECT = "gitstate-sweep"  # always the same, so that a secret that awaits deletion is ours to restore
CASES_ACCOUNT = "123456789012"
_OTHER_ACCOUNT = re.compile(r"(?<![\w-])\d{12}(?![\w-])")


def reasons(type_name, key):
    """The case's `costs` or `account_wide`, and those of the types that it is given."""
    given = [resource["type"] for resource in case_of(type_name).common.get("given", {}).values()]
    found = {name: getattr(case_of(name), key) for name in [type_name, *given] if file_of(name).exists()}
    return "; ".join(text if name == type_name else f"{text}, for {name}" for name, text in found.items() if text)


def why_left_out(type_name, costly, account_wide):
    if case_of(type_name).setup:
        return "its case makes objects outside gitstate, which the sweep could not remove"
    if not account_wide and (setting := reasons(type_name, "account_wide")):
        return f"it changes {setting} (--account-wide)"
    if not costly and (charge := reasons(type_name, "costs")):
        return f"it costs money: {charge} (--costly)"
    return None


def for_account(case, account):
    """Every account's id becomes this one, so that no stranger is trusted, and each `unique` name ends with it."""

    def respelled(value):
        if isinstance(value, dict):
            return {respelled(name): respelled(item) for name, item in value.items()}
        if isinstance(value, list):
            return [respelled(item) for item in value]
        if value in (int(CASES_ACCOUNT), 210987654321):  # not every such number: 100 GiB has 12 digits too
            return account
        if not isinstance(value, str):
            return value
        value = _OTHER_ACCOUNT.sub(account, value).replace(CASES_ACCOUNT, account)
        value = value.replace("shop/default", f"{PROJECT}/default")
        for name in case.unique:
            value = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", f"{name}-{account}", value)
        return value

    return AwsCase(**respelled(asdict(case)))
