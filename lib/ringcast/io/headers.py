"""What a column's header says: its role on a tunnel site, and its unit."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from ringcast.resources import load_toml

POSITIONS = ("ring", "chainage", "position", "date", "day")  # in order of precedence

_VOCABULARY = load_toml("vocabulary")
CELLS = {
    kind: re.compile("|".join(forms), re.I) for kind, forms in _VOCABULARY.pop("cells").items()
}
_ROLES = {role: re.compile("|".join(forms)) for role, forms in _VOCABULARY.items()}
BRACKETS = re.compile(r"[(\[【]([^)\]】]*)[)\]】]")
_SPELLINGS = {
    r"毫米|millimet(er|re)s?": "mm",
    r"厘米|centimet(er|re)s?": "cm",
    r"\bm ?(a?od|pd|ahd|a?m?sl|rl)\b": "m",  # above a datum
    r"微米|micromet(er|re)s?|microns?|\bum\b": "μm",
    r"分米|decimet(er|re)s?": "dm",
    r"英寸|\binch(es)?\b": "(in)",
    r"英尺|\bf(ee|oo)t\b": "ft",
    r"(?<![千纳丝])米|\bmet(er|re)s?\b": "m",
}
_LENGTHS = "mm|cm|m|ft|μm|dm"
_LENGTH = rf"(?<![a-z0-9])(?<!\d )((?:{_LENGTHS})(?: ?(?:/|per) ?\w+)?)(?![a-z0-9])"


def plain(text: object) -> str:
    """Text on one line, with full-width forms and the Unicode minus made ordinary."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).replace("−", "-").split())


@cache
def words(header: str) -> str:
    """A header in lower case, without brackets, a trailing unit or punctuation."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", BRACKETS.sub(" ", plain(header))).lower()
    return re.sub(r"[ /,]*(?<![a-z])(mm|cm|m)$|/环$", "", re.sub(r"[\s._:-]+", " ", text).strip())


@cache
def roles(header: str) -> frozenset[str]:
    """The roles that `data/vocabulary.toml` gives a header.

    >>> sorted(roles("Settlement (mm/d)")), sorted(roles("[0]管片号码"))
    (['derived', 'rate', 'settlement'], ['ring'])
    """
    found = {role for role, pattern in _ROLES.items() if pattern.search(words(header))}
    remarks = [words(inside) for inside in BRACKETS.findall(plain(header))]
    if re.search("/|per", unit_of(header) or "") or any(map(_ROLES["derived"].search, remarks)):
        found.add("derived")
    if re.search("/|per", unit_of(header) or ""):
        found.add("rate")
    if unit_of(header) and words(header) == "total":
        found.add("settlement")
    if "settlement" not in found or found & {"marker", "date", "ring"}:
        found -= {"settlement", "derived", "cutter_head"}
    return frozenset(found)


def with_role(headers: Iterable[str], *wanted: str) -> list[str]:
    """The headers that have one of these roles.

    >>> with_role(["Ring.No", "[28]総推力32bit", "Total thrust (kN)"], "thrust")
    ['[28]総推力32bit', 'Total thrust (kN)']
    """
    return [header for header in headers if roles(header).intersection(wanted)]


def unit_of(header: str) -> str | None:
    """The length, or length per time, that a header gives as its unit.

    >>> [unit_of(h) for h in ("沉降（厘米）", "Settlement_mm", "Settlement at 5 m", "S (m, down)")]
    ['cm', 'mm', None, 'm']
    """
    text = plain(header).lower().replace("_", " ")
    for spelling, unit in _SPELLINGS.items():
        text = re.sub(spelling, unit, text)
    for inside in BRACKETS.findall(text)[::-1]:
        if found := re.search(rf"{_LENGTH}|^\(?in\.?$", inside):
            return found[0].strip("(.")
    found = re.search(_LENGTH + "$", BRACKETS.sub("", text).strip())
    return found[0] if found else None
