"""Multiplying and dividing quantities. The native class calls these."""

from __future__ import annotations

from decimal import MAX_EMAX, MIN_EMIN, ROUND_UP, Context, Decimal
from typing import Any

from kubelith._native import Quantity

_DIGITS = 200
_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_EXPONENTS = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}


def _context() -> Context:
    return Context(prec=_DIGITS, rounding=ROUND_UP, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _amount(quantity: Quantity) -> Decimal:
    text = str(quantity)
    if text[-2:] in _BINARY:
        return _context().multiply(Decimal(text[:-2]), _BINARY[text[-2:]])
    return Decimal(f"{text[:-1]}e{_EXPONENTS[text[-1]]}" if text[-1] in _EXPONENTS else text)


def _factor(number: object) -> Decimal | None:
    if isinstance(number, bool) or not isinstance(number, int | float | Decimal):
        return None
    factor = Decimal(str(number))  # 0.1 is a tenth
    if not factor.is_finite():
        raise ValueError(f"a quantity cannot be scaled by {number}")
    return factor


def _in_format_of(model: Quantity, amount: Decimal) -> Quantity:
    """Rounded away from zero to 1n, as the server does. A sum has the format of its left side."""
    return model + (Quantity(str(amount)) - model)


def multiply(quantity: Quantity, other: object) -> Any:
    factor = _factor(other)
    return NotImplemented if factor is None else _in_format_of(quantity, _context().multiply(_amount(quantity), factor))


def divide(quantity: Quantity, other: object) -> Any:
    if isinstance(other, Quantity | str):
        return float(_context().divide(_amount(quantity), _divisor(_amount(Quantity(other)))))
    factor = _factor(other)
    if factor is None:
        return NotImplemented
    return _in_format_of(quantity, _context().divide(_amount(quantity), _divisor(factor)))


def count_in(quantity: Quantity, other: object) -> Any:
    if not isinstance(other, Quantity | str):
        return NotImplemented
    whole, rest = _context().divmod(_amount(quantity), _divisor(divisor := _amount(Quantity(other))))
    return int(whole) - (rest != 0 and (rest < 0) != (divisor < 0))


def _divisor(amount: Decimal) -> Decimal:
    if not amount:
        raise ZeroDivisionError("a quantity cannot be divided by zero")
    return amount
