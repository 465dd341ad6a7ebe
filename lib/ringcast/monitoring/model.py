"""One probabilistic model of a site's markers."""

from collections.abc import Iterator
from itertools import product
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from ringcast.arrays import Floats, Rows
from ringcast.monitoring import noise, switching
from ringcast.monitoring.curve import Curve, shapes
from ringcast.monitoring.face import SPEED_QUANTILES, find_face
from ringcast.monitoring.mixture import T_SCALE, Mixture
from ringcast.monitoring.records import Records
from ringcast.monitoring.sizes import Sizes, from_neighbours, lines
from ringcast.monitoring.switching import LEVEL, RATE, SIZE, Belief, Dynamics
from ringcast.site import Site

ROUNDS = 4  # of fitting the curve and the sizes in turn
MOST_FOR_CURVE = 20_000  # readings; more would cost time and teach nothing
MOST_FOR_DYNAMICS = 1_200
SETTING_MEMORY = 10  # readings of a lone marker; as many times more as there are markers
MOST_FILTERS = 48  # a few markers are followed under several settings, and the forecasts averaged
UNREACHED = 0.05  # of the curve
ZEROED_MM = 1.0  # a first reading within this of zero is the marker's datum
FAR = 1e4  # metres or days: long past
UNKNOWN = 1e6  # a variance in mm2 that says nothing
WALKS, DRIFTS, RATE_DAYS = (0.1, 0.7), (0.03, 0.2, 1.0, 4.0), (3.0, 12.0)
MISFITS = (0.04, 0.1, 0.25)
USUAL_DYNAMICS = (0.3, 0.2, 8.0, 0.1)


