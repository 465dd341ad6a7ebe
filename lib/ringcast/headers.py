"""What a column's header says: its role on a tunnel site, and its unit."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from ringcast.resources import load_toml

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0}
_UNIT = re.compile(r"[(\[]([^)\]]*)[)\]]$|[_/ ](mm|cm|m)$")


def with_role(headers: Iterable[str], role: str) -> list[str]:
    """The headers that `data/vocabulary.toml` gives this role.

    >>> with_role(["Ring.No", "[28]総推力32bit", "Total thrust (kN)"], "thrust")
    ['[28]総推力32bit', 'Total thrust (kN)']
    """
    return [header for header in headers if _vocabulary()[role].search(_split(header)[0])]


def unit_of(header: str) -> str | None:
    """The unit that ends a header, in lower case, if there is one."""
    return _split(header)[1]


@cache
def _vocabulary() -> dict[str, re.Pattern[str]]:
    return {role: re.compile("|".join(forms)) for role, forms in load_toml("vocabulary").items()}


def _split(header: str) -> tuple[str, str | None]:
    text = re.sub(r"^\[\d+\]", "", unicodedata.normalize("NFKC", header).lower().strip())
    unit = _UNIT.search(text)
    words = re.sub(r"[\s._-]+", " ", _UNIT.sub("", text)).strip()
    return words, (unit[1] or unit[2] or "").strip() or None if unit else None
