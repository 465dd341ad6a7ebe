"""Paper A: its steps, its models and its protocol, in the paper's order.

smoothing   Eq. 1       adjacency   Eq. 7-8             estimator   what the models share
emd         Eq. 2       gcn         Table 2             training    the networks' recipe
lags        Eq. 3       lstm        first baseline      stacking    many networks at once
pca         Eq. 4-6     boosting    second baseline     search      choosing settings
features    3.1.5       ensemble    Eq. 9               hindcast    the split and the scores
"""
