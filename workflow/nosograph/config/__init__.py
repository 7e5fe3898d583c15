"""Config models, and the loader that serves the commands and the Snakefile."""
