"""A companion to two papers on the settlement that a tunnelling shield causes."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ringcast.drive import Drive
    from ringcast.errors import InputError
    from ringcast.forecasting.backtest import backtest
    from ringcast.forecasting.forecast import forecast
    from ringcast.io.assemble import read
    from ringcast.monitoring.monitor import monitor
    from ringcast.parallel import workers
    from ringcast.selection.select import select

__all__ = ["Drive", "InputError", "backtest", "forecast", "monitor", "read", "select", "workers"]

# torch-geometric imports a progress widget that we never show.
warnings.filterwarnings("ignore", "IProgress not found")
# joblib takes a worker that has imported torch for one that leaks, and replaces it at no loss.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")

_HOMES = {
    "Drive": "drive",
    "InputError": "errors",
    "backtest": "forecasting.backtest",
    "forecast": "forecasting.forecast",
    "monitor": "monitoring.monitor",
    "select": "selection.select",
    "workers": "parallel",
    "read": "io.assemble",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `ringcast --help` does not wait for pandas.
    if name in _HOMES:
        return getattr(import_module(f"ringcast.{_HOMES[name]}"), name)
    if name == "bngr":
        return import_module("ringcast.bngr")
    raise AttributeError(f"module 'ringcast' has no attribute {name!r}")
