"""Show a notebook's results, each labelled with the data that it came from."""

import html
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ringcast.drive import Drive
from ringcast.io.output import escape_markdown
from ringcast.phrases import show
from ringcast.report import checks, gallery
from ringcast.report.formatting import markdown_table
from ringcast.report.plots.style import stamp
from ringcast.report.plotted import plotted
from ringcast.report.saving import save_figure, save_table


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

    def answer(self, sentences: Iterable[str], alarms: Iterable[str] = ()) -> None:
        """Show plain sentences under the data's label, and any `alarms` in bold above it."""
        first = [f"**{escape_markdown(alarm)}**" for alarm in alarms]
        label = f"**Data: {escape_markdown(self._label())}.**"
        self.say("\n\n".join([*first, label, *map(escape_markdown, sentences)]))

    def verdict(self, colour: str, sentences: Iterable[str]) -> None:
        """Show plain sentences in a box that the page's style makes red, amber or green."""
        lines = [f"<p>{html.escape(sentence)}</p>" for sentence in sentences]
        box = f'<div class="verdict {colour} tex2jax_ignore">{"".join(lines)}</div>'
        display({"text/html": box, "text/plain": colour}, raw=True)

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
        """Show a figure and save it as PNG and PDF. `origin` replaces the data's label."""
        label = origin or self._label()
        protocol = f"{self.protocol} protocol | " if self.protocol and not origin else ""
        stamp(figure, protocol + label, warn="simulated" in label)
        png = save_figure(figure, name, self.out)
        caption = gallery.caption(name)
        unseen = {"image/png": {"width": 760, "alt": caption or name}, "plotted": plotted(figure)}
        display({"image/png": png, "text/plain": name}, raw=True, metadata=unseen)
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
            save_table(table, name, self.out, labels, beside)
        if show:
            notes = [gallery.caption(name)]
            notes += [
                f"{key.capitalize()}: {escape_markdown(text)}" for key, text in labels.items()
            ]
            notes += [f"First {show} of {len(table):,} rows" if len(table) > show else ""]
            caption = ". ".join(filter(None, notes))
            self.say(f"{markdown_table(table.head(show))}\n\n*{caption}.*")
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
        if checks.are_stand_ins(self.drives):
            print(checks.comparison(what, values, stored, tolerance))

    def _label(self) -> str:
        return self.origin or "; ".join(dict.fromkeys(drive.label for drive in self.drives))
