"""Simulators, stand-ins, the papers' printed numbers and the field download."""
