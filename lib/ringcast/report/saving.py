"""Write a notebook's figures and tables as files."""

import io
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from ringcast.io.output import whole, write_csv


def save_figure(figure: Figure, name: str, folder: str | None) -> bytes:
    """Give the figure as a PNG, and write it as `name`.png and `name`.pdf if there is a folder."""
    png = io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None})
    if folder:
        with whole(Path(folder, f"{name}.png")) as draft:
            draft.write_bytes(png.getvalue())
        with whole(Path(folder, f"{name}.pdf")) as draft:
            figure.savefig(draft, metadata={"CreationDate": None})
    return png.getvalue()


def save_table(
    table: pd.DataFrame,
    name: str,
    folder: str,
    labels: Mapping[str, str],
    published: pd.DataFrame | None,
) -> None:
    """Write `name`.csv, with the paper's numbers by `model`, and a column for each label."""
    missing = {key: text for key, text in labels.items() if key not in table}
    if published is not None:
        table = table.join(published.set_index("model").add_prefix("published_"), on="model")
    write_csv(table.assign(**missing), Path(folder, f"{name}.csv"))
