"""NeatMem's filter language, compiled to SQL. Keys and values only ever travel as parameters."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from fake_server import clock, limits
from fake_server.errors import BadRequest

_COLUMNS = {
    "id": "id",
    "user_id": "user_id",
    "agent_id": "agent_id",
    "run_id": "run_id",
    "app_id": "NULL",
    "hash": "hash",
    "kind": "kind",
    "speaker": "speaker",
    "outdated_by": "outdated_by",
    "expires_at": "expires",
    "data": "text",
    "memory": "text",
    "created_at": "created",
    "updated_at": "updated",
}
_INSTANTS = {"created_at", "updated_at", "expires_at"}
_ORDERINGS = {"gt": ">", "gte": ">=", "lt": "<", "lte": "<="}
_OPERATORS = ("eq", "ne", *_ORDERINGS, "in", "nin", "contains", "icontains", "startswith")
_SCOPE_FIELDS = frozenset({"user_id", "agent_id"})
_SELECTIVE_FIELDS = frozenset({"id", "outdated_by"})


@dataclass(frozen=True)
class Clause:
    sql: str
    params: tuple[Any, ...] = ()
    fields: frozenset[str] = frozenset()

    def __invert__(self) -> "Clause":
        # A comparison with an absent field is false, so its negation is true.
        return Clause(f"NOT coalesce({self.sql}, 0)", self.params, self.fields)


def _joined(word: str, clauses: Iterable[Clause]) -> Clause:
    clauses = list(clauses)
    if not clauses:
        return Clause("(1)" if word == "AND" else "(0)")
    return Clause(
        "(" + f" {word} ".join(c.sql for c in clauses) + ")",
        tuple(param for c in clauses for param in c.params),
        frozenset().union(*(c.fields for c in clauses)),
    )


@dataclass(frozen=True)
class Filter:
    """A filter in two halves: which scopes it admits, and what else it asks of a memory."""

    scopes: Clause
    rows: Clause
    names_few: bool  # it asks for ids or links, whose index finds them faster than their scope's

    @property
    def scope_query(self) -> str:
        return (
            "SELECT scope FROM (SELECT scope, nullif(user_id, '') AS user_id,"
            f" nullif(agent_id, '') AS agent_id FROM scopes) WHERE {self.scopes.sql}"
        )


def _names_few(clause: Clause) -> bool:
    return bool(clause.fields) and clause.fields <= _SELECTIVE_FIELDS and not clause.sql.startswith("NOT")


def _by_operator(key: str, value: object) -> dict[str, object]:
    """A field's tests. A bare value means `eq`, and a bare list `in`."""
    if isinstance(value, list):
        return {"in": value}
    if not isinstance(value, dict):
        return {"eq": value}
    if not value:
        raise BadRequest(f"the filter on {key} has no operator")
    return value


def parse(filters: dict[str, Any] | None) -> Filter:
    clauses = list(_Compiler().conjuncts(filters or {}, 1))
    if not any(c.fields & {*_SCOPE_FIELDS, "run_id"} for c in clauses):
        raise BadRequest("filters must name a user_id, an agent_id or a run_id")
    return Filter(
        _joined("AND", (c for c in clauses if c.fields <= _SCOPE_FIELDS)),
        _joined("AND", (c for c in clauses if not c.fields <= _SCOPE_FIELDS)),
        any(_names_few(c) for c in clauses),
    )


class _Compiler:
    def __init__(self) -> None:
        self._clauses = 0

    def _count(self) -> None:
        self._clauses += 1
        if self._clauses > limits.FILTER_CLAUSES:
            raise BadRequest(f"filters may have at most {limits.FILTER_CLAUSES} clauses")

    def conjuncts(self, node: object, depth: int) -> Iterator[Clause]:
        if depth > limits.FILTER_DEPTH:
            raise BadRequest(f"filters may be nested at most {limits.FILTER_DEPTH} deep")
        if not isinstance(node, dict):
            raise BadRequest("each entry of AND, OR and NOT must be an object")
        if not node:
            self._count()
        for key, value in node.items():
            if key not in ("AND", "OR", "NOT"):
                for operator, operand in _by_operator(key, value).items():
                    self._count()
                    yield _test(key, operator, operand)
                continue
            if not isinstance(value, list):
                raise BadRequest(f"{key} takes a list of filters")
            self._count()
            branches = [list(self.conjuncts(child, depth + 1)) for child in value]
            if key == "AND":
                yield from (clause for branch in branches for clause in branch)
            elif key == "OR":
                yield _joined("OR", (_joined("AND", branch) for branch in branches))
            else:
                yield from (~_joined("AND", branch) for branch in branches)


def _operand(key: str, value: object) -> object:
    if key in _INSTANTS:
        instant = clock.from_iso(value)
        if instant is None:
            raise BadRequest(f"the filter on {key} takes an ISO 8601 time, not {value!r:.60}")
        return instant
    if not isinstance(value, str | int | float):
        raise BadRequest(f"the filter on {key} takes text, a number or a boolean, not {value!r:.60}")
    if isinstance(value, str):
        return value
    if abs(value) > sys.float_info.max:
        raise BadRequest(f"the number in the filter on {key} is too large")
    if abs(value) >= 2**63:  # SQLite's integers end here.
        return float(value)
    return value


def _test(key: str, operator: str, operand: object) -> Clause:
    if operator not in _OPERATORS:
        raise BadRequest(
            f"unknown filter operator {operator!r:.60} on {key}; use one of {', '.join(_OPERATORS)}"
        )
    if operator in ("ne", "nin"):
        return ~_test(key, "eq" if operator == "ne" else "in", operand)
    template, params = _comparison(key, operator, operand)
    if key in _COLUMNS:
        return Clause(f"({template.format(_COLUMNS[key])})", params, frozenset({key}))
    # A metadata list matches when one of its items does.
    return Clause(
        "EXISTS (SELECT 1 FROM json_each(metadata) AS field,"
        " json_each(iif(field.type = 'array', field.value, json_array(field.value))) AS item"
        f" WHERE field.key = ? AND {template.format('item.value')})",
        (key, *params),
        frozenset({key}),
    )


def _comparison(key: str, operator: str, operand: object) -> tuple[str, tuple[object, ...]]:
    """SQL with {0} for the field, and its parameters."""
    if operator == "in":
        if not isinstance(operand, list):
            raise BadRequest(f"in and nin on {key} take a list")
        return "{0} IN (SELECT value FROM json_each(?))", (json.dumps([_operand(key, v) for v in operand]),)
    value = _operand(key, operand)
    if operator == "eq":
        return "{0} = ?", (value,)
    if operator in _ORDERINGS:
        sign = _ORDERINGS[operator]
        if key in _INSTANTS:
            return f"{{0}} {sign} ?", (value,)
        instant = clock.from_iso(value)
        if instant is not None and key not in _COLUMNS:
            return f"julianday({{0}}) {sign} julianday(? / 1e6, 'unixepoch')", (instant,)
        # SQLite would otherwise put every text above every number.
        return f"{{0}} {sign} ? AND (typeof({{0}}) = 'text') = ?", (value, isinstance(value, str))
    if not isinstance(value, str):
        raise BadRequest(f"{operator} on {key} takes text")
    if operator == "startswith":
        return "{0} >= ? AND {0} < ?", (value, value + "\U0010ffff")
    if operator == "contains":
        return "instr({0}, ?) > 0", (value,)
    return "instr(lower({0}), lower(?)) > 0", (value,)
