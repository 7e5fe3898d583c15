"""What a classification study found, in plain words."""

import pandas as pd

from nosograph.classification.metrics import FEWEST_FOR_INTERVAL, SIGNIFICANCE


def verdict(headline: pd.Series, groups: list[str], several_sites: bool) -> str:
    """The study's one claim. It rests on the within-site permutation test of the pipeline named beforehand."""
    pair, key = f"{groups[0]} and {groups[1]}", "auc_within_site"
    if pd.isna(headline[key]):
        return (
            f"{pair} share no site, so they are not separable from site: no AUC here is evidence, and none is tested."
        )
    within = " within site" * several_sites
    interval = f"95% interval {headline[f'{key}_low']:.2f} to {headline[f'{key}_high']:.2f}"
    if pd.isna(headline[f"{key}_low"]):
        interval = f"no interval: it rests on fewer than {FEWEST_FOR_INTERVAL} subjects of one group"
    result = f"{headline['pipeline']} has an out-of-fold AUC of {headline[key]:.2f}{within} ({interval})"
    if 1 / (headline["permutations"] + 1) >= SIGNIFICANCE:
        return f"No verdict on {pair}, since {headline['permutations']} permutations cannot give p < 0.05: {result}."
    test = f"p = {headline['p_value']:.3g} in {headline['permutations']} permutations"
    if headline["p_value"] < SIGNIFICANCE:
        return f"{pair} can be told apart better than chance: {result}, {test}."
    return f"No evidence that {pair} can be told apart: {result}, {test}."


def caveats(headline: pd.Series, baselines: pd.DataFrame) -> list[str]:
    """The confounds whose own AUC is clearly above chance."""
    sentences = []
    for row in baselines.itertuples():
        if row.baseline == "site" and row.auc_low > 0.5:
            sentences.append(
                f"Site alone gives an AUC of {row.auc:.2f}, so read the AUCs within site rather than the pooled ones."
            )
        elif row.baseline != "site" and row.auc_within_site_low > 0.5:
            rival = ", as much as the headline pipeline" if row.auc_within_site >= headline["auc_within_site"] else ""
            sentences.append(
                f"{row.baseline.capitalize()} alone gives an AUC of {row.auc_within_site:.2f}{rival}; "
                "the scans may reflect it rather than the diagnosis."
            )
    return sentences


def answers(comparisons: pd.DataFrame) -> list[str]:
    """The first planned comparison of each of the paper's two questions."""
    sentences = []
    for row in comparisons[~comparisons["question"].str.contains("headline")].drop_duplicates("question").itertuples():
        answer = "No evidence" if row.p_holm >= SIGNIFICANCE else "Yes" if row.difference > 0 else "No, it does worse"
        sentences.append(
            f"{row.question} {answer}: {row.pipeline} differs from {row.against} by {row.difference:+.3f} AUC "
            f"(95% interval {row.difference_low:+.3f} to {row.difference_high:+.3f}; p = {row.p_holm:.2g} after "
            "adjusting for all comparisons)."
        )
    return sentences
