"""Where the Snakefile, presets and profiles lie: inside an installed wheel, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
WORKFLOW_ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = WORKFLOW_ROOT / "Snakefile"
DEMO_CONFIG = WORKFLOW_ROOT / "config.yaml"
PRESETS = WORKFLOW_ROOT / "workflow" / "presets"
PROFILES = WORKFLOW_ROOT / "workflow" / "profiles"
CONDA_ENVIRONMENT = WORKFLOW_ROOT / "envs" / "environment.yaml"
