"""Two-dimensional maps of diagnostic groups: the conditional VAE, its baselines and the simulation study."""

from typing import TYPE_CHECKING

from nosograph.lazy import lazy_names

if TYPE_CHECKING:
    from nosograph.embedding.vae import DiagnosticVAE

__all__ = ["DiagnosticVAE"]

__getattr__ = lazy_names(__name__, vae=["DiagnosticVAE"])
