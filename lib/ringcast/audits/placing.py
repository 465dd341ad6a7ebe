"""Where a published result lies among the same method's results on the stand-ins."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import binomtest, percentileofscore

from ringcast.audits.rules import Rule

TYPICAL, RARE, OUT_OF_REACH = "typical", "rare", "out of reach"
TYPICAL_SHARE = 0.1


class Share(NamedTuple):
    """A share of `drives`, with Wilson's 95% interval."""

    share: float
    low: float
    high: float
    drives: int

    def __str__(self) -> str:
        count = f"{round(self.share * self.drives)} of {self.drives} drives"
        percent = f"{self.share:.1%}" if 0 < self.share < 0.01 else f"{self.share:.0%}"
        return f"{count} ({percent}, with a 95% interval of {self.low:.0%} to {self.high:.0%})"


def share_of(hits: ArrayLike) -> Share:
    """The share of drives on which something is true.

    >>> print(share_of([True] * 5 + [False] * 45))
    5 of 50 drives (10%, with a 95% interval of 4% to 21%)
    """
    hits = np.asarray(hits, dtype=bool)
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return Share(float(hits.mean()), float(low), float(high), len(hits))


def matches(values: pd.Series, rule: Rule) -> pd.Series:
    """Which drives match the published result.

    For a number, they are those at it or beyond it, on the side where there are fewer. For a
    bound or a statement, they are those on which it holds.

    >>> from ringcast.audits.rules import below, near
    >>> r2 = pd.Series([-1.0, -0.5, 0.2, 0.8])
    >>> matches(r2, near(0.71, 0.1)).tolist(), matches(r2, below(0)).tolist()
    ([False, False, False, True], [True, True, False, False])
    """
    if rule.estimate:
        return min(values >= rule.value, values <= rule.value, key=np.sum)
    return values.map(rule.holds).astype(bool)


def category(share: float) -> str:
    """`typical` if a tenth of the drives match, `rare` if fewer do, `out of reach` if none does."""
    return TYPICAL if share >= TYPICAL_SHARE else RARE if share > 0 else OUT_OF_REACH


def narrower_simulators(traits: pd.DataFrame) -> dict[str, pd.Index]:
    """The drives in the lowest and the highest third of each trait.

    Each set is a sample from a simulator whose range for that trait is cut down to that third.
    """
    ranks = traits.rank(pct=True)
    return {
        f"{side} {trait.replace('_', ' ')}": traits.index[chosen]
        for trait in traits
        for side, chosen in (("low", ranks[trait] <= 1 / 3), ("high", ranks[trait] > 2 / 3))
    }


def place(values: pd.Series, rule: Rule, simulators: dict[str, pd.Index]) -> dict[str, Any]:
    """The published result's percentile among `values`, and the share of drives that match it.

    `share_least` and `share_most` are the extremes of that share over the `simulators`.
    """
    found = share_of(matches(values, rule))
    varied = [matches(values[seeds], rule).mean() for seeds in simulators.values()]
    placed = {
        "among_stand_ins": category(found.share),
        "share": found.share,
        "share_low": found.low,
        "share_high": found.high,
        "share_least": min(varied),
        "share_most": max(varied),
    }
    if rule.value is None:
        return placed
    numbers = values.astype(float)
    percentile = percentileofscore(numbers, rule.value, kind="mean", nan_policy="omit")
    return placed | {"percentile": float(percentile), "median": numbers.median()}
