"""Figures of region-by-region matrices: the groups' networks, and what drives a classifier."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from nosograph.report.style import DIVERGING, PALETTE, new_figure

NETWORK_NAMES = {"pearson": "Pearson", "thofc": "tHOFC", "ahofc": "aHOFC"}
_SHOWN_EDGES = 12


def networks_figure(means: Mapping[tuple[str, bool], Mapping[str, np.ndarray]], regions: pd.DataFrame) -> Figure:
    """Paper 1's Figure 3: a row for each (group, normalised), and a column for each network."""
    figure = new_figure(7.2, 2.3 * len(means))
    for panels, ((group, normalised), networks) in zip(figure.subplots(len(means), 3), means.items(), strict=True):
        for axes, (network, matrix) in zip(panels, networks.items(), strict=True):
            image = _draw_matrix(axes, matrix, regions, 0.5 if normalised else 1)
            axes.set_title(f"{group}: {NETWORK_NAMES[network]}{' + DN' if normalised else ''}")
        figure.colorbar(image, ax=panels, shrink=0.8, label="Mean after DN" if normalised else "Mean correlation")
    return figure


def drivers_figure(drivers: Mapping[str, pd.DataFrame], regions: pd.DataFrame, positive_group: str) -> Figure:
    """For each pipeline, its listed edges' weights as a matrix, and the strongest edges with their stability."""
    figure = new_figure(7.2, 3 * max(len(drivers), 0.3))
    if not drivers:
        figure.text(0.5, 0.5, "No weights can be traced to edges", ha="center")
        return figure
    names = pd.Index(regions["name"])
    panels = figure.subplots(len(drivers), 2, squeeze=False, width_ratios=[3, 2])
    for (left, right), (pipeline, edges) in zip(panels, drivers.items(), strict=True):
        matrix = np.zeros((len(names), len(names)))
        matrix[names.get_indexer(edges["region_a"]), names.get_indexer(edges["region_b"])] = edges["weight"]
        image = _draw_matrix(left, matrix + matrix.T, regions, np.abs(matrix).max())
        figure.colorbar(image, ax=left, shrink=0.8, label=f"Mean weight; positive favours {positive_group}")
        left.set_title(pipeline)
        top = edges.head(_SHOWN_EDGES)
        right.barh(np.arange(len(top)), top["stability"], color=np.where(top["weight"] > 0, PALETTE[1], PALETTE[0]))
        labels = [f"{_short(edge.region_a)} – {_short(edge.region_b)}" for edge in top.itertuples()]
        right.set_yticks(np.arange(len(top)), labels, fontsize=6)
        right.set(xlim=(0, 1), ylim=(len(top) - 0.4, -0.6), title="Strongest edges")
        right.set_xlabel("Share of folds in the top 5%")
    return figure


def _short(name: str) -> str:
    """Both ends of a long name, since either may tell the hemisphere."""
    return name if len(name) <= 22 else f"{name[:12]}…{name[-9:]}"


def _draw_matrix(axes: Axes, matrix: np.ndarray, regions: pd.DataFrame, limit: float) -> AxesImage:
    """Regions sorted and labelled by domain, where any is known."""
    codes, domains = pd.factorize(regions["domain"].astype(object).fillna("other"))
    order = np.argsort(codes, kind="stable")
    extent = (0.5, len(order) + 0.5, len(order) + 0.5, 0.5)
    image = axes.imshow(
        matrix[np.ix_(order, order)], DIVERGING, vmin=-limit, vmax=limit, extent=extent, interpolation="none"
    )
    axes.spines[:].set_visible(True)
    if len(domains) == 1:
        axes.set(xlabel="Region", ylabel="Region")
        return image
    ends = np.bincount(codes).cumsum() + 0.5
    for end in ends[:-1]:
        axes.axhline(end, color="black", linewidth=0.4)
        axes.axvline(end, color="black", linewidth=0.4)
    centres = ends - np.bincount(codes) / 2
    axes.set_xticks(centres, domains, fontsize=6, rotation=90 if max(map(len, domains)) > 3 else 0)
    axes.set_yticks(centres, domains, fontsize=6)
    axes.tick_params(length=0)
    return image
