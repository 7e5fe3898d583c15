"""The methods paragraph of a classification study, from its settings."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from nosograph import __version__

_WORKS = {
    "Li and Calhoun, 2024": "Li Q, Calhoun VD (2024). Hybrid dynamic high-order functional correlations and divisive "
    "normalization for improved classification of schizophrenia and bipolar disorder. UniReps workshop, NeurIPS.",
    "Chen et al., 2016": "Chen X, et al. (2016). High-order resting-state functional connectivity network for MCI "
    "classification. Human Brain Mapping 37:3282-3296.",
    "Zhang et al., 2017": "Zhang Y, Zhang H, Chen X, Lee SW, Shen D (2017). Hybrid high-order functional connectivity "
    "networks using resting-state functional MRI for mild cognitive impairment diagnosis. Scientific Reports 7:6530.",
    "Carandini and Heeger, 2012": "Carandini M, Heeger DJ (2012). Normalization as a canonical neural computation. "
    "Nature Reviews Neuroscience 13:51-62.",
    "Fortin et al., 2018": "Fortin JP, et al. (2018). Harmonization of cortical thickness measurements across scanners "
    "and sites. NeuroImage 167:104-120.",
    "Varoquaux et al., 2010": "Varoquaux G, Baronnet F, Kleinschmidt A, Fillard P, Thirion B (2010). Detection of "
    "brain functional-connectivity difference in post-stroke patients using group-level covariance modeling. MICCAI.",
    "Nadeau and Bengio, 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning "
    "52:239-281.",
}


def methods(
    settings: Mapping[str, Any], subjects: pd.DataFrame, regions: int, tables: Mapping[str, pd.DataFrame]
) -> tuple[str, list[str]]:
    """The paragraph, and the works that it cites."""
    (first, second), counts, sites = (
        settings["groups"],
        subjects["diagnosis"].value_counts(),
        subjects["site"].nunique(),
    )
    metrics, harmonize = tables["metrics"].set_index("pipeline"), settings["harmonize"]
    headline = metrics.loc[settings["headline"]]
    families = "family" in subjects and bool(subjects["family"].duplicated().any())
    sentences = [
        f"We classified {counts[first]} subjects with the label {first} against {counts[second]} with {second}, from "
        f"{sites} site{'s' * (sites > 1)} and {regions} regions, with nosograph {__version__}.",
        f"Validation was {' or '.join(metrics['validation'].unique())}{', by whole families' * families}.",
    ]
    if metrics["validation"].str.endswith("-fold").any():
        sentences.append("Numbered folds were stratified by diagnosis and site.")
    sentences.append("Every step that learns was fitted without the held-out subjects' labels.")
    if harmonize and sites > 1:
        kept = f", keeping the effects of {', '.join(harmonize['covariates'])}" if harmonize["covariates"] else ""
        fitted = f"the group {harmonize['reference']}" if harmonize["reference"] else "each fold's training subjects"
        sentences.append(f"Features were harmonised with ComBat (Fortin et al., 2018), fitted on {fitted}{kept}.")
        if not tables["predictions"].query("pipeline != 'cnn'")["harmonized"].all():
            sentences.append("Held-out subjects from a site for which ComBat had no estimate were left unadjusted.")
        if harmonize["adapt_unseen"]:
            sentences.append("ComBat adapted to a site unseen in training from 20 or more of its unlabelled subjects.")
    sentences += _pipelines(settings["definitions"], settings["has_series"], tables["choices"])
    sentences.append(f"Intervals bootstrap the out-of-fold scores over {'families' if families else 'subjects'}.")
    if pd.notna(headline["p_value"]):
        sentences.append(
            f"The headline pipeline, {settings['headline']}, was refitted on {headline['permutations']} shuffles of "
            "the diagnoses within site, on the first repeat's folds, with the within-site AUC as the statistic."
        )
    if len(tables["comparisons"]):
        sentences.append(
            "Pipelines were compared by corrected paired t-tests of the folds' within-site AUCs (Nadeau and Bengio, "
            "2003), with Holm's adjustment."
        )
    text = " ".join(sentences)
    return text, [reference for citation, reference in _WORKS.items() if citation in text]


def _pipelines(definitions: Mapping[str, Any], has_series: bool, choices: pd.DataFrame) -> list[str]:
    sentences = []
    if "recommended" in definitions:
        temporal = (
            ", the correlation of changes between volumes, lead-lag asymmetries and spectra" if has_series else ""
        )
        sentences.append(
            "The recommended pipeline combined kernel ridge regressions on Pearson correlations, tangent-space "
            f"connectivity at three shrinkages (Varoquaux et al., 2010){temporal}, weighted by their leave-one-out "
            "performance among the training subjects."
        )
    if "tangent" in definitions:
        sentences.append(
            "The tangent pipeline was a ridge regression on tangent-space connectivity (Varoquaux et al., 2010), with "
            "its shrinkage chosen among the training subjects."
        )
    if "cnn" in definitions:
        sentences.append("The cnn pipeline was a two-layer 1-D convolutional network on unharmonised time series.")
    defined = [definition for definition in definitions.values() if definition]
    networks = {definition["network"] for definition in defined}
    if defined:
        sentences.append(
            "Network pipelines followed Li and Calhoun, 2024: edges or weighted clustering coefficients, their "
            "selection by t-test or lasso as configured, and a linear support vector machine."
        )
    if networks & {"thofc", "ahofc"}:
        sentences.append("Static high-order networks correlated regions' connectivity profiles (Zhang et al., 2017).")
    if "dhofc" in networks:
        method = choices["clustering"].dropna().iloc[0]
        windows, clusters = (
            " or ".join(map(str, sorted({value for d in defined if d["network"] == "dhofc" for value in d[key]})))
            for key in ("window", "clusters")
        )
        sentences.append(
            f"Dynamic high-order connectivity (Chen et al., 2016) used sliding windows of {windows} volumes and "
            f"{clusters} edge clusters, found in each fold's training subjects ({method})."
        )
    if any(definition["normalization"] for definition in defined):
        sentences.append("Divisive normalization (Carandini and Heeger, 2012) was applied to each network entry.")
    return sentences
