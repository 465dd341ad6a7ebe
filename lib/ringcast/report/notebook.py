"""What the notebooks share: loading a drive, and showing and saving what they find."""

import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ringcast.drive import Drive
from ringcast.io.assemble import read
from ringcast.io.output import escape_markdown, whole, write_csv
from ringcast.io.positions import show
from ringcast.report import gallery
from ringcast.report.plots.style import stamp
from ringcast.resources import DATA

Options = Mapping[str, Any]
CHECKED = {path.name for path in DATA.glob("simulated_*.csv")}  # stored values are for these


def load_rings(path: str | None, options: Options) -> Drive:
    """The drive for paper A: the file at `path`, read with `options`, or else the stand-in."""
    return read(path, **options) if path else read(DATA / "simulated_rings.csv")


def load_markers(path: str | None, options: Options) -> Drive:
    """The section for paper B: the file at `path`, read with `options`, or else the stand-in."""
    return read(path, **options) if path else read(DATA / "simulated_markers.csv")


def load_new_section(path: str | None, markers: str | None, options: Options) -> Drive | None:
    """Paper B's second section. The stand-in's never goes with a user's first section."""
    if path:
        return read(path, **options)
    return None if markers else read(DATA / "simulated_new_section.csv")


def load_example() -> Drive:
    """The simulated drive of 500 rings."""
    return read(DATA / "example_drive.csv")


def listed(names: Iterable[object]) -> str:
    """Headers from a file, ready to stand in a sentence."""
    return ", ".join(map(escape_markdown, names)) or "none"


class Page:
    """Shows a notebook's results, labelled with their origin, and saves them if `out` is set."""

    def __init__(
        self, out: str | None, *drives: Drive | None, protocol: str | None = None, origin: str = ""
    ) -> None:
        self.origin = origin
        self.out = out
        self.drives = [drive for drive in drives if drive is not None]
        self.protocol = protocol

    def say(self, markdown: str, **record: Any) -> None:
        """Show prose that holds computed numbers. `record` is passed on to the runner."""
        shown = {"text/markdown": markdown, "text/plain": markdown}
        display(shown, raw=True, metadata={"ringcast": record} if record else None)

    def answer(self, sentences: Iterable[str]) -> None:
        """Show plain sentences, under the data's label."""
        label = f"**Data: {escape_markdown(self._label())}.**"
        self.say("\n\n".join([label, *map(escape_markdown, sentences)]))

    def facts(self, facts: Mapping[str, str]) -> None:
        """Show plain text as a list, by topic."""
        self.say(
            "\n".join(f"- **{escape_markdown(k)}:** {escape_markdown(v)}" for k, v in facts.items())
        )

    def describe(self) -> None:
        """Say what data this run has, and what the reader did with it."""
        for drive in self.drives:
            first, last = map(show, drive.settlement.dropna().index[[0, -1]])
            facts = (
                f"{drive.settlement.count()} readings from {drive.position.name} {first} to {last},"
                f" and {drive.inputs.shape[1]} inputs."
            )
            aside = [f"Set aside: {name} ({reason})." for name, reason in drive.set_aside.items()]
            more = escape_markdown(" ".join([*drive.notes, *aside]))
            self.say(f"**Data: {escape_markdown(drive.label)}.** {facts} {more}".strip())

    def figure(self, figure: Figure, name: str, origin: str | None = None) -> None:
        """Show a figure and save it as `name`.png. `origin` replaces the data's label."""
        label = origin or self._label()
        protocol = f"{self.protocol} protocol | " if self.protocol and not origin else ""
        stamp(figure, protocol + label, warn="simulated" in label)
        png = io.BytesIO()
        figure.savefig(png, format="png", metadata={"Software": None})
        if self.out:
            with whole(Path(self.out, f"{name}.png")) as draft:
                draft.write_bytes(png.getvalue())
        caption = gallery.caption(name)
        size = {"image/png": {"width": 760, "alt": caption or name}}
        display({"image/png": png.getvalue(), "text/plain": name}, raw=True, metadata=size)
        if caption:
            self.say(f"*{caption}.*")

    def table(
        self,
        table: pd.DataFrame,
        name: str = "",
        origin: str | None = None,
        show: int = 60,
        beside: pd.DataFrame | None = None,
    ) -> None:
        """Show a table's first `show` rows, and save it whole as `name`.csv if it has a name.

        `beside` holds the paper's numbers by `model`, to show after ours and save with them.
        """
        labels = {"data": origin or self._label()}
        if self.protocol and not origin:
            labels["protocol"] = self.protocol
        if self.out and name:
            saved = table
            if beside is not None:
                saved = table.join(beside.set_index("model").add_prefix("published_"), on="model")
            missing = {key: text for key, text in labels.items() if key not in table}
            write_csv(saved.assign(**missing), Path(self.out, f"{name}.csv"))
        if show:
            cells = table.head(show).astype(object).map(_cell).rename(columns=_heading)
            notes = [gallery.caption(name)]
            notes += [
                f"{key.capitalize()}: {escape_markdown(text)}" for key, text in labels.items()
            ]
            notes += [f"First {show} of {len(table):,} rows" if len(table) > show else ""]
            caption = ". ".join(filter(None, notes))
            self.say(f"{cells.to_markdown(index=False, disable_numparse=True)}\n\n*{caption}.*")
        if beside is not None:
            self.table(beside, origin=f"printed in paper {name[0]}, for its own site")

    def leave_out(self, names: str, reason: str) -> None:
        """Say, here and in the gallery, what the named outputs lack on this data and why."""
        outputs = dict.fromkeys(names.split(), reason)
        self.say(f"**Left out.** {escape_markdown(reason)}", left_out=outputs)

    def check(self, what: str, values: ArrayLike, stored: ArrayLike, tolerance: float) -> None:
        """Say whether numbers that vary between processors match those that the prose rests on.

        nbval compares this line. It raises nothing, so a changed parameter still gets its figures.
        """
        if any(drive.name not in CHECKED for drive in self.drives):
            return
        found, stored = np.asarray(values, dtype=float), np.array(stored)
        same = found.shape == stored.shape and np.allclose(found, stored, 0, tolerance)
        verdict = f"within {tolerance:g} of" if same else f"{found.round(3).tolist()} DIFFERS from"
        print(f"{what}: {verdict} the stored {stored.tolist()}")

    def _label(self) -> str:
        return self.origin or "; ".join(dict.fromkeys(drive.label for drive in self.drives))


def _heading(column: object) -> str:
    """A column's name as words, which can wrap.

    >>> _heading("test_rmse_mm"), _heading("r2_median")
    ('test RMSE (mm)', 'R² median')
    """
    words = re.sub(r"_(mm2?|pct)$", r" (\1)", str(column)).replace("_", " ")
    words = re.sub(r"\b(rmse|mae|sd|crps|gcn)\b", lambda found: found[0].upper(), words)
    return escape_markdown(
        re.sub(r"\b(r|mm)2\b", r"\1²", words).replace("r²", "R²").replace("(pct)", "(%)")
    )


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return escape_markdown(show(value))
    if np.isnan(value):
        return ""
    if 0 < abs(value) < 1e-3:
        return f"{value:.1e}"
    decimals = 3 if abs(value) < 10 else 2 if abs(value) < 1000 else 1
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")
