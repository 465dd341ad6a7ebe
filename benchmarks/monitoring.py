"""`monitor` on simulated and measured sites, beside its peers.

The seeds here are not those that its settings were chosen on. Chronos-2 comes from the model hub.
"""

import os
import sys
import time
import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from common import show
from scipy.optimize import curve_fit
from speed import ONE_CORE, measure

import ringcast
from ringcast.datasets import field
from ringcast.datasets.shield_site import DIAMETER_M, RING_M, simulate_site
from ringcast.forecasting.backtest import score
from ringcast.monitoring.mixture import BAND
from ringcast.monitoring.model import SiteModel

SEEDS = range(1000, 1020)
DAY = pd.Timedelta(days=1)
LIMITS = (-30, 10)


@cache
def chronos_pipeline():
    from chronos import Chronos2Pipeline

    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def chronos(histories, steps):
    """Chronos-2's median and 90% band, as histories by steps by `BAND`."""
    histories = [np.array(history, np.float32) for history in histories]
    quantiles, _ = chronos_pipeline().predict_quantiles(
        histories, prediction_length=steps, quantile_levels=[0.05, 0.5, 0.95]
    )
    return np.array([each[0].numpy()[:, [1, 0, 2]] for each in quantiles])


def near_the_face(seed, kind):
    simulated = simulate_site(seed, second_tunnel=kind == "second tunnel")
    today = simulated.truth.index[25 + seed % 20]
    site = simulated.site.as_of(today)
    if kind == "no face given":
        site = replace(site, readings=site.readings.assign(face=np.nan), rings=pd.DataFrame())
    if kind == "no offsets given":
        site = replace(site, markers=site.markers.assign(offset_m=np.nan))
    table = ringcast.monitor(site).markers.set_index("marker")
    table["truth"] = simulated.truth.loc[today + 14 * DAY]
    return table[(table["position"] - simulated.face[today]).abs() * RING_M <= 30]


def alarms(seed, days):
    """A breakaway's rank after so many days, the quiet markers' chances, and the troughs."""
    simulated = simulate_site(seed, days=74, breakaway=(59 - days, 2.0) if days else None)
    today = simulated.truth.index[59]
    result = ringcast.monitor(simulated.site, as_of=today, limits=LIMITS, diameter=DIAMETER_M)
    table = result.markers.set_index("marker")
    if days:
        return table.index.get_loc(simulated.breakaway) + 1
    quiet = table[simulated.truth.min()[table.index] > LIMITS[0]]
    sections = result.sections.set_index("position").loc[: result.face - 10]
    return quiet, sections.assign(truth=simulated.volume_loss_pct.loc[today])


def simulated():
    rows = []
    for kind in ("face and offsets given", "no face given", "no offsets given", "second tunnel"):
        table = pd.concat(near_the_face(seed, kind) for seed in SEEDS)
        ours, last = ((table[c] - table["truth"]).abs().mean() for c in (BAND[0], "settlement_mm"))
        inside = table["truth"].between(table["lower_mm"], table["upper_mm"]).mean()
        errors = {"MAE (mm)": ours, "last reading's": last, "ratio": ours / last}
        rows.append({"sites": kind, "n": len(table), **errors, "coverage": inside})
    show("Simulated markers within 30 m of the face, 14 days on", rows)

    ranks = {days: np.array([alarms(seed, days) for seed in SEEDS]) for days in (1, 2, 3, 5)}
    rows = [
        {"days old": days, "sites": len(rank), "first": sum(rank == 1), "top three": sum(rank <= 3)}
        for days, rank in ranks.items()
    ]
    show("A simulated breakaway of 2 mm a day", rows)

    quiet, sections = map(pd.concat, zip(*(alarms(seed, 0) for seed in SEEDS), strict=True))
    shares = {
        "chance above a half": quiet["p_beyond_limits"] > 0.5,
        "breaking away": quiet["status"] == "breaking away",
        "check": quiet["status"] == "check",
    }
    percents = {f"{name} (%)": 100 * rows.mean() for name, rows in shares.items()}
    show("Simulated markers that stay inside the limits", [{"n": len(quiet), **percents}])
    error = (sections["volume_loss_pct"] / sections["truth"] - 1).abs()
    inside = sections.eval("volume_loss_pct_lower <= truth <= volume_loss_pct_upper").mean()
    errors = {"mean error (%)": 100 * error.mean(), "share within 5%": (error < 0.05).mean()}
    show("Simulated volume loss", [{"sections": len(error), **errors, "coverage": inside}])


def hyperbola(age, mm):
    """Least squares of s = S t / (t + tau), at 60 days. The best S is linear, for each tau."""
    taus = np.geomspace(0.1, 30, 200)  # in days; a longer one makes the fit far worse
    shapes = age / (age + taus[:, None])
    sizes = shapes @ mm / (shapes**2).sum(axis=1)
    best = ((sizes[:, None] * shapes - mm) ** 2).sum(axis=1).argmin()
    return sizes[best] * 60 / (60 + taus[best])


