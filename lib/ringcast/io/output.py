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
def staged(folder: Path) -> Iterator[Path]:
    """Give a draft folder, whose files move into `folder` only if the block ends without error."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
        yield Path(draft)
        for file in sorted(Path(draft).iterdir()):
            file.replace(folder / file.name)


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Give a draft path, which replaces `path` only if the block ends without an error."""
    with staged(path.parent) as draft:
        yield draft / path.name


def first_line(path: Path) -> str:
    """The start of a file that may be anything, to see whether ringcast wrote it."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(10_000).rstrip()


def not_ours(path: Path) -> InputError:
    """The refusal to replace a file that ringcast did not write."""
    return InputError(
        f"{path} would be overwritten, and is not as ringcast wrote it. Move it, or choose another"
        " --out."
    )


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
        text = inert.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")
        # Excel takes a file for UTF-8 only if it starts with a byte order mark.
        draft.write_bytes(text.encode("utf-8" if text.isascii() else "utf-8-sig"))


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
