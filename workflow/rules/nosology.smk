"""The nosology stage."""
