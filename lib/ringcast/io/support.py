"""Which inputs hold the ground up: the pressure on the face, and the grout behind the lining."""

import re
from dataclasses import replace

from ringcast.drive import Drive
from ringcast.io.headers import plain, roles, words

_PLACE = (
    r"\b(face|earth|soil|chamber|bulkhead|plenum|slurry|support(ing)?|confin\w+|epb|bubble|cushion)"
)
_PRESSURE = r"(press|\bpres\b|\bp\b|\bm?bar\b|\b[km]pa\b)"
_SUPPORT = re.compile(
    rf"^(?=.*{_PLACE})(?=.*{_PRESSURE})|face ?support|^(pressure|epb?|[fg]p|gv|p ?f)( ?\d*)$"
    r"|grout|back ?fill|mortar|annul(us|ar)|tail ?(void|skin)? (inject|fill)|^injection (vol|press)"
    r"|土[压壓圧]|[仓舱倉艙]内?[压壓]|([仓舱倉艙]|泥水|切口|掌子面|开挖面|工作面|支护|支撑|切羽).*[压壓圧]"
    r"|[注压壓灌][浆漿]|[浆漿]液|砂浆|^浆量|[充回]填|填充|裏込"
)
# More of these is not more support.
_OTHER = re.compile(
    r"\b(deficit|short(fall|age)|loss|lost|drop|dev(iation)?|std?|sd|varia\w+|fluctuation|error"
    r"|coefficient|pore|time|delay|temp(erature)?|grease|strength|modulus|cohesion)\b"
    r"|损失|不足|欠|[偏准方]差|压降|波动|侧压力?系数|孔隙|时间|温度|油脂|压缩"
)


def is_support(header: str) -> bool:
    """Whether a header names a face pressure, or an amount or pressure of grout.

    >>> [is_support(h) for h in ("Pressure (face)", "同步注浆量", "Grout deficit", "Jack pressure")]
    [True, True, False, False]
    """
    with_brackets = words(re.sub(r"[()\[\]【】]", " ", plain(header)))
    if _OTHER.search(with_brackets) or "settlement" in roles(header):
        return False
    return bool(_SUPPORT.search(with_brackets) or _SUPPORT.search(words(header)))


def with_support(drive: Drive) -> Drive:
    """The drive, with every input that `is_support` added to its `support`."""
    found = [name for name in drive.inputs if name not in drive.support and is_support(str(name))]
    return replace(drive, support=(*drive.support, *found)) if found else drive