def akan():
    site, rows = field.akan(), []
    for days in (3, 7):
        made = []
        for marker in site.markers.sort_values("position").index[8:]:
            own = site.readings[site.readings["marker"] == marker]
            began, mm = own["time"].iloc[0], own["settlement_mm"].to_numpy()
            age = ((own["time"] - began) / DAY).to_numpy()
            known = age <= days
            if known.sum() < 3 or age[-1] < 60:
                continue
            model = SiteModel().fit(site.as_of(began + days * DAY))
            band = model.predict((began - model.records_.now) / DAY + 60).band(0.9)
            daily = np.interp(np.arange(days + 1), age[known], mm[known])
            made.append(
                band.iloc[model.records_.names.get_loc(marker)].to_dict()
                | {"truth": np.interp(60, age, mm), "last reading": mm[known][-1]}
                | {"hyperbola": hyperbola(age[known], mm[known])}
                | {"Chronos-2": chronos([daily], 60 - days)[0, -1, 0]}
            )
        table = pd.DataFrame(made).rename(columns={"forecast_mm": "ringcast"})
        models = table[["ringcast", "last reading", "hyperbola", "Chronos-2"]]
        errors = models.sub(table["truth"], axis=0).abs().mean()
        inside = table["truth"].between(table["lower_mm"], table["upper_mm"]).mean()
        rows.append({"days old": days, "n": len(table), **errors, "coverage": inside})
    show("Akan, a mined tunnel with points inside it: MAE at 60 days (mm)", rows)


def troughs():
    rows = []
    for name, table in field.troughs().items():
        points = table.assign(Marker=[f"P{k}" for k in table.index], Ring=1)
        ours = ringcast.monitor(points).sections.iloc[0]
        (depth, width), _ = curve_fit(
            lambda y, s, i: s * np.exp(-0.5 * (y / i) ** 2), *table.to_numpy().T, p0=(-10, 5)
        )
        depths = {"depth (mm)": ours["deepest_mm"], "least squares": depth}
        rows.append({"trough": name, **depths, "i (m)": ours["width_m"], "its i": width})
    show("Three measured half-troughs", rows)


def markers():
    drives, tables = field.markers(), []
    series = np.array([drive.settlement for drive in drives])
    theirs = np.array([chronos(series[:, :known], 14) for known in range(20, series.shape[1])])
    for lead in (1, 7, 14):
        start = 19 + lead  # so that each forecast is made from 20 readings or more
        ours = [SiteModel().fit(drive.as_site()).retrace(lead).band(0.9)[19:] for drive in drives]
        bands = theirs[: series.shape[1] - start, :, lead - 1].swapaxes(0, 1).reshape(-1, 3)
        made = {"ringcast": pd.concat(ours), "Chronos-2": pd.DataFrame(bands, columns=BAND)}
        observed = series[:, start:].ravel()
        both = pd.concat(t.assign(model=name, observed_mm=observed) for name, t in made.items())
        last = np.abs(observed - series[:, 19:-lead].ravel()).mean()
        tables.append(score(both).drop(columns="r2").assign(days=lead, last_mae_mm=last))
    show("26 markers, each alone", pd.concat(tables).set_index("days").reset_index())


def timed(who, markers, days):
    """Print the seconds that one job takes, from readings in memory to 14-day bands."""
    site = simulate_site(0, int(markers), int(days), daily=True).site
    monitor = ringcast.monitor
    if who == "AutoETS":
        from statsforecast.models import AutoETS

        warnings.simplefilter("ignore")
        series = site.readings["settlement_mm"].to_numpy().reshape(int(markers), -1)
        AutoETS().forecast(series[0], h=14, level=[90])
    began = time.process_time()
    if who == "AutoETS":
        for mm in series:
            AutoETS().forecast(mm, h=14, level=[90])
    else:
        monitor(site, limits=LIMITS, diameter=DIAMETER_M)
    print(time.process_time() - began)


def speed():
    os.environ.update(ONE_CORE)
    jobs = [("AutoETS", 400, 60), ("ringcast", 400, 60), ("ringcast", 4000, 60)]
    rows = []
    for who, markers, days in [*jobs, ("ringcast", 5000, 365)]:
        seconds, memory = measure(sys.executable, __file__, "--job", who, str(markers), str(days))
        rows.append({"model": who, "markers": markers, "days": days, "CPU s": seconds})
        rows[-1]["peak MB"] = round(memory)
    show("Speed and memory on one core", rows)


# Speed comes first, since a child's peak memory starts from this process's.
PARTS = {part.__name__: part for part in (speed, simulated, akan, troughs, markers)}

if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        timed(*sys.argv[2:])
    else:
        for name in [name for name in PARTS if name in sys.argv[1:]] or PARTS:
            try:
                PARTS[name]()
            except ringcast.InputError as error:
                print(f"\nNo field data: {error}")
