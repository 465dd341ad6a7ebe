"""What a site's markers have in common: the face, the curve, the sizes and the noise."""

from typing import Self

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.monitoring import noise
from ringcast.monitoring.curve import Curve, shapes
from ringcast.monitoring.face import Face
from ringcast.monitoring.records import Records
from ringcast.monitoring.sizes import Normal, from_neighbours, lines

ROUNDS = 4  # of fitting the curve and the sizes in turn
MOST_FOR_CURVE = 20_000  # readings; more would cost time and teach nothing
UNREACHED = 0.05  # of the curve
ZEROED_MM = 1.0  # a first reading within this of zero is the marker's datum
MISFIT = 0.1  # of a marker from the whole curve, as a share of its size
EARLIER_TUNNEL_MM = 3.0  # smaller baselines are survey error
FAR = 1e4  # metres or days: long past
UNKNOWN = 1e6  # a variance in mm2 that says nothing


class SharedFit:
    """The curve, the sizes and the noise, fitted by turns to the changes between readings.

    Attributes:
        curve_: The share of its size that a marker has reached, by the face's distance and time.
        progress_: That share at each reading.
        mm_: Each reading, less the error common to its day.
        baseline_: What each marker read before the face came, in mm; NaN if it was not read then.
        datum_: The same, filled in from its line of markers, and with its doubt.
        expected_: Each marker's size as the others foretell it.
        noise_mm_, common_mm_: The standard deviations of a reading, and of a whole day's survey.
        is_alone_: Whether no other marker of its section jumped with each reading.
        log_likelihood_: Of the changes, up to a constant.
    """

    def __init__(self, records: Records, face: Face | None) -> None:
        self.records = records
        self.face = face

    def fit(self) -> Self:
        """Fit all of it, giving blunders little weight."""
        records, marker = self.records, self.records.marker
        behind_m, age = self._since_face(records.along_m[marker], records.day)
        self.curve_ = Curve()
        self.progress_ = self.curve_(behind_m, age)
        self._find_baselines()
        every = -(-len(marker) // MOST_FOR_CURVE)
        sample = (np.cumsum(records.count > 0) - 1)[marker] % every == 0
        terms = shapes(behind_m[sample], age[sample])
        terms -= np.roll(terms, 1, axis=0) * ~records.is_first[sample, None]

        self.mm_, self.noise_mm_ = records.mm, noise.noise_mm(records, records.change(records.mm))
        size = (records.last(records.mm) - self.datum_.mean)[marker]
        trust = np.ones(len(marker))
        for remaining in reversed(range(ROUNDS if self.face else 1)):
            change = records.change(self.mm_ - self.datum_.mean[marker])
            rise = records.change(self.progress_)
            variance = self._change_variance(size, rise)
            weight = trust / variance
            precision = records.total(weight * rise**2) + 1 / UNKNOWN
            own = Normal(records.total(weight * rise * change) / precision, 1 / precision)
            self.expected_ = from_neighbours(records, own, self.baseline_)
            size = self.expected_.given(own).mean[marker]
            surprise = (change - size * rise) / np.sqrt(variance)
            trust = np.minimum(5 / (4 + surprise**2), 1)  # Student's t, with four degrees
            if remaining:
                design, weight = terms * size[sample, None], (trust / variance)[sample]
                self.curve_ = Curve.fit(design, change[sample], weight)
                self.progress_ = self.curve_(behind_m, age)
            self._find_noise(size * self.progress_)
        self.log_likelihood_ = -0.5 * (5 * np.log(4 + surprise**2) + np.log(variance)).sum()
        self.is_alone_ = noise.is_alone(records, surprise)
        return self

    @property
    def has_earlier_tunnel(self) -> bool:
        """Whether the markers had settled before this face came."""
        return bool(np.quantile(np.abs(self.datum_.mean), 0.9) > EARLIER_TUNNEL_MM)

    def progress(self, day: float | Floats, speed: float | None = None) -> Floats:
        """The share of its size that each marker has on a day, if the face goes on at `speed`."""
        return self.curve_(*self._since_face(self.records.along_m, day, speed))

    def _since_face(
        self, along_m: Floats, day: float | Floats, speed: float | None = None
    ) -> tuple[Floats, Floats]:
        """How many metres and days the face is past; far, where that is not known."""
        if not self.face:
            return np.full(len(along_m), FAR), np.full(len(along_m), FAR)
        behind_m, age = self.face.at(day, speed) - along_m, day - self.face.passed(along_m, speed)
        return np.nan_to_num(behind_m, nan=FAR), np.nan_to_num(age, nan=FAR)

    def _change_variance(self, size: Floats, rise: Floats) -> Floats:
        """Of each change about the curve. A first reading is a change from the datum."""
        records = self.records
        later = 0.1 * self.noise_mm_**2 * records.change(records.day)
        later += (MISFIT * size) ** 2 * np.abs(rise)
        first = self.datum_.variance[records.marker]
        return 2 * self.noise_mm_**2 + np.where(records.is_first, first, later)

    def _find_noise(self, explained: Floats) -> None:
        records = self.records
        common = noise.common_error(records, records.change(records.mm - explained))
        self.mm_, self.common_mm_ = records.mm - common, float(common.std())
        self.noise_mm_ = noise.noise_mm(records, records.change(self.mm_ - explained))

    def _find_baselines(self) -> None:
        records, early = self.records, self.progress_ < UNREACHED
        before = pd.Series(records.mm[early]).groupby(records.marker[early]).median()
        baseline = before.reindex(range(len(records.names)))
        usual = baseline.groupby(lines(records)).transform("median")
        usual = usual.fillna(before.median() if len(before) else 0)
        spread = 1.5 * (baseline - usual).abs().median() if len(before) else 0
        doubt = spread**2 + (0.1 * usual) ** 2 + noise.USUAL_NOISE_MM**2
        # A marker with a datum of its own shows its size only by its changes.
        has_own = baseline.notna() | (np.abs(records.first(records.mm)) < ZEROED_MM)
        self.baseline_ = baseline.to_numpy()
        self.datum_ = Normal(baseline.fillna(usual).to_numpy(), np.where(has_own, UNKNOWN, doubt))
