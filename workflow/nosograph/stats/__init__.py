"""Distances, tests and intervals."""

from nosograph.stats.frechet import frechet_distance

__all__ = ["frechet_distance"]
