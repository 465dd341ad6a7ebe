"""The peers of paper A's models: the same layers, seeds and recipe, one fit at a time.

Each is a plain loop over torch's optimiser, scheduler, clipping and averaging, or over
`XGBRegressor`. Each takes `Examples` and a seed, and gives its validation loss and predictions.
"""

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel
from xgboost import XGBRegressor

from ringcast.paper_a.adjacency import chain
from ringcast.paper_a.gcn import GraphNetwork
from ringcast.paper_a.lstm import RecurrentNetwork, windows
from ringcast.paper_a.training import initial_weights


def gcn(examples, seed):
    rings, inputs = examples.X.shape
    return train(GraphNetwork(inputs, chain(rings)), examples.X, examples, seed, rate=5e-3)


def lstm(examples, seed, units, dropout, rate):
    network = RecurrentNetwork(examples.X.shape[1], units, dropout)
    return train(network, windows(examples.X), examples, seed, rate, batch_size=8)


def xgboost(examples, seed, **settings):
    y, training = scaled(examples), examples.training
    regressor = XGBRegressor(**settings, n_jobs=1, random_state=seed)
    predicted = regressor.fit(examples.X[training], y[training]).predict(examples.X)
    return np.mean((predicted - y)[examples.validation] ** 2), predicted


def scaled(examples):
    known = examples.y[examples.training]
    return (examples.y - known.min()) / np.ptp(known)


def follow(averages, weights, count):
    step = int(count) + 1
    torch._foreach_lerp_(averages, weights, 1 - min(0.999, (1 + step) / (10 + step)))


def train(network, inputs, examples, seed, rate, batch_size=None):
    initial_weights(network, seed)
    x, y = torch.tensor(inputs).float(), torch.tensor(scaled(examples)).float()
    training = torch.tensor(np.flatnonzero(examples.training))
    validation = torch.tensor(examples.validation)
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=1e-4, fused=True)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, "min", 0.5, 20, 0)
    averaged = AveragedModel(network, multi_avg_fn=follow).eval()
    least, best_epoch, kept = np.inf, 0, None
    for epoch in range(300):
        batches = [training]
        if batch_size:
            batches = training[torch.randperm(len(training))].split(batch_size)
        for rows in batches:
            optimiser.zero_grad()
            output = network(x[rows]) if batch_size else network(x)[rows]
            nn.functional.mse_loss(output, y[rows]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            averaged.update_parameters(network)
        with torch.no_grad():
            predicted = averaged(x)
        loss = float(((predicted - y)[validation] ** 2).mean())
        plateau.step(loss)
        if loss < least:
            least, best_epoch, kept = loss, epoch, predicted
        if epoch - best_epoch >= 50:
            break
    return least, kept.numpy()
