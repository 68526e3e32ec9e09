"""What Terraform, Jinja2 and Ansible call our filters. These names are never accepted, only answered."""

_NAMES = {
    "base64": "b64encode base64encode",
    "default": "coalesce lookup try",
    "difference": "setsubtract",
    "ends_with": "endswith",
    "entries": "dict2items dictsort items",
    "from_base64": "b64decode base64decode",
    "from_json": "fromjson jsondecode",
    "length": "count len",
    "matches": "match regex regex_search",
    "merge": "combine",
    "number": "float int tonumber",
    "select": "filter selectattr",
    "slice": "substr",
    "starts_with": "startswith",
    "string": "str tostring",
    "template": "templatefile",
    "to_json": "jsonencode tojson",
    "to_mapping": "dict items2dict zipmap",
    "trim": "strip trimspace",
    "unique": "distinct toset",
}

ELSEWHERE_CALLED = {theirs: ours for ours, names in _NAMES.items() for theirs in names.split()}
