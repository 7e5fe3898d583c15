"""The bundled profiles, with what the throw-away cluster needs: it has no accounting, and may be polled quickly."""

PROFILE = {
    "slurm": [
        *("--profile", "slurm"),
        *("--slurm-status-command", "squeue"),
        *("--slurm-init-seconds-before-status-checks", "1"),
    ],
    "generic": ["--profile", "generic", "--seconds-between-status-checks", "1"],
}
