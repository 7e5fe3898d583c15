"""The models that a study can name."""

from typing import Literal, NamedTuple

ModelName = Literal[
    "full", "manner1", "manner2", "full_m1", "manner2_m1", "svae", "supervised_umap", "nca", "tsne", "pca"
]

SMALLEST_GROUP = 4


class Model(NamedTuple):
    title: str
    family: Literal["neural", "umap", "classic"]
    """Models of one family share a job, and so the time that their library takes to load."""


MODELS: dict[str, Model] = {
    "full": Model("Full", "neural"),
    "manner1": Model("Manner-1", "neural"),
    "manner2": Model("Manner-2", "neural"),
    "full_m1": Model("Full, m=1", "neural"),
    "manner2_m1": Model("Manner-2, m=1", "neural"),
    "svae": Model("S-VAE", "neural"),
    "supervised_umap": Model("Supervised UMAP", "umap"),
    "nca": Model("NCA", "classic"),
    "tsne": Model("t-SNE", "classic"),
    "pca": Model("PCA", "classic"),
}

# Contrastive weight and margin
VARIANTS = {"full": (0.5, 0), "manner1": (0, 0), "manner2": (1, 0), "full_m1": (0.5, 1), "manner2_m1": (1, 1)}


def by_family(models: list[ModelName]) -> dict[str, list[ModelName]]:
    families: dict[str, list[ModelName]] = {}
    for name in models:
        families.setdefault(MODELS[name].family, []).append(name)
    return families
