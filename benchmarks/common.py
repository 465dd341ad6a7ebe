"""What the benchmarks share."""

import pandas as pd


def show(title, rows):
    """Print a table as Markdown, ready for docs/performance.md."""
    print(
        f"\n### {title}\n\n{pd.DataFrame(rows).to_markdown(index=False, floatfmt='.3g')}",
        flush=True,
    )
