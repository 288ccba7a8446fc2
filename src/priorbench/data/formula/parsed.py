"""A formula's response and terms, and the columns that they use."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from formulaic.parser.types import Token

from priorbench.core.errors import InputError, unknown
from priorbench.data.formula.expression import Expression
from priorbench.data.formula.survival import survival_arguments
from priorbench.data.formula.syntax import (
    as_arithmetic,
    backtick_advice,
    leaves,
    number,
    parse_sides,
    plain_errors,
    split_outside_brackets,
    symbol,
)
from priorbench.data.formula.terms import Expansion, Product, spelling


class ParsedFormula:
    """`columns` are those on offer; the rest of the `table`'s may only be subtracted. A dot
    leaves out the `groups`, which have random intercepts.

    A formula that is `accepted` has been fitted already. It is not doubted again, and `columns`
    need hold only those that it uses.
    """

    def __init__(
        self,
        text: str,
        columns: Sequence[str],
        table: Collection[str] = (),
        accepted: bool = False,
        groups: Collection[str] = (),
    ) -> None:
        self.text, self._accepted, self._groups = text, accepted, groups
        self._known = dict.fromkeys([*columns, *table])
        self._expressions: dict[Expression, Expression] = {}
        try:
            self._parse(columns)
        except InputError as error:
            raise InputError(f"{error}{backtick_advice(text, self._known)}") from error

    def _parse(self, columns: Sequence[str]) -> None:
        text = self.text
        self.time: Product = ()  # of Surv(time, event), whose event is the response
        if arguments := survival_arguments(text):
            time, event = map(self._argument, arguments)
            text, self.time = (
                "".join([event.spelling, *split_outside_brackets(text, "~")[1:]]),
                (time,),
            )
        left, right = parse_sides(text)
        with plain_errors("Cannot use the formula"):
            self._others: list[Expression] = []
            on_left = _columns_in(chain(*map(self._read, leaves(left)), self.time))
            if symbol(left) not in ("", ":"):
                self._misread(
                    "A formula has one response. To compute it from columns, write "
                    f"{as_arithmetic(left)}"
                )
            responses = Expansion(left, self._read, self._misread).terms
            others = (name for name in columns if name not in on_left and name not in self._groups)
            self._others = [*map(Expression.of_column, others)]
            predictors = Expansion(right, self._read, self._misread)
        if len(responses) != 1 or not on_left:
            raise InputError("The formula must have the form 'response ~ predictors'.")
        if not (predictors.has_intercept or self.time):
            self._misread("Every model here has an intercept: remove '- 1' or '+ 0'.")
        self.response, self.terms, self.notes = responses[0], predictors.terms, predictors.notes
        parts = list(dict.fromkeys(chain(*self.terms)))
        self.response_columns = _columns_in([*self.response, *self.time])
        self.predictor_columns = _columns_in(parts)
        uses = {use for part in [*self.response, *self.time, *parts] for use in part.uses()}
        # As in R, C(year) + g:year takes year as a number the second time.
        self.factors = {name for name, _ in uses if (name, False) not in uses}
        if unavailable := {name for name, _ in uses} - {*columns}:
            raise InputError(
                f"The formula uses {min(unavailable)!r}, which is dropped, or is the exposure or "
                "the trials. Take it out of one or the other."
            )

    def _read(self, token: Token) -> list[Expression]:
        text = token.token
        if text == ".":
            return self._others
        if text[0] in "'\"" and token.kind is not Token.Kind.PYTHON:
            raise InputError(f"Quotes make text. For the column, write `{text[1:-1]}`")
        if number(token) and text in self._known and text not in ("0", "1"):
            self._misread(f"{text} is a number. For the column, write `{text}`")
        if token.kind is Token.Kind.PYTHON or number(token):
            expression = Expression.parse(text, self._known)
        else:
            expression = Expression.of_column(text.strip("`"))
        return [self._checked(expression)]

    def _argument(self, text: str) -> Expression:
        """Of Surv(), where arithmetic needs no I()."""
        expression = Expression.parse(text, self._known)
        if expression.learning_calls() or not expression.uses():
            raise InputError(f"Surv() takes columns, or arithmetic on them, and not {text}.")
        column = expression.column
        return self._checked(Expression.of_column(column) if column else expression)

    def _checked(self, expression: Expression) -> Expression:
        for name, _ in expression.uses():
            if name not in self._known and not self._accepted:
                raise unknown("column", name, self._known)
        return self._expressions.setdefault(expression, expression)

    @property
    def left_side(self) -> str:
        if not self.time:
            return spelling(self.response)
        time, event = (
            own.spelling if own.column else own.label for own in self.time + self.response
        )
        return f"Surv({time}, {event})"

    def _misread(self, message: str) -> None:
        if not self._accepted:
            raise InputError(message)

    def without(self, unwanted: Iterable[Product], instead: Iterable[Expression] = ()) -> str:
        """The formula less these terms and those that contain them, with main effects instead."""
        roots = [{*term} for term in unwanted]
        gone = [term for term in self.terms if any(root <= {*term} for root in roots)]
        kept = {*chain(*{*self.terms} - {*gone})}
        added = [f" + {part.spelling}" for part in dict.fromkeys(instead) if part not in kept]
        return "".join([self.text.strip(), *(f" - {spelling(term)}" for term in gone), *added])


def _columns_in(parts: Iterable[Expression]) -> list[str]:
    return list(dict.fromkeys(name for part in parts for name, _ in part.uses()))
