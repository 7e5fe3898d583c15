"""Folds, selection, pipelines and metrics of a classification study."""
