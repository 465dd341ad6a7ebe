"""Paper B: Bayesian nonparametric general regression (BNGR), which picks the inputs that matter.

estimators   Eq. 3-14   GRNN and BNGR
kernel       Eq. 3, 9   the compiled loops: kernel weights, Omega and S(v1)
evidence     Eq. 16     likelihood and evidence, from Omega and S
subsets      Eq. 15     the search, and each subset's plausibility
sensitivity  Eq. 18-19  one input at a time
holdout                 training and test rows
screening               narrowing a wide log, which the paper has no need of
"""

from ringcast.bngr.estimators import BNGR, GRNN
from ringcast.bngr.subsets import inclusion, search

__all__ = ["BNGR", "GRNN", "inclusion", "search"]
