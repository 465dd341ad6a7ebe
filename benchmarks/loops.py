"""The peers of the batched networks: the same recipe as a plain loop over torch's own layers."""

from itertools import pairwise, product

import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel
from torch_geometric.nn import GCNConv

from ringcast.paper_a.recurrent import windows


class Graph(nn.Module):
    def __init__(self, inputs, rings):
        super().__init__()
        self.edges = torch.tensor([p for i in range(rings - 1) for p in ((i, i + 1), (i + 1, i))]).T
        self.layers = nn.ModuleList(
            GCNConv(a, b, cached=True) for a, b in pairwise((inputs, 64, 32, 16))
        )
        self.linear = nn.Linear(16, 1)

    def forward(self, x, rows):
        for layer in self.layers:
            x = layer(x, self.edges).relu()
        return self.linear(x)[rows, 0]


class Sequence(nn.Module):
    def __init__(self, inputs, units, dropout):
        super().__init__()
        self.lstm, self.gru = (
            nn.LSTM(inputs, units, batch_first=True),
            nn.GRU(units, units, batch_first=True),
        )
        self.attention = nn.Sequential(nn.Linear(units, units), nn.Tanh(), nn.Linear(units, 1))
        self.dropout, self.linear = nn.Dropout(dropout), nn.Linear(units, 1)

    def forward(self, x, rows):
        states = self.gru(self.dropout(self.lstm(x[rows])[0]))[0]
        return self.linear(self.dropout((self.attention(states).softmax(1) * states).sum(1)))[:, 0]


def train(network, inputs, problem, rate, batch):
    torch.set_num_threads(1)  # as ringcast does for each batch
    x, y = torch.tensor(inputs).float(), torch.tensor(problem.scaled_target).float()
    fit, tune = torch.tensor(problem.fit).nonzero()[:, 0], torch.tensor(problem.tune)
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=1e-4, fused=True)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, "min", 0.5, 20, 0)

    def follow(old, new, steps):
        torch._foreach_lerp_(old, new, 1 - min(0.999, (2 + int(steps)) / (11 + int(steps))))

    averaged, best = AveragedModel(network, multi_avg_fn=follow).eval(), (float("inf"), 0, None)
    for epoch in range(300):
        for rows in fit[torch.randperm(len(fit))].split(batch):
            optimiser.zero_grad()
            nn.functional.mse_loss(network(x, rows), y[rows]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            averaged.update_parameters(network)
        with torch.no_grad():
            predicted = averaged(x, slice(None))
        plateau.step(loss := float(((predicted - y)[tune] ** 2).mean()))
        best = min(best, (loss, epoch, predicted), key=lambda each: each[0])
        if epoch - best[1] >= 50:
            break
    return best[0], problem.to_mm(best[2].numpy())


class GCN:
    def fit(self, *problems):
        for problem in problems:
            torch.manual_seed(problem.seed)
            rings, inputs = problem.features.shape
            train(Graph(inputs, rings), problem.features, problem, 5e-3, rings)


class Recurrent:
    def __init__(self, grid=None):
        self.grid = grid or list(product((32, 64, 128), (0.2, 0.3, 0.5), (1e-4, 5e-4, 1e-3)))
        self.searches = len(self.grid) > 1

    def fit(self, *problems):
        self.predictions_ = []
        for problem in problems:
            trials = {}
            for units, dropout, rate in self.grid:
                torch.manual_seed(problem.seed)
                network = Sequence(problem.features.shape[1], units, dropout)
                trials[units, dropout, rate] = train(
                    network, windows(problem.features), problem, rate, 8
                )
            self.best = min(trials, key=lambda settings: trials[settings][0])
            self.predictions_.append(trials[self.best][1])
        return self

    def tuned(self):
        return Recurrent([self.best])
