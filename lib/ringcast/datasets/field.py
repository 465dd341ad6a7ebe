"""Measured drives that others published. They carry no licence, so the project holds no copy."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pooch
import requests

from ringcast.drive import Drive
from ringcast.errors import InputError
from ringcast.io.assemble import read
from ringcast.resources import load_toml
from ringcast.site import Site

VARIABLE = "RINGCAST_FIELD_DATA"
FILES = load_toml("field")


def fetch(name: str) -> Path:
    """A file of `data/field.toml`: from the folder that the variable names, or else its origin."""
    if folder := os.environ.get(VARIABLE):
        if not (path := Path(folder, name)).is_file():
            raise InputError(f"{VARIABLE} names {folder}, which has no {name}.")
        return path
    url, checksum = FILES[name]["url"], FILES[name]["sha256"]
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, checksum, Path(name).name, pooch.os_cache("ringcast")))
    except requests.RequestException:
        raise InputError(
            f"Cannot download {url}. If you are offline, set {VARIABLE} to a folder that holds"
            f" it as {name}; data/field.toml lists all the files."
        ) from None
    except ValueError:
        raise InputError(f"{url} does not match its pinned checksum, so it was not kept.") from None


def line3() -> Drive:
    """The Line 3 drive, with readings at its surveyed rings only."""
    return read(fetch("line3-left.csv"))


def line3_as_filed() -> Drive:
    """The same drive with its interpolated rows taken for readings, which they are not."""
    drive, table = line3(), pd.read_csv(fetch("line3-left.csv"), index_col=0)
    return replace(drive, settlement=table["地表沉降"].set_axis(drive.position))


def markers() -> list[Drive]:
    """The 26 marker series, by date."""
    return [read(fetch(name)) for name in FILES if name.startswith("markers/")]


def akan() -> Site:
    """The crown of 63 sections of the Akan tunnel: a mined tunnel, and points inside it."""
    headers = {"計測日時": "time", "切羽TD": "face", "沈下量1": "settlement_mm"}
    places, parts = {}, []
    for name in (name for name in FILES if name.startswith("akan/")):
        table = pd.read_csv(fetch(name), encoding="cp932", skiprows=3, index_col=False)
        places[marker := Path(name).stem] = table["TD(m)"].mode()[0]
        parts.append(table[[*headers]].rename(columns=headers).assign(marker=marker))
    readings = pd.concat(parts).dropna(subset="settlement_mm").drop_duplicates(["marker", "time"])
    readings["time"] = pd.to_datetime(readings["time"])
    return Site(pd.DataFrame({"position": places}), readings, kind="chainage", name="Akan")


def troughs() -> dict[str, pd.DataFrame]:
    """Three half-troughs that ASREpy credits to Franza and DeJong, as tables of one section."""
    columns = ["Offset (m)", "Settlement (mm)"]
    names = [name for name in FILES if name.startswith("troughs/")]
    return {Path(name).stem: pd.read_csv(fetch(name), names=columns) for name in names}