class SiteModel:
    """Forecasts of every marker on a site, each learnt from its own readings and from the others.

    reading = baseline + size * curve(face's distance, age) + own movement + day's error + noise

    The curve is the site's, and the sizes vary smoothly along the drive and as Peck's trough across
    it. A marker's own movement is a random walk, a rate that dies away, and rare steps and
    breakaways. Its neighbours give its size a prior, and a switching filter takes it from there.
    Settlement is positive inside the model, and days count from the latest survey.

    Attributes:
        records_, face_, curve_: The readings, the face's track (or None) and the shared curve.
        baseline_: What each marker read before the face came, in mm; NaN if it was not read then.
        expected_: Each marker's size as the others foretell it.
        noise_mm_, common_mm_: The deviations of a reading, and of a whole day's survey.
        dynamics_, weights_: The filter's likeliest settings, and their probabilities.
        belief_: Its state after each marker's last reading, for one setting after another.

    >>> readings = pd.DataFrame({"marker": "A", "time": range(9), "settlement_mm": range(0, -18, -2)})
    >>> model = SiteModel().fit(Site(pd.DataFrame(index=["A"]), readings))
    >>> model.predict(1).quantile(0.5).round()
    array([18.])
    """

    def fit(self, site: Site) -> Self:
        """Learn from the site's measured readings."""
        records = self.records_ = Records.of(site)
        self.face_, self.curve_ = find_face(site, records), Curve()
        self._fit_shared()
        self.dynamics_, self.weights_ = self._likeliest_dynamics()
        *_, (self.belief_, _) = self._follow(np.arange(len(records.names)), self.dynamics_)
        return self

    def predict(self, day: float | Floats) -> Mixture:
        """The distribution of each marker's reading on a day."""
        records = self.records_
        days = np.maximum(day - np.nan_to_num(records.last(records.day)), 0)
        reached = np.nan_to_num(records.last(self._progress))
        speeds = self.face_.speeds() if self.face_ else [None] * len(SPEED_QUANTILES)
        rises = [self.progress(day, speed) - reached for speed in speeds]
        return self._mixture(self.belief_, self.dynamics_, self.weights_, days, rises)

    def state(self, part: int) -> Mixture:
        """The distribution of each marker's `LEVEL`, own `RATE` or `SIZE`, at its last reading."""
        belief, count = self.belief_, len(self.records_.names)
        deviation = np.sqrt(np.maximum(belief.covariance[part, part], 1e-12))
        parts = belief.chance * np.repeat(self.weights_, count), belief.mean[part], T_SCALE * deviation
        return Mixture(*(each.reshape(-1, count) for each in parts))

    def regimes(self) -> Floats:
        """The chance that each marker's last reading was in each regime, as regimes by markers."""
        return self.weights_ @ self.belief_.chance.reshape(4, len(self.weights_), -1)

    def retrace(self, lead: int = 1) -> Mixture:
        """A lone marker's readings from number `lead` on, each as forecast `lead` readings before."""
        grid, log_prior = dynamics_grid(moving_face=False)
        gaps = self.records_.day[lead:] - self.records_.day[:-lead]
        rises = [np.zeros(1)] * len(SPEED_QUANTILES)
        steps = self._follow(np.zeros(1, int), grid, 1 - 1 / SETTING_MEMORY)
        made = [
            self._mixture(belief, grid, softmax(evidence + log_prior), gap, rises)
            for gap, (belief, evidence) in zip(gaps[:, None], steps, strict=False)
        ]
        return Mixture(*(np.hstack([vars(each)[part] for each in made]) for part in vars(made[0])))

    def _mixture(
        self, belief: Belief, settings: Dynamics, weights: Floats, days: Floats, rises: list[Floats]
    ) -> Mixture:
        """Mix regimes, settings and five futures, from a slow face and fading rates to the reverse."""
        count = len(days)
        dynamics = settings.take(np.repeat(np.arange(len(weights)), count))
        days, futures = np.tile(days, len(weights)), np.tile(rises, len(weights))
        made = [
            switching.predict(belief, dynamics, days, rise, vigour)
            for rise, vigour in zip(futures, ndtri(SPEED_QUANTILES), strict=True)
        ]
        mean, variance = np.swapaxes(made, 0, 1).reshape(2, -1, count)
        weight = np.tile(belief.chance * np.repeat(weights, count), (len(made), 1)) / len(made)
        scale = T_SCALE * np.sqrt(variance + self.common_mm_**2)
        return Mixture(weight.reshape(-1, count), mean, scale)

    def progress(self, day: float | Floats, speed: float | None = None) -> Floats:
        """The share of its size that the curve gives each marker on a day."""
        return self.curve_(*self._since_face(self.records_.along_m, day, speed))

    def _since_face(
        self, along_m: Floats, day: float | Floats, speed: float | None = None
    ) -> tuple[Floats, Floats]:
        """How many metres and days the face is past; far, where that is not known."""
        if not self.face_:
            return np.full(len(along_m), FAR), np.full(len(along_m), FAR)
        behind_m, age = self.face_.at(day, speed) - along_m, day - self.face_.passed(along_m, speed)
        return np.nan_to_num(behind_m, nan=FAR), np.nan_to_num(age, nan=FAR)

    def _fit_shared(self) -> None:
        """Fit the curve, the sizes and the noise to the changes between readings, by turns."""
        records = self.records_
        behind_m, age = self._since_face(records.along_m[records.marker], records.day)
        self._progress = self.curve_(behind_m, age)
        self._find_baselines()
        every = -(-len(records.mm) // MOST_FOR_CURVE)
        sample = (np.cumsum(records.count > 0) - 1)[records.marker] % every == 0
        terms = shapes(behind_m[sample], age[sample])
        terms -= np.roll(terms, 1, axis=0) * ~records.is_first[sample, None]

        datum, datum_variance = self._datum.mean[records.marker], self._datum.variance[records.marker]
        gap = np.where(records.is_first, 0, records.change(records.day))
        self._mm, self.noise_mm_ = records.mm, noise.noise_mm(records, records.change(records.mm))
        size = np.nan_to_num(np.abs(records.last(records.mm) - self._datum.mean))
        trust: Floats | float = 1.0
        for remaining in reversed(range(ROUNDS if self.face_ else 1)):
            change, rise = records.change(self._mm - datum), records.change(self._progress)
            variance = self.noise_mm_**2 * (2 + 0.1 * gap) + records.is_first * datum_variance
            variance += (0.1 * size[records.marker]) ** 2 * np.abs(rise) * ~records.is_first
            precision = records.total(trust * rise**2 / variance) + 1 / UNKNOWN
            own = Sizes(records.total(trust * rise * change / variance) / precision, 1 / precision)
            self.expected_ = from_neighbours(records, own, self.baseline_)
            size = self.expected_.given(own).mean
            misfit = (change - size[records.marker] * rise) ** 2 / variance
            trust = np.minimum(5 / (4 + misfit), 1)  # Student's t, so that blunders count little
            if remaining:
                design = terms * size[records.marker[sample], None]
                self.curve_ = Curve.fit(design, change[sample], (trust / variance)[sample])
                self._progress = self.curve_(behind_m, age)
            explained = size[records.marker] * self._progress
            common = noise.common_error(records, records.change(records.mm - explained))
            self._mm, self.common_mm_ = records.mm - common, float(common.std())
            self.noise_mm_ = noise.noise_mm(records, records.change(self._mm - explained))

    def _find_baselines(self) -> None:
        """What each marker read before the face came: as measured, or else as its line did."""
        records = self.records_
        early = self._progress < UNREACHED
        before = pd.Series(records.mm[early]).groupby(records.marker[early]).median()
        baseline = before.reindex(range(len(records.names)))
        line = baseline.groupby(lines(records))
        usual = line.transform("median").fillna(baseline.median()).fillna(0)
        spread = np.nan_to_num(1.5 * (baseline - usual).abs().median())
        self.baseline_ = baseline.to_numpy()
        zeroed = np.abs(records.first(records.mm)) < ZEROED_MM
        variance = np.where(zeroed | baseline.notna(), UNKNOWN, spread**2 + (0.1 * usual) ** 2 + 0.1)
        self._datum = Sizes(baseline.fillna(usual).to_numpy(), variance)

    def _likeliest_dynamics(self) -> tuple[Dynamics, Floats]:
        """The settings under which a sample of the markers is likeliest, and their weights."""
        records = self.records_
        grid, log_prior = dynamics_grid(moving_face=bool(self.face_))
        read = np.flatnonzero(records.count > 1)
        sample = read[:: max(len(records.mm) // MOST_FOR_DYNAMICS, 1)]
        *_, (_, evidence) = self._follow(sample, grid, 1 - 1 / SETTING_MEMORY / max(len(read), 1))
        score = evidence.reshape(len(log_prior), len(sample)).sum(axis=1) + log_prior
        best = np.argsort(-score)[: max(MOST_FILTERS // len(records.names), 1)]
        return grid.take(best), softmax(score[best])

    def _follow(
        self, markers: Rows, settings: Dynamics, memory: float = 1.0
    ) -> Iterator[tuple[Belief, Floats]]:
        """Filter the markers under each setting. Yield one belief and evidence, as they change."""
        records, many = self.records_, len(settings.walk)
        dynamics = settings.take(np.repeat(np.arange(many), len(markers)))
        markers = np.tile(markers, many)
        belief, evidence = self._first_belief(markers, dynamics), np.zeros(len(markers))
        count, start = records.count[markers], records.start[markers]
        yield belief, evidence
        for k in range(1, count.max(initial=0)):
            live = np.flatnonzero(count > k)
            row = start[live] + k
            days = records.day[row] - records.day[row - 1]
            rise = self._progress[row] - self._progress[row - 1]
            after, likelihood = switching.update(
                belief.take(live), dynamics.take(live), days, rise, self._mm[row]
            )
            belief.put(live, after)
            evidence[live] = memory * evidence[live] + likelihood
            yield belief, evidence

    def _first_belief(self, markers: Rows, dynamics: Dynamics) -> Belief:
        """The prior from the neighbours, given each marker's first reading if it has one."""
        records, variance = self.records_, self.noise_mm_**2
        reached = np.nan_to_num(records.first(self._progress))[markers]
        size, doubt = self.expected_.mean[markers], self.expected_.variance[markers]
        mean = np.stack([self._datum.mean[markers] + reached * size, 0 * size, size])
        loading = np.stack([reached, 0 * size, np.ones_like(size)])
        covariance = loading[:, None] * loading * doubt
        covariance[LEVEL, LEVEL] += self._datum.variance[markers]
        covariance[RATE, RATE] = variance * dynamics.drift**2
        error = records.first(self._mm)[markers] - mean[LEVEL]
        # However far a first reading lies from the neighbours', the level starts at it.
        covariance[LEVEL, LEVEL] += np.nan_to_num(error) ** 2 * 0.1
        gain = covariance[LEVEL] / (covariance[LEVEL, LEVEL] + variance) * ~np.isnan(error)
        mean += gain * np.nan_to_num(error)
        covariance -= gain[:, None] * covariance[LEVEL]
        seen = 3 + min(np.count_nonzero(records.count > 1), 20)
        return Belief.start(mean, covariance, np.full(len(size), variance), np.full(len(size), seen))


def dynamics_grid(moving_face: bool) -> tuple[Dynamics, Floats]:
    """The settings that the filter chooses from, and the log of their prior."""
    grid = np.array(list(product(WALKS, DRIFTS, RATE_DAYS, MISFITS if moving_face else MISFITS[1:2])))
    return Dynamics(*grid.T), -0.25 * (np.log(grid / USUAL_DYNAMICS) ** 2).sum(axis=1)
