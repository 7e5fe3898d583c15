"""Figures and report sections of nosology and simulation studies."""
