"""Running the notebooks."""
