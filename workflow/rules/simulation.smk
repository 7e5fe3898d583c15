"""The simulation stage."""
