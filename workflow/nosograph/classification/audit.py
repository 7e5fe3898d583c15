"""What dHOFC scores when its edges are clustered with a leak. These protocols exist only here, to be shown."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nosograph.classification.metrics import auc
from nosograph.classification.network_pipeline import DynamicLearner, DynamicSource, Settings, StaticLearner
from nosograph.classification.validation import Split
from nosograph.connectivity import Subject, cluster_edges, dynamic_networks
from nosograph.harmonization import SiteDesign

SHUFFLES = 3
PROTOCOLS = ("in each fold", "on all subjects", "for each diagnosis")


def audit(
    series: Sequence[Subject],
    source: DynamicSource,
    pipelines: Mapping[str, Settings],
    design: SiteDesign,
    whole: Split,
    labelings: np.ndarray,
    scratch: Path | None = None,
) -> pd.DataFrame:
    """The AUC of each pipeline under each protocol, for the true labels (row 0) and each shuffle.

    The pipelines share one window and cluster count.
    """
    first = next(iter(pipelines.values()))
    (window,), (clusters,), scored = first["window"], first["clusters"], whole.train
    by_diagnosis = _networks_by_diagnosis(series, scored, labelings, window, clusters, scratch)
    on_all = source(whole, window, clusters)[0]
    rows = []
    for name, settings in pipelines.items():
        protocols: tuple[Any, ...] = (
            DynamicLearner(source, settings, design).out_of_fold_scores(whole, labelings),
            StaticLearner(on_all, settings, design).out_of_fold_scores(whole, labelings),
            [
                StaticLearner(networks, settings, design).out_of_fold_scores(whole, labels[None])[0]
                for networks, labels in zip(by_diagnosis, labelings, strict=True)
            ],
        )
        for protocol, scores in zip(PROTOCOLS, protocols, strict=True):
            for shuffle, (labels, row) in enumerate(zip(labelings, scores, strict=True)):
                kind = "shuffled" if shuffle else "true"
                rows.append((name, protocol, kind, shuffle, float(auc(labels[scored], row[scored]))))
    return pd.DataFrame(rows, columns=["pipeline", "edges_clustered", "labels", "shuffle", "auc"])


def _networks_by_diagnosis(
    series: Sequence[Subject],
    scored: np.ndarray,
    labelings: np.ndarray,
    window: int,
    clusters: int,
    scratch: Path | None,
) -> np.ndarray:
    """`(labelings, subjects, clusters, clusters)`, each subject's from the edge clusters of its own group.

    Subjects who share their label in every labeling form a block, so one pass serves all labelings.
    """
    cells, blocks = np.unique(labelings.T, axis=0, return_inverse=True)
    others = [tuple(np.flatnonzero(labels != group).tolist()) for labels in cells.T for group in (False, True)]
    trees = cluster_edges(series, np.where(scored, blocks, -1), others, window, scratch=scratch)
    cuts = np.array([tree.cut(clusters) for tree in trees]).reshape(len(labelings), 2, -1)
    own = (cuts[np.arange(len(labelings)), labels.astype(int)] for labels in labelings.T)
    return np.stack([dynamic_networks(subject, cut, window) for subject, cut in zip(series, own, strict=True)], axis=1)
