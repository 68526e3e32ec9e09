key: {name: it, scope: REGIONAL}
reads:
  all: [list_regex_pattern_sets, {Scope: REGIONAL}]
  it: [get_regex_pattern_set, {Name: it, Scope: REGIONAL, Id: "=all.RegexPatternSets[?Name == 'it'].Id | [0]"}, wafv2, layer]
  labels: [list_tags_for_resource, {ResourceARN: =it.RegexPatternSet.ARN}]
exists: it.RegexPatternSet
tags: labels.TagInfoForResource.TagList
steps:
  - set: {regular_expression: [{regex_string: ^/b}, {regex_string: '^/a\d{2}'}], description: Some paths}
    see: {"it.RegexPatternSet.[sort(RegularExpressionList[].RegexString), Description]": [['^/a\d{2}', ^/b], Some paths]}
dropped: {it.RegexPatternSet.RegularExpressionList: []}
