"""Finds the `${{ }}` expressions in text, and has Jinja2's parser read them into a small tree of our own."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from gitstate.config import limits
from gitstate.config.expressions.foreign_filters import ELSEWHERE_CALLED
from gitstate.config.expressions.operations import FILTERS
from gitstate.config.problems import Problem, unknown

if TYPE_CHECKING:
    import jinja2

NAMES = frozenset(
    {"vars", "resources", "modules", "inputs", "each", "project", "environment", "providers", "parameters", "secrets"}
    | {"projects", "item", "args"}
)
# The fewest and the most arguments.
FUNCTIONS = {"file": (1, 1), "file_base64": (1, 1), "template": (1, 2), "archive": (1, 1), "range": (1, 2)}
_FORMS = {"map": (2, 2), "select": (2, 2), "default": (2, 2)}  # filters that decide when to work out an argument

_OPENING = re.compile(r"\$?\$\{\{")
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\.[A-Za-z_]\w*+-\w[\w-]*|[\[\](){}'"]""", re.DOTALL)
_ESCAPES = re.compile(r"""(?:[^\\]|\\[\\'"nrt]|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4})*+""")
_PATH = re.compile(r"[a-z]+(?:\.[A-Za-z_][A-Za-z0-9_]*){0,8}")
_OPERATORS = {"Add": "+", "Sub": "-", "Mul": "*", "FloorDiv": "//", "Mod": "%", "And": "and", "Or": "or"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "lteq": "<=", "gt": ">", "gteq": ">=", "in": "in", "notin": "not in"}
_UNSUPPORTED = {
    "Div": ("`/`", "Use `//`, which gives a whole number."),
    "Pow": ("`**`", "Multiply instead."),
    "Test": ("`is`", "Compare with `== null`, or use `in` or `default`."),
    "Tuple": ("A tuple", "Write a list: `[a, b]`."),
    "Slice": ("A slice", "Use the `slice` filter."),
    "Call": ("Calling a method", "Use a filter, as in `name | upper`."),
    "CondExpr": ("`if` without `else`", "Add `else null`."),
    "Compare": ("A chain of comparisons", "Join two comparisons with `and`."),
    "Pos": ("A leading `+`", "Remove it."),
}


@dataclass(frozen=True, slots=True)
class Expression:
    form: str  # "constant", "name", or the operator, filter or function that takes the operands
    operands: tuple[Expression, ...] = ()
    value: Any = None
    depth: int = 1


@lru_cache(maxsize=50_000)
def split(text: str) -> tuple[str, ...]:
    """Literal text and the source of expressions by turns, starting and ending with literal text."""
    parts, literal, position = [], [], 0
    while opening := _OPENING.search(text, position):
        literal.append(text[position : opening.start()])
        position = opening.end()
        if opening[0] == "$${{":
            literal.append("${{")
            continue
        end = _closing(text, position)
        parts += ["".join(literal), text[position:end].strip()]
        limits.check_result(len(parts))
        literal, position = [], end + 2
    return (*parts, "".join([*literal, text[position:]]))


def _closing(text: str, start: int) -> int:
    depth, stop = 0, start + limits.EXPRESSION_LENGTH + 2
    for match in _TOKEN.finditer(text, start, stop):
        token = match[0]
        if token == "}" and depth <= 0 and text.startswith("}}", match.start()):
            return match.start()
        if token in ("'", '"'):
            break
        if token[0] == ".":
            remedy = f"For a key in data, write `['{token[1:]}']`. To subtract, put spaces around the `-`."
            message = f"`{token[1:]}` has a hyphen, but addresses and other names take underscores."
            raise Problem("expression_syntax", message, remedy)
        if token[0] in "'\"":
            if not _ESCAPES.fullmatch(token):
                remedy = r"Write `\\` for a backslash. The others are \n, \r, \t, \', \" and \uXXXX."
                raise Problem("expression_syntax", "A string in this expression has an unknown escape.", remedy)
        elif (depth := depth + (1 if token in "[({" else -1)) > limits.EXPRESSION_BRACKETS:
            raise limits.exceeded("The nesting of brackets in this expression", limits.EXPRESSION_BRACKETS)
    if text.find("}}", stop - 1) >= 0:
        raise limits.exceeded("The length of this expression", limits.EXPRESSION_LENGTH, "Check that `}}` ends it.")
    remedy = "Check its quotes and brackets. Quote the whole value if it has ` #`. Write `$${{` for the text `${{`."
    raise Problem("expression_syntax", "An expression starts with `${{` but has no closing `}}`.", remedy)


def is_path(source: str) -> bool:
    """Whether an expression is only names and dots. Most are, and they are read without loading Jinja2."""
    return bool(_PATH.fullmatch(source)) and source.partition(".")[0] in NAMES


