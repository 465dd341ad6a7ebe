"""One marker's readings in time, forecast by the site model."""

import numpy as np
import pandas as pd

from ringcast.arrays import Floats
from ringcast.drive import Drive
from ringcast.forecasting.forecasters import Forecaster
from ringcast.monitoring.mixture import Mixture
from ringcast.monitoring.model import SiteModel
from ringcast.monitoring.movement import BREAKING_AWAY, movement
from ringcast.site import BY_TIME, Site


def is_in_time(drive: Drive) -> bool:
    """Whether a drive is a series by date or by day."""
    return drive.position.name in BY_TIME or isinstance(drive.position, pd.DatetimeIndex)


def fitted(drive: Drive) -> SiteModel:
    """The site model of a drive's readings."""
    readings = pd.DataFrame(
        {"marker": "", "time": drive.distance, "settlement_mm": drive.settlement}
    )
    down = "negative" if drive.downward < 0 else "positive"
    site = Site(pd.DataFrame(index=[""]), readings.dropna(), stated_down=down)  # type: ignore[arg-type]
    return SiteModel().fit(site)


def is_breaking_away(drive: Drive) -> bool:
    """Whether the marker has begun to move faster than it did."""
    return bool(movement(fitted(drive))["status"].iloc[0] == BREAKING_AWAY)


def ahead(drive: Drive, days: Floats) -> Mixture:
    """The distribution of the marker's reading on each of some days after its last."""
    model = fitted(drive)
    return Mixture.joined([model.predict(day) for day in np.asarray(days)])


def forecasters(drive: Drive, level: float) -> dict[str, Forecaster]:
    """The default forecaster for a series in time that has no inputs; none for another drive."""

    def retrace(drive: Drive, rows: range, lead: int, seed: int) -> pd.DataFrame:
        band = fitted(drive).retrace(lead).take(np.array(rows) - lead).band(level)
        return band.set_axis(drive.settlement.dropna().index[rows])

    return {"ringcast": retrace} if is_in_time(drive) and drive.inputs.columns.empty else {}
