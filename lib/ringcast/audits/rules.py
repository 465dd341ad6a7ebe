"""What a paper says of a value, and what must be true of ours for that to hold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rule:
    """The `published` value, and the test of ours, in words and as a function.

    The function gives None where it cannot decide.
    """

    published: Any
    text: str
    holds: Callable[[Any], Any]


def near(value: float, tolerance: float, said: Any = None) -> Rule:
    """Ours must lie within `tolerance` of `value`. `said` is the paper's wording, if it differs.

    >>> near(0.71, 0.1).holds(0.65), near(0.71, 0.1).holds(0.6)
    (True, False)
    """
    text = f"within {tolerance:.2g} of {value:g}"
    return Rule(value if said is None else said, text, lambda ours: abs(ours - value) <= tolerance)


def within_factor(value: float, factor: float) -> Rule:
    """Ours must lie between `value` divided and multiplied by `factor`."""
    text = f"within a factor of {factor:g} of {value:g}"
    return Rule(value, text, lambda ours: value / factor <= ours <= value * factor)


def above(bound: float, said: Any = None) -> Rule:
    """Ours must be at least `bound`."""
    return Rule(bound if said is None else said, f"at least {bound:g}", lambda ours: ours >= bound)


def below(bound: float, said: Any = None) -> Rule:
    """Ours must be at most `bound`."""
    return Rule(bound if said is None else said, f"at most {bound:g}", lambda ours: ours <= bound)


def equal(value: Any) -> Rule:
    """Ours must equal `value`."""
    return Rule(value, f"equal to {as_text(value)}", lambda ours: ours == value)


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


def as_text(value: Any) -> str:
    """A value as the ledger shows it. A list holds the numbers of paper B's inputs."""
    if isinstance(value, list):
        return ", ".join(f"x{number}" for number in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
