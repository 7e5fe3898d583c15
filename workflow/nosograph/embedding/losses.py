"""The terms of the paper's objective. Each sums over edges or latent dimensions and averages over subjects."""

import torch
from torch import Tensor
from torch.nn import functional


def reconstruction(x: Tensor, decoded: Tensor) -> Tensor:
    """½‖x − x̂‖²: a Gaussian decoder of unit variance."""
    return functional.mse_loss(decoded, x, reduction="sum") * (0.5 / len(x))


def classification(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy of q(c|z) against the diagnosis."""
    return functional.cross_entropy(logits, labels)


def clustering(z: Tensor, logits: Tensor, centres: Tensor) -> Tensor:
    """Σ_c q(c|z)·½‖z − μ_c‖²."""
    return (logits.softmax(1).unsqueeze(2) * (z.unsqueeze(1) - centres).square()).sum() * (0.5 / len(z))


def entropy(log_variance: Tensor) -> Tensor:
    """−½ Σ log σ²."""
    return log_variance.sum() * (-0.5 / len(log_variance))


def standard_normal_divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL(q(z|x) ‖ N(0, I)), for the semi-supervised baseline."""
    return (mean.square() + log_variance.exp() - 1 - log_variance).sum() * (0.5 / len(mean))


def contrastive(projected: Tensor, labels: Tensor, margin: float) -> Tensor:
    """Mean over pairs at distance D: ½D² within a diagnosis, ½·max(0, margin − D)² between diagnoses."""
    n = len(labels)
    members = functional.one_hot(labels).to(projected.dtype)
    sizes = members.sum(0)
    # A group's squared pair distances add up to its size times its scatter, so no pair need be formed.
    scatter = (projected - members @ ((members / sizes.clamp(min=1)).T @ projected)).square().sum(1)
    total = scatter @ sizes[labels]
    if margin > 0 and n > 1:
        first, second = torch.triu_indices(n, n, 1, device=labels.device)
        shortfall = (margin - torch.pdist(projected)).relu()
        total = total + shortfall.square() @ (labels[first] != labels[second]).to(projected.dtype)
    return total / max(n * (n - 1), 1)
