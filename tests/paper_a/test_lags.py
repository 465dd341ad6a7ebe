import pandas as pd

from ringcast.paper_a.lags import lagged


def test_lags_count_readings_not_rings():
    lags = lagged(pd.Series([1.0, 2.0, 3.0, 4.0], [5, 10, 40, 45]))
    assert lags.loc[45].tolist() == [3.0, 2.0, 1.0]
