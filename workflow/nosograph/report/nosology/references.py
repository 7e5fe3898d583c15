"""The works that the methods paragraphs cite."""

PAPER = (
    "Anonymous. Discovering the neural correlate informed nosological relation among multiple neuropsychiatric "
    "disorders through dual utilisation of diagnostic information."
)
UMAP = "McInnes, Healy and Melville (2018). UMAP: uniform manifold approximation and projection. arXiv:1802.03426."
FID = (
    "Heusel et al. (2017). GANs trained by a two time-scale update rule converge to a local Nash equilibrium. "
    "arXiv:1706.08500."
)
LRP = "Montavon et al. (2019). Layer-wise relevance propagation: an overview. In Explainable AI, 193-209."
COMBAT = (
    "Yu et al. (2018). Statistical harmonization corrects site effects in functional connectivity measurements from "
    "multi-site fMRI data. Human Brain Mapping 39:4213-4227."
)
