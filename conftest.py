"""Make nbval compare figures, by the numbers that `Page.figure` keeps beside each picture."""

import numpy as np
import pytest

TOLERANCE = 0.002  # of an axis' span
TRAINED_TOLERANCE = 0.05  # in cells whose numbers vary between processors
POINTS = 200


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    yield
    if getattr(item, "test_outputs", None) is not None:  # a cell that nbval has run
        trained = "nbval-ignore-output" in item.cell.metadata.get("tags", [])
        stored, drawn = figures(item.cell.outputs), figures(item.test_outputs)
        if found := list(differences(stored, drawn, trained)):
            raise pytest.fail.Exception("\n".join(["The figures differ.", *found]), pytrace=False)


def figures(outputs):
    """The plotted series of a cell's outputs, by figure and series."""
    return {
        f"{output['data']['text/plain']}, {name}": np.array(text.split(), dtype=float)
        for output in outputs
        for name, text in output.get("metadata", {}).get("plotted", {}).items()
    }


def differences(stored, drawn, trained):
    for name in sorted(stored.keys() ^ drawn.keys()):
        yield f"{name}: {'no longer drawn' if name in stored else 'not among the stored outputs'}"
    for name in sorted(stored.keys() & drawn.keys()):
        span, old, new = stored[name][0], stored[name][1:], drawn[name][1:]
        if trained and len(old) != len(new) and len(old) and len(new):
            old, new = resampled(old), resampled(new)  # training may stop at another epoch
        limit = span * (TRAINED_TOLERANCE if trained else TOLERANCE)
        if len(old) != len(new):
            yield f"{name}: {len(new)} values, not {len(old)}"
        elif (wrong := ~np.isclose(new, old, 0, limit, equal_nan=True)).any():
            yield f"{name}: {new[wrong][0]:g}, not {old[wrong][0]:g} within {limit:.2g}"


def resampled(values):
    return np.interp(np.linspace(0, 1, POINTS), np.linspace(0, 1, len(values)), values)
