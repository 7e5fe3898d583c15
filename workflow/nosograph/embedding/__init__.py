"""Two-dimensional maps of diagnostic groups: the conditional VAE, its baselines and the simulation study."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nosograph.embedding.vae import DiagnosticVAE

__all__ = ["DiagnosticVAE"]


def __getattr__(name: str) -> type:
    # Lightning takes seconds to import, and most jobs that use this subpackage train nothing.
    if name == "DiagnosticVAE":
        from nosograph.embedding.vae import DiagnosticVAE

        return DiagnosticVAE
    raise AttributeError(name)
