"""One probabilistic model of a site's markers."""

from collections.abc import Iterator
from itertools import product
from typing import Self

import numpy as np
from scipy.special import softmax

from ringcast.arrays import Floats, Rows
from ringcast.monitoring import switching
from ringcast.monitoring.face import FUTURES, possible_tracks
from ringcast.monitoring.mixture import T_SCALE, Mixture
from ringcast.monitoring.records import Records
from ringcast.monitoring.shared import MISFIT, SharedFit
from ringcast.monitoring.straying import strays
from ringcast.monitoring.switching import CREEP, LEVEL, RATE, Belief, Dynamics
from ringcast.site import Site

# The values of `Dynamics` that a site's readings choose from, and the middle of their prior.
WALKS, DRIFTS, MISFITS = (0.1, 0.7), (0.03, 0.2, 1, 4), (0.04, MISFIT, 0.25)
USUAL_DYNAMICS = (0.3, 0.2, MISFIT)
CREEPS = ((0.001, 25), (0.5, 25), (0.5, 1000))  # none, as where the curve has it; slowing; steady
VIGOURS = (-5, -0.2, 0.1, 0.5, 1.3)  # of own rates in each future; they stop more often than double
MOST_FOR_DYNAMICS = 1_200  # readings that the choice is made on
SETTING_MEMORY = 10  # readings of a lone marker; as many times more as there are markers
MOST_FILTERS = 48  # so a few markers are followed under several settings, and many under one


