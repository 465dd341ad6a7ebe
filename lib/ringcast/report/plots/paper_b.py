"""The data figures of paper B."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ringcast.bngr.holdout import Validation
from ringcast.datasets.published import B
from ringcast.report.plots.style import (
    PINK,
    SETTLEMENT,
    along,
    blank,
    grid,
    grid_rows,
    legend_below,
    model_style,
    panels,
    shorten,
)


def cover(sections: Mapping[str, pd.Series]) -> Figure:
    """Figure 3: the depth of the crown along each titled section."""
    lengths = [max(len(depth), 1) for depth in sections.values()]
    figure, axes = panels(1, len(sections), height=2.9, sharey=True, width_ratios=lengths)
    for ax, (title, depth) in zip(axes, sections.items(), strict=True):
        ax.fill_between(depth.index, depth, color="#e8dcc4")
        ax.plot(depth, color="black")
        along(ax, depth.index, shorten(depth.name) if ax is axes[0] else "")
        ax.set_title(title)
    axes[0].set_ylim(1.1 * max(depth.max() for depth in sections.values()), 0)
    return figure


def validation(
    result: Validation,
    title: str,
    published: Mapping[str, float] | None = None,
    alongside: Sequence[Validation] = (),
) -> Figure:
    """Figures 7-10: predicted against observed, and the errors on the test rows.

    `published` has the paper's `train_r2` and `test_r2` for this model, if it prints them. The axes
    also fit the results `alongside`, so that their figures can be compared.
    """
    figure, (match, errors) = panels(1, 2, height=4)
    train, test, scores = result.train, result.test, result.scores
    inside, outside = test[~test["extrapolated"]], test[test["extrapolated"]]
    r2 = {name: f"R² {value:.2f}" for name, value in scores.items() if name.endswith("r2")}
    for name, value in (published or {}).items():
        r2[name] += f" (paper B: {value:.2f})"
    kinds = [
        (train, "predicted", ".", "black", f"training, {r2['train_r2']}"),
        (train, "left_out", "+", "0.6", f"training, left out, {r2['leave_one_out_r2']}"),
        (inside, "predicted", "o", PINK, f"test, {r2['test_r2']}"),
        (outside, "predicted", "^", PINK, f"test, outside the training range ({len(outside)})"),
    ]
    for rows, column, marker, colour, label in kinds:
        match.plot(
            rows["observed"], rows[column], marker, color=colour, label=label, markersize=4.5
        )
    shared = [result, *alongside]
    values = pd.concat(
        part[["observed", "predicted"]] for r in shared for part in (r.train, r.test)
    )
    margin = 0.04 * np.ptp(values.to_numpy())
    span = (values.min(axis=None) - margin, values.max(axis=None) + margin)
    misses = [each.test["predicted"] - each.test["observed"] for each in shared]
    bins = np.linspace(-1, 1, 16) * max(1e-9, *(miss.abs().max() for miss in misses))
    match.plot(span, span, color="0.4", linewidth=0.8, zorder=1)
    match.set(
        xlabel=f"observed {SETTLEMENT}", ylabel=f"predicted {SETTLEMENT}", xlim=span, ylim=span
    )
    match.set_title(f"(a) {title}")
    errors.hist(misses[0], bins=bins, color=PINK, edgecolor="white")
    errors.axvline(0, color="0.4", linewidth=0.8)
    tallest = max(np.histogram(miss, bins)[0].max() for miss in misses)
    errors.set(xlabel="predicted − observed (mm)", ylabel="test rows", ylim=(0, 1.05 * tallest))
    errors.yaxis.get_major_locator().set_params(integer=True)
    spread = f"RMSE {scores['test_rmse_mm']:.2f} mm, SD {scores['test_error_sd_mm']:.2f} mm"
    errors.set_title(f"(b) Errors: {spread}")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def histograms(standardised: pd.DataFrame, chosen: tuple[str, ...]) -> Figure:
    """Figure 11: how each standardised input is spread, with the best model's in colour."""
    count = standardised.shape[1]
    figure = blank(height=1.3 * grid_rows(count) + 0.9)
    axes = grid(figure, count, sharex=True, sharey=True)
    span = (standardised.min(axis=None), standardised.max(axis=None))
    for ax, (name, values) in zip(axes, standardised.items(), strict=False):
        ax.hist(values, 16, range=span, color=PINK if name in chosen else "0.65", edgecolor="white")
        ax.set_title(shorten(name) + (" *" if name in chosen else ""), size=8)
    figure.supxlabel("standardised value (standard deviations); * in the best model")
    figure.supylabel("training rows")
    return figure


def sensitivity(table: pd.DataFrame, curves: Mapping[str, pd.Series]) -> Figure:
    """Figure 12: each input's share of the response, above the curves that it comes from."""
    rows, bar_height = grid_rows(len(table)), 1.1 + 0.25 * len(table)
    figure = blank(height=bar_height + 2 * rows + 0.3)
    top, bottom = figure.subfigures(2, height_ratios=(bar_height, 2 * rows), squeeze=False).flat
    ax = top.subplots()
    bars = ax.barh(range(len(table)), table["sensitivity_pct"], color=PINK)
    ax.set_yticks(range(len(table)), map(shorten, table["input"]))
    ax.bar_label(bars, fmt="{:.0f}%", padding=3)
    ax.set(title="(a) Share of the response")
    order = " > ".join(B["inputs"][number - 1] for number in B["sensitivity_order"])
    ax.set_xlabel(f"sensitivity (%)\npaper B, on its own data: {order}")
    ax.margins(x=0.08)
    ax.invert_yaxis()
    axes = grid(bottom, len(table), SETTLEMENT, sharey=True)
    for ax, name in zip(axes, table["input"], strict=True):
        ax.plot(curves[name], color=PINK)
        ax.set_xlabel(shorten(name))
        ax.locator_params(axis="x", nbins=4)
    axes[0].set_title("(b) With the others at their means")
    return figure


def new_section(train: pd.DataFrame, test: pd.DataFrame) -> Figure:
    """Figure 13: observed and predicted along the start and the end of the second section."""
    figure, axes = panels(1, 2, height=3.6, sharey=True, width_ratios=(3, 2))
    for ax, rows, title in zip(axes, (train, test), ("(a) Training", "(b) Test"), strict=True):
        ax.plot(rows["observed"], "o-", color="black", linewidth=0.8, label="observed")
        ax.plot(rows["predicted"], "s-", **model_style("bngr"))
        along(ax, test.index, SETTLEMENT if rows is train else "")
        ax.set_title(title)
    outside = test["predicted"][test["extrapolated"]]
    axes[1].plot(outside, "x", color="black", markersize=7, label="outside the training range")
    legend_below(figure, axes[1], 3)
    return figure
