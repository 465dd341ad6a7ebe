"""Plots, sentences and HTML. They compute nothing."""
