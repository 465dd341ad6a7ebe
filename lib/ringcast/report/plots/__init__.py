"""Figures. Each function takes results and returns a matplotlib Figure."""
