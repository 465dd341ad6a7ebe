"""The stand-ins: those draws of each paper's simulator that pass all of its printed facts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from ringcast.audits import facts, tables
from ringcast.datasets import markers, rings
from ringcast.datasets.draw import Draw


@dataclass(frozen=True)
class StandIns:
    """A paper's simulator, its facts, and how many seeds are tried."""

    paper: str
    draw: Callable[[int], Draw]
    facts: Sequence[facts.Fact]
    draws: int

    def accept(self, seeds: Sequence[int]) -> pd.DataFrame:
        """A row for each seed whose draw passes: its traits, and its value for each fact."""
        rows = []
        for seed in seeds:
            log = (draw := self.draw(seed)).sections[0]
            if all(fact.holds(log) for fact in self.facts):
                values = {f"fact_{k}": fact.value(log) for k, fact in enumerate(self.facts, 1)}
                rows.append({"seed": seed, **draw.traits, **values})
        return pd.DataFrame(rows)

    def accepted(self) -> pd.DataFrame:
        """The committed result of `accept`, by seed."""
        return tables.read(f"{self.paper}_drives").set_index("seed")

    def seeds(self) -> list[int]:
        """The accepted seeds, in the order drawn."""
        return self.accepted().index.tolist()

    def traits(self) -> pd.DataFrame:
        """What the simulator drew, for each accepted seed, where the paper says nothing."""
        return self.accepted().filter(regex="^(?!fact_)")

    def shipped(self) -> int:
        """The seed of the drive whose ranks in the facts are nearest the middle, by squares."""
        ranks = self.accepted().filter(like="fact_").rank(pct=True)
        return int(((ranks - 0.5) ** 2).sum(axis=1).idxmin())

    def model_seeds(self, seeds: Sequence[int]) -> list[int]:
        """Seeds for each drive's models and split. The shipped drive has the notebooks' 0."""
        shipped = self.shipped()
        return [abs(int(seed) - shipped) for seed in seeds]


A = StandIns("A", rings.draw, facts.OF_A, draws=220_000)
B = StandIns("B", markers.draw, facts.OF_B, draws=10_000)
