"""Write files whole or not at all, and keep users' text as text."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from ringcast.errors import InputError


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Give a draft path, which replaces `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        draft = Path(folder, path.name)
        yield draft
        draft.replace(path)


def protect(inputs: Iterable[str | Path | None], outputs: Iterable[Path]) -> None:
    """Refuse to write over an input."""
    present = [path for path in inputs if path and Path(path).exists()]
    for output in outputs:
        if output.exists() and any(map(output.samefile, present)):
            raise InputError(
                f"{output} is an input, and would be overwritten. Choose another --out."
            )


def write_csv(table: pd.DataFrame, path: Path, digits: int = 6, caveat: str = "") -> None:
    """Write a table's columns as UTF-8, with no text that a spreadsheet would run.

    A `caveat` about the data is repeated in a last column, `data`.
    """
    if caveat:
        table = pd.concat([table, pd.Series(caveat, table.index, name="data")], axis=1)
    with whole(path) as draft:
        inert = table.rename(columns=_inert)
        for k in np.flatnonzero([dtype.kind == "O" for dtype in table.dtypes]):
            inert.isetitem(k, table.iloc[:, k].map(_inert))
        inert.to_csv(draft, index=False, float_format=f"%.{digits}g", lineterminator="\n")


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula and not re.fullmatch(r"-[\d.]+(e[-+]\d+)?", str(cell)) else cell


def escape_markdown(text: object) -> str:
    r"""Text that Markdown, HTML and MathJax all show as it is.

    >>> print(escape_markdown("<b>$x$ [28]"))
    &#60;b&#62;<span>&#36;</span>x<span>&#36;</span> &#91;28&#93;
    """
    plain = re.sub(
        r"[\\`*\[\]<>&|~$#!]|\b_|_\b", lambda m: f"&#{ord(m[0])};", " ".join(str(text).split())
    )
    # MathJax reads the page after the entities are decoded, but does not pair across elements.
    return re.sub(r"&#(36|92);", r"<span>\g<0></span>", plain)
