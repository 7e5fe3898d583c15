"""A small 1-D convolutional network on the time series: Table 1's deep baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import nn

from nosograph.classification.validation import Fit, Learner, Split
from nosograph.connectivity.subject import segments
from nosograph.harmonization import SiteDesign

EPOCHS, BATCH, LONGEST_CROP, CHANNELS = 40, 32, 64, 32


def _network(regions: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv1d(regions, CHANNELS, 5, padding=2),
        nn.ReLU(),
        nn.Conv1d(CHANNELS, CHANNELS, 5, padding=2),
        nn.ReLU(),
        nn.AdaptiveAvgPool1d(1),
        nn.Flatten(),
        nn.Linear(CHANNELS, 1),
    )


def _pieces(subject: Any) -> list[torch.Tensor]:
    """`(regions, time)` for each gap-free piece."""
    return [torch.tensor(piece.T, dtype=torch.float32) for piece in segments(subject)]


@dataclass(frozen=True)
class ConvolutionalModel:
    parameters: dict[str, np.ndarray]

    @torch.no_grad()
    def score(self, subjects: Sequence[Any], design: SiteDesign | None = None) -> np.ndarray:
        network = _network(self.parameters["0.weight"].shape[1])
        network.load_state_dict({name: torch.tensor(value) for name, value in self.parameters.items()})
        return np.array(
            [
                np.average([network(piece[None]).item() for piece in pieces], weights=[p.shape[1] for p in pieces])
                for pieces in map(_pieces, subjects)
            ]
        )

    def harmonizes(self, site: np.ndarray) -> np.ndarray:
        return np.zeros(len(site), bool)

    def edge_weights(self) -> np.ndarray:
        return np.zeros(0)

    def to_state(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


class ConvolutionalLearner(Learner):
    """Trains on random crops of equal length, so that scan length cannot be learned. ComBat does not apply."""

    def __init__(self, subjects: Sequence[Any], seed: int) -> None:
        self.subjects, self.seed = subjects, seed
        self.longest = [max(_pieces(subject), key=lambda piece: piece.shape[1]) for subject in subjects]

    def fit(self, split: Split, labelings: np.ndarray) -> Fit:
        models = [self._train(np.flatnonzero(split.train), positive) for positive in labelings]
        held_out = [self.subjects[row] for row in np.flatnonzero(split.test).tolist()]
        scores = np.array([model.score(held_out) for model in models])
        return Fit(models[0], scores, scores[0] > 0)

    def _train(self, rows: np.ndarray, positive: np.ndarray) -> ConvolutionalModel:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        rng = np.random.default_rng(self.seed)
        network = _network(len(self.longest[0]))
        generator = torch.Generator().manual_seed(self.seed)
        for parameter in network.parameters():
            if parameter.dim() > 1:
                nn.init.xavier_uniform_(parameter, generator=generator)
            else:
                nn.init.zeros_(parameter)
        network.to(device)
        optimiser = torch.optim.AdamW(network.parameters(), lr=2e-3, weight_decay=0.1)
        balance = torch.tensor((~positive[rows]).sum() / max(positive[rows].sum(), 1), device=device)
        loss = nn.BCEWithLogitsLoss(pos_weight=balance)
        crop = min(LONGEST_CROP, *(self.longest[row].shape[1] for row in rows))
        for _ in range(EPOCHS):
            for batch in np.array_split(rng.permutation(rows), -(-len(rows) // BATCH)):
                pieces = [self.longest[row] for row in batch]
                crops = [piece.narrow(1, int(rng.integers(piece.shape[1] - crop + 1)), crop) for piece in pieces]
                labels = torch.tensor(positive[batch], dtype=torch.float32, device=device)
                optimiser.zero_grad()
                loss(network(torch.stack(crops).to(device))[:, 0], labels).backward()
                optimiser.step()
        return ConvolutionalModel({name: value.cpu().numpy() for name, value in network.state_dict().items()})