@lru_cache(maxsize=50_000)
def parse(source: str) -> Expression:
    if is_path(source):
        first, *rest = source.split(".")
        expression = Expression("name", value=first)
        for name in rest:
            expression = _node("index", expression, Expression("constant", value=name))
        return expression

    from jinja2 import TemplateSyntaxError
    from jinja2.parser import Parser

    try:
        parser = Parser(_jinja(), source, state="variable")
        tree = parser.parse_expression()
        if not parser.stream.eos:
            parser.fail(f"unexpected {str(parser.stream.current)!r}")
        return _convert(tree)
    except (TemplateSyntaxError, SyntaxError, ValueError) as cause:
        detail = str(getattr(cause, "message", "a number is malformed")).replace("of template", "of the expression")
        message = f"`{_shortened(source)}` is not a valid expression: {detail.rstrip('.')}."
        raise Problem("expression_syntax", message, "See docs/expressions.md for the syntax.") from None
    except RecursionError:
        raise limits.exceeded("The nesting of this expression", limits.EXPRESSION_NESTING) from None


def _shortened(source: str) -> str:
    return " ".join(source.split()) if len(source) <= 80 else " ".join(source[:77].split()) + "..."


@cache
def _jinja() -> jinja2.Environment:
    import jinja2

    # Its own end mark never appears, so the lexer reads the whole source as one expression.
    return jinja2.Environment(variable_end_string="\0")


def _node(form: str, *operands: Expression) -> Expression:
    depth = 1 + max((operand.depth for operand in operands), default=0)
    if depth > limits.EXPRESSION_NESTING:
        raise limits.exceeded("The nesting of this expression", limits.EXPRESSION_NESTING)
    return Expression(form, operands, depth=depth)


def _over(form: str, *trees: Any) -> Expression:
    return _node(form, *[_convert(tree) for tree in trees])


def _convert(tree: Any) -> Expression:
    match kind := type(tree).__name__:
        case "Const":
            if isinstance(tree.value, int | float) and tree.value >= 1e100:
                raise ValueError
            return Expression("constant", value=tree.value)
        case "Name" if tree.name == "null":
            return Expression("constant")
        case "Name" if tree.name in NAMES:
            return Expression("name", value=tree.name)
        case "Name":
            raise unknown("unknown_name", f"Expressions have no name `{tree.name}`.", tree.name, NAMES)
        case "Getattr":
            return _node("index", _convert(tree.node), Expression("constant", value=tree.attr))
        case "Getitem":
            return _over("index", tree.node, tree.arg)
        case "List":
            return _over("list", *tree.items)
        case "Dict":
            return _over("mapping", *[side for pair in tree.items for side in (pair.key, pair.value)])
        case "Concat":
            return _over("~", *tree.nodes)
        case "Not":
            return _over("not", tree.node)
        case "Neg":
            return _node("-", Expression("constant", value=0), _convert(tree.node))
        case "CondExpr" if tree.expr2 is not None:
            return _over("if", tree.test, tree.expr1, tree.expr2)
        case "Compare" if len(tree.ops) == 1:
            return _over(_COMPARISONS[tree.ops[0].op], tree.expr, tree.ops[0].expr)
        case "Filter":
            arities = {name: operation.arity for name, operation in FILTERS.items()} | _FORMS
            return _call("filter", tree.name, tree, [tree.node], arities)
        case "Call" if type(tree.node).__name__ == "Name":
            return _call("function", tree.node.name, tree, [], FUNCTIONS)
        case _ if kind in _OPERATORS:
            return _over(_OPERATORS[kind], tree.left, tree.right)
    what, remedy = _UNSUPPORTED.get(kind, (kind, ""))
    raise Problem("expression_syntax", f"{what} is not supported in expressions.", remedy)


def _no_such(noun: str, name: str, known: Collection[str]) -> Problem:
    code, message, meant = f"unknown_{noun}", f"There is no {noun} `{name}`.", ELSEWHERE_CALLED.get(name, name)
    if meant in FUNCTIONS:
        return Problem(code, message, f"Use the function: `{meant}(...)`.")
    if meant in FILTERS or meant in _FORMS:
        return Problem(code, message, f"Use the filter: `VALUE | {meant}`, with any other arguments in brackets.")
    return unknown(code, message, name, known)


def _call(noun: str, name: str, tree: Any, subject: list[Any], arities: dict[str, tuple[int, int]]) -> Expression:
    if name not in arities:
        raise _no_such(noun, name, arities)
    if name == "map" and tree.args and type(tree.args[0]).__name__ == "Const":
        message = "`map` takes an expression of `item`, and this one would give the same value for every item."
        raise Problem("expression_syntax", message, "Write it like `map(item | upper)` or `map(item.arn)`.")
    if tree.kwargs or tree.dyn_args or tree.dyn_kwargs:
        raise Problem("expression_syntax", f"`{name}` takes its arguments by position.", "Remove the names and stars.")
    fewest, most = (count - len(subject) for count in arities[name])
    if not fewest <= len(tree.args) <= most:
        wanted = f"{fewest}" if fewest == most else f"{fewest} or {most if most == fewest + 1 else 'more'}"
        message = f"`{name}` takes {wanted} argument{'' if wanted == '1' else 's'}, not {len(tree.args)}."
        raise Problem("expression_syntax", message, "See docs/expressions.md for its arguments.")
    return _over(name, *subject, *tree.args)
