"""Takes AWS types through the conformance sweep on a real scratch account, in us-east-1."""

import argparse
import re
import shutil
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

from botocore.exceptions import BotoCoreError, ClientError

from gitstate.sdk.testing.sweep import isolated_git
from gitstate_aws import AwsProvider
from tests.account.choice import for_account, why_left_out
from tests.account.interrupts import Interrupts
from tests.account.trial import AccountTrial, Taken
from tests.account.witness import Account, AccountWitness
from tests.support.aws.cases import CHECKS, case_of


def parse(arguments):
    names = sorted(kind.name for kind in AwsProvider.types if not kind.lookup_only)
    parser = argparse.ArgumentParser("make sweep-account", description=__doc__, allow_abbrev=False)
    parser.add_argument("types", nargs="*", metavar="TYPE", help="such as aws.sqs_queue; by default, all")
    parser.add_argument("--account", default="", metavar="ID", help="the account's 12 digits")
    parser.add_argument("--check", action="append", choices=CHECKS, help="by default, all")
    parser.add_argument("--costly", action="store_true", help="include what costs money")
    parser.add_argument("--account-wide", action="store_true", help="include what changes the account's settings")
    parser.add_argument("--list", action="store_true", help="only say what would run, with no call to AWS")
    options = parser.parse_intermixed_args(arguments)
    if unknown := [name for name in options.types if name not in names]:
        parser.error(f"there is no case for {', '.join(unknown)}")
    if not options.list and not re.fullmatch("[0-9]{12}", options.account):
        parser.error("spell out the scratch account's 12 digits: ACCOUNT=ID")
    options.types = list(dict.fromkeys(options.types)) or names
    return options


def main(arguments):
    options = parse(arguments)
    chosen = []
    for name in options.types:
        if reason := why_left_out(name, options.costly, options.account_wide):
            print(f"left out  {name}: {reason}")
        else:
            chosen.append(name)
    if options.list:
        print(*(f"would run {name}" for name in chosen), sep="\n")
        return 0
    try:
        account = Account()
        actual = account.client("sts").get_caller_identity()["Account"]
    except (BotoCoreError, ClientError) as error:
        sys.exit(f"Can't tell whose credentials these are: {error}")
    if actual != options.account:
        sys.exit(f"The credentials are for account {actual}, not {options.account}. Nothing was changed.")

    outcomes, left = Counter(), []
    with isolated_git(), Interrupts() as interrupts:
        for name in chosen:
            case = for_account(case_of(name), options.account)
            for check in case.checks_on(account.name):
                is_wanted = check in (options.check or CHECKS) and (check != "examples" or case.common.get("variants"))
                if is_wanted and not interrupts.count:
                    witness = AccountWitness(AwsProvider.type_named(name), account, case)
                    witness.settings = {**witness.settings, "account_id": options.account}
                    outcomes[run(witness, check, interrupts, left)] += 1
        was_interrupted = interrupts.count
    counts = [f"{outcomes[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped")]
    print(f"\nChecks: {', '.join(counts)}. Types left out: {len(options.types) - len(chosen)}.")
    if was_interrupted:
        print("The sweep was interrupted.")
    print("\n".join(["Left behind:", *left]) if left else "Nothing was left behind.")
    return int(bool(outcomes["failed"] or left or was_interrupted))


def run(witness, check, interrupts, left):
    title = f"{witness.kind.name} {check}"
    folder = Path(tempfile.mkdtemp(prefix="gitstate-sweep-"))
    print(f"running   {title}, in {folder}", flush=True)
    trial = AccountTrial(witness, folder, interrupts)
    outcome, detail = "passed", ""
    try:
        trial.run(check)
    except Taken as taken:
        outcome, detail = "skipped", f": {taken}"
    except Exception as error:
        outcome, detail = "failed", f", {trial.doing}:\n{textwrap.indent(f'{type(error).__name__}: {error}', '    ')}"
        if interrupts.count:
            outcome, detail = "stopped", ": cleaning up. Interrupt again to leave it all."
    print(f"{outcome:<9} {title}{detail}", flush=True)
    try:
        remains = trial.clean_up()
    except Exception as error:
        remains = [f"unknown, since the cleanup failed: {error}"]
    if remains:
        left += [f"  by {title}. To try again: gitstate destroy -C {folder}"]
        left += [textwrap.indent(line, "    ") for line in remains]
    else:
        shutil.rmtree(folder)
    return outcome


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
