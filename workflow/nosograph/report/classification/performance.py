"""Figures of how well the pipelines tell the groups apart."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nosograph.classification.summaries import by_repeat
from nosograph.report.style import MARKERS, PALETTE, new_figure

_CHANCE: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "linestyle": ":", "zorder": 0}
_CURVES_A_PANEL = 4


def auc_figure(metrics: pd.DataFrame, baselines: pd.DataFrame, several_sites: bool) -> Figure:
    """Each pipeline's AUC with its interval, above those of the confounds alone."""
    confounds = baselines.iloc[1:].assign(pipeline=lambda table: table["baseline"] + " alone")
    table = pd.concat([metrics, confounds], ignore_index=True)
    rows = np.arange(len(table)) + 0.7 * (table.index >= len(metrics))
    figure = new_figure(6, 1.1 + 0.22 * len(table))
    axes = figure.subplots()
    kinds = {"auc": "all pairs of subjects", "auc_within_site": "pairs within a site"}
    for index, key in enumerate(list(kinds)[: 1 + several_sites]):
        places = rows + (index - 0.5) * 0.3 * several_sites
        axes.hlines(places, table[f"{key}_low"], table[f"{key}_high"], color=PALETTE[index], linewidth=1)
        axes.plot(table[key], places, MARKERS[index], color=PALETTE[index], markersize=3.5, label=kinds[key])
    axes.axvline(0.5, **_CHANCE)
    axes.set(yticks=rows, yticklabels=table["pipeline"], ylim=(rows[-1] + 0.7, -0.7))
    axes.set(xlabel="Out-of-fold AUC, with its 95% interval", xlim=(min(0.3, table["auc_low"].min() - 0.02), 1.01))
    if several_sites:
        figure.legend(loc="outside upper center", ncols=2)
    return figure


def roc_figure(predictions: pd.DataFrame, metrics: pd.DataFrame, groups: list[str]) -> Figure:
    """ROC curves, averaged over repeats, with a panel for each family of pipelines."""
    families = metrics["pipeline"].str.extract("^(pearson|thofc|ahofc|dhofc)", expand=False).fillna("")
    panels = [
        family.iloc[start : start + _CURVES_A_PANEL]
        for _, family in metrics.groupby(families if len(metrics) > _CURVES_A_PANEL else families * 0, sort=False)
        for start in range(0, len(family), _CURVES_A_PANEL)
    ]
    columns = min(len(panels), 3)
    rows = -(-len(panels) // columns)
    figure = new_figure(max(3.4, 2.4 * columns), (3.1 if columns > 1 else 3.9) * rows)
    for number, panel in enumerate(panels, start=1):
        axes = figure.add_subplot(rows, columns, number, aspect="equal", xlim=(0, 1), ylim=(0, 1.01), anchor="N")
        for row, style in zip(panel.itertuples(), ("-", "--", "-.", ":"), strict=False):
            own = predictions[predictions["pipeline"] == row.pipeline]
            curve = _mean_roc(by_repeat(own, "diagnosis")[0] == groups[0], by_repeat(own, "score"))
            axes.plot(*curve, linestyle=style, linewidth=1.2, label=f"{row.auc:.2f}  {row.pipeline}")
        axes.plot([0, 1], [0, 1], **_CHANCE)
        axes.set(xlabel=f"False-positive rate ({groups[1]})", ylabel=f"True-positive rate ({groups[0]})")
        axes.legend(loc="upper left", bbox_to_anchor=(-0.25, -0.2), fontsize=6.5, title="AUC", alignment="left")
    return figure


def _mean_roc(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    grid, curves = np.linspace(0, 1, 501), []
    for repeat in scores:
        ranks = np.unique(-repeat, return_inverse=True)[1] + 1
        rates = [np.bincount(ranks, mask).cumsum() / mask.sum() for mask in (~positive, positive)]
        curves.append(np.interp(grid, *rates))
    return np.append(0, grid), np.append(0, np.mean(curves, axis=0))


def evidence_figure(aucs: pd.Series, headline: str, sites: pd.DataFrame) -> Figure:
    """The headline pipeline among its refits on shuffled diagnoses, and its AUC at each site. `aucs[0]` is its own."""
    figure = new_figure(7.2, max(2.6, 0.9 + 0.17 * len(sites)))
    left, right = figure.subplots(1, 2)
    left.hist(aucs.iloc[1:].dropna(), bins=np.linspace(0, 1, 81), color="0.65", label="shuffled within site")
    left.axvline(aucs.iloc[0], color=PALETTE[1], label="true diagnoses")
    left.set(xlabel=f"Within-site AUC of {headline}", ylabel="Refits", xlim=(0, 1.01))
    left.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    if aucs.count() < 2:
        left.text(0.5, 0.5, "Not tested", ha="center", transform=left.transAxes)
        left.set_yticks([])
    places = np.arange(len(sites))
    right.hlines(places, sites["auc_low"], sites["auc_high"], color=PALETTE[0], linewidth=1)
    right.plot(sites["auc"], places, "o", markersize=3.5)
    right.axvline(0.5, **_CHANCE)
    labels = [f"{row.site} ({row.n_positive} + {row.n_negative})" for row in sites.itertuples()]
    right.set(yticks=places, yticklabels=labels, ylim=(len(sites) - 0.4, -0.6), xlim=(0, 1.02))
    right.set(xlabel="AUC, with its 95% interval", ylabel="Site (subjects in each group)")
    return figure


def audit_figure(audit: pd.DataFrame) -> Figure:
    """Each way of clustering the edges, on true and on shuffled labels."""
    figure = new_figure(7.2, 3.1)
    panels = figure.subplots(1, audit["pipeline"].nunique(), sharey=True, squeeze=False)[0]
    for axes, (pipeline, own) in zip(panels, audit.groupby("pipeline", sort=False), strict=True):
        places, protocols = pd.factorize(own["edges_clustered"])
        for index, labels in enumerate(("true", "shuffled")):
            chosen = (own["labels"] == labels).to_numpy()
            shifted = places[chosen] - 0.18 + 0.12 * own["shuffle"][chosen]
            axes.plot(shifted, own["auc"][chosen], MARKERS[index], markersize=5, label=f"{labels} diagnoses")
        axes.axhline(0.5, **_CHANCE)
        notes = ("no leak", "test scans leak", "test labels leak")
        ticks = [f"{protocol}\n({note})" for protocol, note in zip(protocols, notes, strict=True)]
        axes.set_xticks(range(len(ticks)), ticks, fontsize=7)
        axes.set(title=pipeline, xlabel="Edges clustered", xlim=(-0.5, 2.5))
    panels[0].set(ylabel="Out-of-fold AUC", ylim=(min(0.35, audit["auc"].min() - 0.03), 1.02))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
