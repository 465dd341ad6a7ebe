"""What a paper says of a value, and what must be true of ours for that to hold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rule:
    """A published value, and the test of ours.

    Attributes:
        published: What the paper says.
        text: The test, in words.
        holds: The test, which gives None where it cannot decide.
        value: The published number, on the scale of ours, if there is one.
        estimate: Whether that number is a result in itself, and not a bound that a result meets.
    """

    published: Any
    text: str
    holds: Callable[[Any], Any]
    value: float | None = None
    estimate: bool = False


def near(value: float, tolerance: float, said: Any = None) -> Rule:
    """Ours must lie within `tolerance` of `value`. `said` is the paper's wording, if it differs.

    >>> near(0.71, 0.1).holds(0.65), near(0.71, 0.1).holds(0.6)
    (True, False)
    """
    text = f"within {tolerance:.2g} of {value:.4g}"
    return Rule(said or value, text, lambda ours: abs(ours - value) <= tolerance, value, True)


def within_factor(value: float, factor: float, said: Any = None) -> Rule:
    """Ours must lie between `value` divided and multiplied by `factor`."""
    text, low, high = f"within a factor of {factor:g} of {value:g}", value / factor, value * factor
    return Rule(said or value, text, lambda ours: low <= ours <= high, value, True)


def above(bound: float, said: Any = None) -> Rule:
    """Ours must be at least `bound`."""
    return Rule(said or bound, f"at least {bound:.4g}", lambda ours: ours >= bound, bound)


def below(bound: float, said: Any = None) -> Rule:
    """Ours must be at most `bound`."""
    return Rule(said or bound, f"at most {bound:.4g}", lambda ours: ours <= bound, bound)


def equal(value: Any) -> Rule:
    """Ours must equal `value`."""
    number = None if isinstance(value, str | bool) else float(value)
    return Rule(value, f"equal to {as_text(value)}", lambda ours: ours == value, number)


def unsettled(said: Any, why: str) -> Rule:
    """No value of ours can be set against the paper's."""
    return Rule(said, f"none: {why}", lambda _: None)


def gain(low: float, high: float) -> Rule:
    """Our 95% interval must lie above zero. One that spans zero settles nothing.

    >>> [gain(*interval).holds(0) for interval in ((1, 2), (-1, 2), (-2, -1))]
    [True, None, False]
    """
    text, spans = f"95% interval above 0; it is {low:.2f} to {high:.2f}", low <= 0 <= high
    return Rule("gains", text, lambda _: None if spans else low > 0)


def mostly(low: float, high: float, said: str) -> Rule:
    """Our 95% interval for a share of drives must lie above a half. One that spans it is open.

    >>> [mostly(*interval, "finds").holds(0) for interval in ((0.6, 0.8), (0.4, 0.6), (0, 0.4))]
    [True, None, False]
    """
    text, spans = f"95% interval above 0.5; it is {low:.2f} to {high:.2f}", low <= 0.5 <= high
    return Rule(said, text, lambda _: None if spans else low > 0.5)


def as_text(value: Any) -> str:
    """A value as the ledger shows it."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