class SiteModel:
    """Forecasts of every marker on a site, each learnt from its own readings and from the others.

    reading = baseline + size * curve(face's distance, age) + own movement + day's error + noise

    The curve is the site's, and the sizes vary smoothly along the drive and as Peck's trough across
    it. A marker's own movement is a random walk, a rate that dies away, and rare steps and
    breakaways. Its neighbours give its size a prior, and a switching filter takes it from there.
    Days count from the latest survey. Except in forecasts, settlement is positive.

    Attributes:
        records_, face_, shared_: The readings, the face's track or None, and what markers share.
        strayed_mm_, has_strayed_, creeps_: As `straying.strays` gives them.
        dynamics_, weights_: The filter's likeliest settings, and their probabilities.
        belief_: Its state after each marker's last reading, for one setting after another.

    >>> import pandas as pd
    >>> readings = pd.DataFrame({"marker": "A", "time": range(9)}).eval("settlement_mm = -2 * time")
    >>> model = SiteModel().fit(Site(pd.DataFrame(index=["A"]), readings))
    >>> model.predict(1).quantile(0.5).round()
    array([-18.])
    """

    def fit(self, site: Site) -> Self:
        """Learn from the site's measured readings."""
        self.records_ = Records.of(site)
        fits = [
            SharedFit(self.records_, face).fit() for face in possible_tracks(site, self.records_)
        ]
        self.shared_ = max(fits, key=lambda fit: fit.log_likelihood_)
        self.face_ = self.shared_.face
        self.strayed_mm_, self.has_strayed_, self.creeps_ = strays(self.records_, self.shared_)
        self.dynamics_, self.weights_ = self._likeliest_dynamics()
        *_, (self.belief_, _) = self._follow(np.arange(len(site.markers)), self.dynamics_)
        return self

    def predict(self, day: float | Floats) -> Mixture:
        """The distribution of each marker's reading on a day, in mm and in the files' sign."""
        records, shared = self.records_, self.shared_
        days = np.maximum(day - np.nan_to_num(records.last(records.day)), 0)
        reached = np.nan_to_num(records.last(shared.progress_))
        speeds = self.face_.speeds() if self.face_ else np.zeros(len(FUTURES))
        rises = np.array([shared.progress(day, speed) - reached for speed in speeds])
        return self._mixture(self.belief_, self.dynamics_, self.weights_, days, rises)

    def state(self, *parts: int) -> Mixture:
        """The distribution of the sum of some parts of each marker's state, at its last reading."""
        belief, count = self.belief_, len(self.records_.names)
        weight = belief.chance * np.repeat(self.weights_, count)
        mean = belief.mean[[*parts]].sum(axis=0)
        variance = belief.covariance[np.ix_(parts, parts)].sum(axis=(0, 1))
        scale = T_SCALE * np.sqrt(np.maximum(variance, 1e-12))
        return Mixture(*(each.reshape(-1, count) for each in (weight, mean, scale)))

    def regimes(self) -> Floats:
        """The chance that each marker's last reading was in each regime, as regimes by markers."""
        return self.weights_ @ self.belief_.chance.reshape(4, len(self.weights_), -1)

    def retrace(self, lead: int = 1) -> Mixture:
        """A lone marker's readings after the first `lead`, each as forecast that many before."""
        grid, log_prior = self._grid()
        gaps = self.records_.day[lead:] - self.records_.day[:-lead]
        steps = self._follow(np.zeros(1, int), grid, 1 - 1 / SETTING_MEMORY)
        still = np.zeros((len(FUTURES), 1))
        made = [
            self._mixture(belief, grid, softmax(evidence + log_prior), gap, still)
            for gap, (belief, evidence) in zip(gaps[:, None], steps, strict=False)
        ]
        return Mixture.joined(made)

    def _mixture(
        self, belief: Belief, settings: Dynamics, weights: Floats, days: Floats, rises: Floats
    ) -> Mixture:
        """Mix regimes, settings and futures, from a slow face and fading rates to the reverse."""
        count = len(days)
        dynamics = self._for_each(settings, np.arange(count))
        made = [
            switching.predict(belief, dynamics, np.tile(days, len(weights)), rise, vigour)
            for rise, vigour in zip(np.tile(rises, len(weights)), VIGOURS, strict=True)
        ]
        mean, variance = np.swapaxes(made, 0, 1).reshape(2, -1, count)
        weight = np.tile(belief.chance * np.repeat(weights, count), (len(made), 1)) / len(made)
        scale = T_SCALE * np.sqrt(variance + self.shared_.common_mm_**2)
        return Mixture(weight.reshape(-1, count), self.records_.down * mean, scale)

    def _for_each(self, settings: Dynamics, markers: Rows) -> Dynamics:
        """Each setting for each marker. One that has left the site's curve may creep steadily."""
        many = len(settings.walk)
        dynamics = settings.take(np.repeat(np.arange(many), len(markers)))
        if self.face_:
            creeps = np.tile(self.creeps_[markers], many)
            dynamics.creep[creeps], dynamics.creep_days[creeps] = CREEPS[-1]
        return dynamics

    def _grid(self) -> tuple[Dynamics, Floats]:
        """The settings that the filter chooses from, and the log of their prior."""
        misfits, creeps = (MISFITS, CREEPS[:1]) if self.face_ else ([MISFIT], CREEPS)
        settings = product(WALKS, DRIFTS, misfits, creeps)
        grid = np.array([(*setting, *creep) for *setting, creep in settings])
        return Dynamics(*grid.T), -0.25 * (np.log(grid[:, :3] / USUAL_DYNAMICS) ** 2).sum(axis=1)

    def _likeliest_dynamics(self) -> tuple[Dynamics, Floats]:
        """The settings under which a sample of the markers is likeliest, and their weights."""
        records, (grid, log_prior) = self.records_, self._grid()
        read = np.flatnonzero(records.count > 1)
        # Drawn, because every n-th marker could be the same flank of every section.
        wanted = max(len(read) * MOST_FOR_DYNAMICS // len(records.mm), 8)
        sample = np.random.default_rng(0).permutation(read)[:wanted]
        *_, (_, evidence) = self._follow(sample, grid, 1 - 1 / SETTING_MEMORY / max(len(read), 1))
        score = evidence.reshape(len(log_prior), len(sample)).sum(axis=1) + log_prior
        best = np.argsort(-score)[: max(MOST_FILTERS // len(records.names), 1)]
        return grid.take(best), softmax(score[best])

    def _follow(
        self, markers: Rows, settings: Dynamics, memory: float = 1.0
    ) -> Iterator[tuple[Belief, Floats]]:
        """Filter the markers under each setting. Yield one belief and evidence, as they change."""
        records, shared, many = self.records_, self.shared_, len(settings.walk)
        dynamics = self._for_each(settings, markers)
        markers = np.tile(markers, many)
        belief, evidence = self._first_belief(markers, dynamics), np.zeros(len(markers))
        count, start = records.count[markers], records.start[markers]
        alone = shared.is_alone_
        yield belief, evidence
        for k in range(1, count.max(initial=0)):
            live = np.flatnonzero(count > k)
            row = start[live] + k
            days = records.day[row] - records.day[row - 1]
            rise = shared.progress_[row] - shared.progress_[row - 1]
            after, likelihood = switching.update(
                belief.take(live), dynamics.take(live), days, rise, shared.mm_[row], alone[row]
            )
            belief.put(live, after)
            evidence[live] = memory * evidence[live] + likelihood
            yield belief, evidence

    def _first_belief(self, markers: Rows, dynamics: Dynamics) -> Belief:
        """The prior from the neighbours, given each marker's first reading if it has one."""
        records, shared = self.records_, self.shared_
        reached = np.nan_to_num(records.first(shared.progress_))[markers]
        size, doubt = shared.expected_.mean[markers], shared.expected_.variance[markers]
        noise = np.full(len(markers), shared.noise_mm_**2)
        mean = np.stack([shared.datum_.mean[markers] + reached * size, 0 * size, size, 0 * size])
        loading = np.stack([reached, 0 * size, np.ones_like(size), 0 * size])
        covariance = loading[:, None] * loading * doubt
        covariance[RATE, RATE] = noise * dynamics.drift**2
        covariance[CREEP, CREEP] = dynamics.creep**2
        error = np.nan_to_num(records.first(shared.mm_)[markers] - mean[LEVEL])
        # However far a first reading lies from the neighbours', the level starts at it.
        covariance[LEVEL, LEVEL] += shared.datum_.variance[markers] + 0.1 * error**2
        gain = covariance[LEVEL] / (covariance[LEVEL, LEVEL] + noise) * (records.count[markers] > 0)
        covariance -= gain[:, None] * covariance[LEVEL]
        seen = np.full(len(markers), 3 + np.minimum((records.count > 1).sum(), 20))
        return Belief.start(mean + gain * error, covariance, noise, seen)
