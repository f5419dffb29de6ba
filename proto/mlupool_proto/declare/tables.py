"""A table of checks as one expression, so that a call which passes them all costs a few microseconds."""

import re
from collections.abc import Collection, Iterable

from mlupool_proto.declare.expressions import Expression, Scope
from mlupool_proto.declare.parameters import ParameterList
from mlupool_proto.declare.rules import Rule, Test
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused

_GIVEN = re.compile(
    r"given\('(\w+)'(?:, 0)?\)"
)  # For a name that is always present, the name alone is faster.


class Table:
    """Rules, compiled. Every scope that the table is run on must have the names in `present`."""

    def __init__(
        self, declared: type[ParameterList], rules: Iterable[Rule], present: Collection[str] = ()
    ) -> None:
        self._rows: list[tuple[Rule, Expression, Test]] = []
        for rule in rules:
            for test in rule.tests(declared):
                excuses = [f"not ({rule.when})"] if rule.when else []
                if test.of and test.of not in present:
                    excuses.append(f"given({test.of!r}) is None")
                condition = " or ".join([*excuses, f"({test.condition})"]) if excuses else test.condition
                condition = _GIVEN.sub(lambda call: call[1] if call[1] in present else call[0], condition)
                self._rows.append((rule, Expression(condition), test))
        failures = [
            f"not ({condition}) and {number}" for number, (_, condition, _) in enumerate(self._rows, 1)
        ]
        self._first_failure = compile(
            " or ".join([*failures, "0"]), f"<checks of {declared.__name__}>", "eval"
        )

    def run(self, scope: Scope) -> Rule | None:
        """Gives the rule that ended the call early with success, if one did. Raises Refused."""
        # Both refer to the scope, so they are deleted afterwards, which spares the garbage collector a cycle.
        scope["given"], scope["define"] = scope.get, scope.setdefault
        try:
            if not (number := eval(self._first_failure, scope)):
                return None
        except (ArithmeticError, IndexError, ValueError):
            interrupts.reraise()
            # Evaluated alone, the condition that has no value raises a Refused that names it.
            number = next(number for number, row in enumerate(self._rows, 1) if not row[1](scope))
        finally:
            del scope["given"], scope["define"]
        rule, _, test = self._rows[int(number) - 1]
        if (reason := test.explain(scope)) is None:
            return rule
        raise Refused(reason, rule.status)
