"""Paper 2's Figures 3, 7 and 8, and a nosology study's other figures."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nosograph.embedding.catalogue import MODELS
from nosograph.report.nosology.panels import draw_map, draw_matrix, draw_t_tests
from nosograph.report.nosology.results import Results, of_model
from nosograph.report.style import MARKERS, PALETTE, new_figure
from nosograph.stats.ordering import scale_to_line

_NO_SITE = "† These groups share no site, so their distance is not separable from site."


def _marks(results: Results) -> list[str]:
    return ["" if shared else "†" for shared in results.pairs["share_site"]]


def _title(results: Results, model: str, title: str) -> str:
    return f"{title} (collapsed)" if of_model(results.distances, model)["collapsed"].any() else title


def _legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=8, markerscale=2)


def main_figure(results: Results) -> Figure:
    pairs, marks = results.pairs, _marks(results)
    figure = new_figure(7.2, 5.4 + 0.12 * len(pairs))
    upper, lower = figure.subfigures(2, squeeze=False).flat
    held_out, trained, matrix = upper.subplots(1, 3, width_ratios=[3, 3, 2.4])
    draw_map(held_out, of_model(results.embedding), "diagnosis", results.groups)
    held_out.set_title(_title(results, "full", "a  Held-out subjects"))
    draw_map(trained, of_model(results.all_subjects), "diagnosis", results.groups)
    trained.set_title("b  Trained on all (not evidence)")
    draw_matrix(matrix, pairs["fid"], results.groups, marks)
    matrix.set(title="c  Held-out FID", box_aspect=1)

    tests, evidence = lower.subplots(1, 2)
    by_fold = pd.DataFrame(of_model(results.fold_distances)["fid"].to_numpy().reshape(-1, len(pairs)))
    draw_t_tests(tests, by_fold.set_axis(pairs["pair"], axis=1), of_model(results.t_tests))
    tests.set_title("d  The paper's t-tests over folds (not evidence)")
    rows = np.arange(len(pairs))
    evidence.hlines(rows, pairs["distance_low"], pairs["distance_high"], color=PALETTE[0])
    evidence.scatter(pairs["distance"], rows, color=PALETTE[0], s=14)
    evidence.axvline(0, color="0.6", linewidth=0.6)
    labels = [
        f"{row.pair}{mark or f' (p={row.p_value:.2g})'}" for row, mark in zip(pairs.itertuples(), marks, strict=True)
    ]
    evidence.set_yticks(rows, labels)
    evidence.set(title="e  Model-free evidence", xlabel="Squared distance, 95% interval", ylim=(len(rows) - 0.5, -0.5))
    _legend(figure, held_out)
    if any(marks):
        figure.supxlabel(_NO_SITE, size=7)
    return figure


def comparison_figure(results: Results) -> Figure:
    """Every model's held-out map, above its map of the subjects that it was trained on."""
    models = results.all_subjects["model"].unique()
    columns = min(len(models), 3)
    bands = math.ceil(len(models) / columns)
    figure = new_figure(max(2.4 * columns, 3.6), 0.3 + 3.9 * bands)
    for index, model in enumerate(models):
        band, column = divmod(index, columns)
        above, below = (
            figure.add_subplot(2 * bands, columns, (2 * band + row) * columns + column + 1) for row in (0, 1)
        )
        title = _title(results, model, MODELS[model].title)
        above.set_title(f"{title}: held out", weight="bold")
        below.set_title(f"{title}: trained on all")
        draw_map(below, of_model(results.all_subjects, model), "diagnosis", results.groups, 5)
        if len(held_out := of_model(results.embedding, model)):
            draw_map(above, held_out, "diagnosis", results.groups, 5)
        else:
            above.set_axis_off()
            above.text(0.5, 0.5, "It cannot place\nheld-out subjects.", ha="center", transform=above.transAxes)
    _legend(figure, figure.axes[0])
    return figure


def spectrum_figure(results: Results) -> Figure:
    pairs, count = results.pairs, len(results.groups)
    figure = new_figure(7.2, 1.6 + 0.36 * count)
    scales = {"fid_equal_size": "Held-out FID at equal group sizes", "distance": "Model-free distance"}
    for axes, (column, title) in zip(figure.subplots(2), scales.items(), strict=True):
        if pairs[column].isna().any():
            axes.set_axis_off()
            axes.text(0.5, 0.5, f"{title}: nothing links the groups' sites.", ha="center", transform=axes.transAxes)
            continue
        line = scale_to_line(pairs[column].to_numpy(), count)
        heights = np.argsort(np.argsort(line)) + 1.0  # staggered, so that close groups' names stay apart
        for name, place, height, colour, marker in zip(results.groups, line, heights, PALETTE, MARKERS, strict=False):
            axes.plot([place, place], [0, height], color=colour, marker=marker, markevery=[0], lw=0.7, clip_on=False)
            axes.text(place, height, f"{name} ", ha="right", va="center")
        axes.set(ylim=(0, count + 0.7), yticks=[], xmargin=0.12, xlabel=f"{title}, scaled to one dimension")
        axes.spines["left"].set_visible(False)
    stated = results.ordering["stated"]
    figure.suptitle(
        f"The evidence supports {stated.sum()} of the {len(stated)} comparisons between these distances"
        + ("" if pairs["share_site"].all() else "; some groups share no site"),
        size=9,
    )
    return figure


def relevance_figure(results: Results, edges: int = 15) -> Figure:
    leading = results.relevance.head(edges)
    figure = new_figure(7.2, 3.6)
    axes, rows = figure.add_subplot(), np.arange(len(leading))
    axes.barh(rows, leading["relevance"], color="0.8", label="Mean")
    for name, colour, marker in zip(results.groups, PALETTE, MARKERS, strict=False):
        axes.scatter(leading[f"relevance_{name}"], rows, color=colour, marker=marker, s=12, label=f" {name}", zorder=3)
    axes.set_yticks(rows, leading["region_a"] + " – " + leading["region_b"])
    axes.set(
        xlabel="Relevance to held-out subjects' positions (map units)", ylabel="Edge", ylim=(len(rows) - 0.5, -0.5)
    )
    axes.locator_params(axis="x", nbins=5)
    figure.legend(loc="outside upper center", ncols=9)
    return figure


def loss_figure(results: Results) -> Figure:
    losses = of_model(results.losses).dropna(axis=1, how="all")
    terms = losses.columns.drop(["model", "epoch", "fold"])
    figure = new_figure(7.2, 3.4)
    for axes, term in zip(figure.subplots(2, 3).flat, terms, strict=True):
        axes.plot(losses.pivot(index="epoch", columns="fold", values=term), color=PALETTE[0], linewidth=0.5, alpha=0.5)
        axes.set(title=term.capitalize(), xlabel="Epoch", ylabel="Training loss")
    return figure
