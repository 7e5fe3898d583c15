"""Classification and nosology of psychiatric disorders from resting-state fMRI. For research, not for diagnosis."""

__version__ = "0.1.0"
