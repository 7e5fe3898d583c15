"""A nosology study's stored tables, from which its figures and its section are made."""

from dataclasses import dataclass

import pandas as pd

from nosograph.stats.ordering import pair_names


@dataclass(frozen=True)
class Results:
    groups: list[str]
    folds: pd.DataFrame
    embedding: pd.DataFrame
    all_subjects: pd.DataFrame
    distances: pd.DataFrame
    fold_distances: pd.DataFrame
    t_tests: pd.DataFrame
    ordering: pd.DataFrame
    scores: pd.DataFrame
    relevance: pd.DataFrame
    losses: pd.DataFrame

    @property
    def pairs(self) -> pd.DataFrame:
        """The Full model's distances, with each pair's name as `pair`."""
        return of_model(self.distances).assign(pair=pair_names(self.groups))


def of_model(table: pd.DataFrame, model: str = "full") -> pd.DataFrame:
    return table[table["model"] == model]
