"""What to say of a method's record on a site's own past."""

COVERAGE_SLACK = 0.07  # by which a band may fall short of its level before it is called narrow


def cautions_for(is_no_better: bool, coverage: float, level: float) -> list[str]:
    """The warnings that a record calls for, as sentences."""
    said = {
        "The method has done no better here than the last reading.": is_no_better,
        "The band held too few, so take it as too narrow.": coverage < level - COVERAGE_SLACK,
    }
    return [caution for caution, holds in said.items() if holds]
