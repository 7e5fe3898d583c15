"""Training beside plain Lightning: a DataLoader, default Adam and the printed widths.

python -m tests.benchmarks vae                              # times
python -m tests.benchmarks.vae [--runs 20] [--device cuda]  # how often each recovers the simulation's order
"""

import argparse
import logging

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader, TensorDataset

from nosograph.embedding import DiagnosticVAE
from nosograph.embedding.architectures import RECIPES
from nosograph.embedding.networks import DiagnosticNetwork
from nosograph.embedding.recovery import score_run
from nosograph.embedding.simulation import CENTRES, CLUSTERS, draw_points
from tests.benchmarks.timing import Row, timed

EDGES = 9730
LABELS = np.unique(CLUSTERS, return_inverse=True)[1]


class Plain(pl.LightningModule):
    def __init__(self, recipe):
        super().__init__()
        self.network = DiagnosticNetwork(EDGES, 3, recipe, weight=0.5, margin=0, scale=1)

    def training_step(self, batch):
        x, labels = batch
        return self.network(x, labels, torch.randn(len(x), 2, device=self.device))["total"]

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters())


def plain_lightning(X, y, setting, epochs=None, seed=0, device="cpu"):
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    torch.manual_seed(seed)
    recipe, x = RECIPES["paper", setting], torch.from_numpy(X - X.mean(axis=0))
    module = Plain(recipe)
    loader = DataLoader(TensorDataset(x, torch.from_numpy(y)), recipe.batch_size, shuffle=True)
    pl.Trainer(accelerator=device, devices=1, max_epochs=epochs or recipe.epochs, barebones=True).fit(module, loader)
    return module.network.posterior(x)[0].detach().numpy()


def connectivity(points):
    """A smooth, curved map from the plane to 9,730 edges, with about the spread that a cohort's gives."""
    rng = np.random.default_rng(0)
    waves = np.sin(points @ rng.normal(0, 0.35, (2, 400)) + rng.uniform(0, 2 * np.pi, 400))
    return (0.3 + waves @ rng.normal(0, 0.005, (400, EDGES))).astype(np.float32)


def run():
    X = connectivity(draw_points("linear", 0, 0))
    DiagnosticVAE(epochs=1, device="cpu").fit(X, LABELS)  # lazy imports are nobody's training time
    _, plain = timed(plain_lightning, X, LABELS, "simulation")
    rows = []
    for architecture in ("paper", "compact"):
        _, seconds = timed(DiagnosticVAE(architecture=architecture, setting="simulation", device="cpu").fit, X, LABELS)
        rows.append(Row(f"VAE, one simulation run, {architecture}", seconds, "plain Lightning", plain))

    # One training fold of the paper's larger data set
    X, y = X[:276] + np.random.default_rng(0).normal(0, 0.2, (276, EDGES)).astype(np.float32), LABELS[:276]
    _, first = timed(plain_lightning, X, y, "nosology", epochs=1)
    _, eleven = timed(plain_lightning, X, y, "nosology", epochs=11)
    _, seconds = timed(DiagnosticVAE(device="cpu").fit, X, y)
    plain, note = first + 7.9 * (eleven - first), "the baseline's 80 epochs are extrapolated from 11"
    return [*rows, Row("VAE, one nosology fold, compact", seconds, "plain Lightning", plain, note)]


def recovered(model, scenario, number, device):
    truth = draw_points(scenario, number, 0)
    if model == "plain":
        z = plain_lightning(connectivity(truth), LABELS, "simulation", seed=number, device=device)
    else:
        vae = DiagnosticVAE(architecture=model, setting="simulation", seed=number, device=device)
        z = vae.fit_transform(connectivity(truth), LABELS)
    return score_run(z, truth, collapsed=False)["recovered"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    for model in ("compact", "paper", "plain"):
        for scenario in CENTRES:
            count = sum(recovered(model, scenario, number, options.device) for number in range(options.runs))
            print(f"{model}, {scenario}: {count} of {options.runs} runs recover the order", flush=True)
