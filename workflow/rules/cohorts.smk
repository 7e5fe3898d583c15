"""The cohorts stage."""
