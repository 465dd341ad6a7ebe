"""The table in a file: its sheet, its date, and its rows without totals and notes."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from ringcast.errors import InputError
from ringcast.io import cells, header_rows, units
from ringcast.io.files import sheets
from ringcast.io.header_rows import Header, Row
from ringcast.io.headers import CELLS, POSITIONS, plain, roles, with_role
from ringcast.io.sheet import Sheet
from ringcast.phrases import some


@dataclass(frozen=True)
class Table:
    """Cells under their headers, indexed by the row numbers that a spreadsheet would show.

    Attributes:
        name: Of the file, and of the sheet if several are read.
        titles: The text above the headers.
        dated: The dates written in the titles, or else in the sheet's or the file's name.
    """

    name: str
    cells: pd.DataFrame
    decimal: str | None = None
    titles: list[str] = field(default_factory=list)
    dated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def unit(self) -> str | None:
        """The unit that the titles give for the settlement."""
        return units.of_titles(self.titles, self.holds_levels) or (
            "m" if self.holds_levels else None
        )

    @property
    def holds_levels(self) -> bool:
        """Whether a title speaks of levels, and no title or header of settlement."""
        is_named = re.search(units.LEVELS, " ".join(self.titles))
        return bool(is_named) and not with_role([*self.titles, *self.cells], "settlement")


def load(path: Path, sheet: str | None, decimal: str | None, settlement: bool) -> list[Table]:
    """The table in a file. Of a workbook's sheets, the one with a position and a `settlement`;
    or all such sheets, if each is the report of another day.
    """
    found = [
        (each, header) for each in sheets(path, sheet) if (header := header_rows.find(each.head))
    ]
    if not found:
        raise InputError("It holds no rows of numbers under a header.")
    placed = [pair for pair in found if with_role(pair[1].names, "marker", *POSITIONS)]
    best = [pair for pair in placed if settlement and with_role(pair[1].names, "settlement")]
    if len(best) > 1:
        # A dated sheet with other headers is read too, so that it is refused and not passed over.
        dated = [pair for pair in placed if pair in best or any(_dated(*pair, ""))]
        for source in (1, 0):  # the sheets' names, or else their titles
            days = [_dated(*pair, "")[source] for pair in dated]
            if all(days) and len({*map(tuple, days)}) == len(dated):
                return [
                    replace(_table(f"{path.name}, sheet {s.name}", s, header, decimal), dated=day)
                    for (s, header), day in zip(dated, days, strict=True)
                ]
    if len(best) > 1:
        names = [each.name for each, _ in best]
        raise InputError(f"Sheets {names} each hold settlement. Choose one with --sheet.")
    chosen, header = (best or placed or found)[0]
    table = _table(path.name, chosen, header, decimal)
    if len(found) > 1:
        table.notes.insert(0, f"Sheet {chosen.name!r} was read.")
    return [table]


def from_frame(frame: pd.DataFrame, decimal: str | None) -> Table:
    """A DataFrame as a table. Its index is a column if it has a name or holds dates."""
    named = any(name is not None and name not in frame for name in frame.index.names)
    frame = frame.reset_index(drop=not (named or isinstance(frame.index, pd.DatetimeIndex)))
    names = _distinct([cells.label(name) for name in frame.columns])
    columns = {}
    for name, (_, column) in zip(names, frame.items(), strict=True):
        columns[name] = column.astype(float if column.dtype.kind in "iufb" else object)
    body = pd.DataFrame(columns).set_axis(range(1, len(frame) + 1))
    return Table("DataFrame", body.dropna(how="all"), decimal)


def _dated(sheet: Sheet, header: Header, file: str) -> list[list[str]]:
    """The dates in the titles, in the sheet's name and in the file's."""
    compact = r"(?<!\d)(20\d\d)_?([01]\d)_?([0-3]\d)(?!\d)"
    titles = [t for t in header.titles if not re.match(r"(?i)\W*(base|initial|start|初始|开工)", t)]
    texts = [re.sub(compact, r"\1-\2-\3", plain(t)) for t in (" ".join(titles), sheet.name, file)]
    return [[match[0] for match in cells.DAY.finditer(text)] for text in texts]


def _distinct(names: list[str]) -> list[str]:
    names = [name or f"column {k + 1}" for k, name in enumerate(names)]
    counts = Counter(names)
    return [f"{name} [{k + 1}]" if counts[name] > 1 else name for k, name in enumerate(names)]


def _table(file: str, sheet: Sheet, header: Header, decimal: str | None) -> Table:
    marks = cells.decimal_marks(cell for row in sheet.head[header.skip :] for cell in row)
    decimal = decimal or (marks.pop() if len(marks) == 1 else None)
    body = sheet.body(header.skip, decimal or ".").dropna(how="all")
    body.index += header.skip + 1
    width = max(map(len, sheet.head[: header.skip]), default=body.shape[1])
    if sheet.ragged and (extra := body.iloc[:, width:].notna().any(axis=1)).any():
        raise InputError(f"Row {extra.idxmax()} has more cells than the header.")
    unnamed = [k for k, name in enumerate(header.names) if not name and body[k].isna().all()]
    names = _distinct(header.names)
    body = body.set_axis(names, axis=1).drop(columns=[names[k] for k in unnamed])
    for (top, column), (bottom, _) in sheet.merged:
        name = names[column] if top >= header.skip and column < len(names) else ""
        if name in body and top + 1 in body.index and with_role([name], "marker", *POSITIONS):
            body.loc[top + 1 : bottom + 1, name] = body.loc[top + 1, name]

    labels = _label_rows(body)
    for row in labels[labels < body.index.drop(labels).max()] if len(labels) < len(body) else ():
        if any(CELLS["drive"].search(plain(cell)) for cell in body.loc[row].dropna()):
            raise InputError(
                f"Row {row} starts another drive. Save each of the two drives by itself."
            )
    _check_repeated_headers(body.loc[labels], names, sheet.head[: header.skip])
    formulas = pd.Index(sheet.uncalculated).difference(labels)
    formulas = formulas[formulas > header.skip]
    if len(formulas) > 1 or formulas.isin(body.index).any():  # a lone row of them is a total
        raise InputError(
            f"Rows {some(formulas)} hold formulas with no stored value. Open the workbook in a"
            " spreadsheet and save it."
        )
    notes = []
    if len(labels):
        notes.append(f"Rows that hold totals, notes or a header were set aside: {some(labels)}.")
    dated = next(filter(None, _dated(sheet, header, file)), [])
    return Table(file, body.drop(index=labels), decimal, header.titles, dated, notes)


def _check_repeated_headers(rows: pd.DataFrame, names: list[str], head: list[Row]) -> None:
    """Refuse a header lower down that gives a settlement column another name or unit."""
    known = {cells.label(cell) for line in head for cell in line}
    for row, line in rows.iterrows():
        texts = line.dropna().map(cells.label)
        if texts.iloc[0] not in known:  # a total or a note
            continue
        for name, text in texts.items():
            column = names.index(name)
            above = [cells.label(each[column]) for each in head if column < len(each)]
            if text not in above and with_role([name, text], "settlement"):
                raise InputError(
                    f"Row {row} heads column {name!r} anew as {text!r}. Save each table by itself."
                )


def _label_rows(body: pd.DataFrame) -> pd.Index:
    """Rows that begin with a word where a value belongs: totals, footnotes, a repeated header."""
    found = []
    for name in body.columns[:3]:
        column = body[name]
        if column.dtype.kind in "iufbM":
            continue
        is_word = cells.usual_kind(column) == "text"
        unique = pd.Series(column.dropna().unique()).astype(str)
        words = unique[unique.str.contains(r"^\W*[^\W\d]")]
        if is_word:
            words = words[words.map(lambda word: bool(CELLS["summary"].fullmatch(plain(word))))]
        for row in column.index[column.isin(words)]:
            text = plain(column[row]).rstrip(":")
            total = CELLS["summary"].fullmatch(text) and (name == body.columns[0] or not is_word)
            total = total and not ("marker" in roles(name) and re.search(r"\d$", text))
            alone = not is_word and cells.kind(text) == "text" and not re.match(r"\w?\d+\w?$", text)
            if total or text == name or (alone and _only_words(body.loc[row])):
                found.append(row)
    return pd.Index(sorted(set(found)))


def _only_words(row: pd.Series) -> bool:
    return "number" not in map(cells.kind, row.tolist())
