"""Layer-wise relevance propagation through an encoder."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn


@torch.no_grad()
def propagate(encoder: nn.Sequential, x: Tensor, directions: NDArray, epsilon: float = 1e-6) -> NDArray:
    """Relevance for each unit of input, by the ε-rule; multiplied by the input, it is the input's relevance.

    The output explained is each subject's position along its direction, (subjects, 2). Leaving out the last product
    lets the caller pass relevance on through a fixed projection, back to edges.
    """
    outputs = []
    for layer in encoder:
        x = layer(x)
        if isinstance(layer, nn.Linear):
            outputs.append((layer, x))
    share = torch.from_numpy(np.pad(directions, ((0, 0), (0, x.shape[1] - directions.shape[1]))))
    for depth, (linear, output) in enumerate(reversed(outputs)):
        relevance = share * (output.relu() if depth else output)
        share = relevance / (output + torch.where(output < 0, -epsilon, epsilon)) @ linear.weight
    return share.numpy()
