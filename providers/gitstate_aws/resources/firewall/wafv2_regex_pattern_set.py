from __future__ import annotations

from gitstate.sdk import Live
from gitstate_aws.declared import Call, Create, Data, Nested, Put, Read, member
from gitstate_aws.resources.firewall.waf import DESCRIPTION, WafType, member_of, undeclared


class RegexPatternSet(WafType):
    name = "aws.wafv2_regex_pattern_set"
    doc = "Regular expressions that WAF rules can match. Its `arn` goes in a `regex_pattern_set_reference_statement`."
    example = """\
logins:
  type: aws.wafv2_regex_pattern_set
  key: {name: logins, scope: REGIONAL}
  properties:
    regular_expression: [{regex_string: ^/sign-in}, {regex_string: ^/register}]
"""
    properties = {
        "regular_expression": member("RegularExpressionList", "The patterns, of which any may match.", default=[]),
        "description": DESCRIPTION,
    }
    nested = {"RegexString": Nested(required=True)}
    plain = "regular_expression"

    noun = "RegexPatternSet"
    finds = Read("ListRegexPatternSets", "RegexPatternSets")
    details = [Read("GetRegexPatternSet")]
    creates = Create("CreateRegexPatternSet", "Summary", taken="WAFDuplicateItemException")
    updates = [Put("UpdateRegexPatternSet")]
    deletes = Call("DeleteRegexPatternSet")
    data = [Data("patterns that no commit declared")]

    def contents(self, live: Live) -> str | None:
        count = len(undeclared(live, "regular_expression", member_of("regex_string")))
        return f"{count} pattern{'s' * (count > 1)} that no commit declared" if count else None
