"""`nosograph run`: plan the run, then start Snakemake on its snapshot."""

import subprocess
import sys
from argparse import ArgumentParser, Namespace

from nosograph.commands.options import add_config_options, config_from
from nosograph.execution.plan import make_plan
from nosograph.locations import SNAKEFILE


def add_arguments(parser: ArgumentParser) -> None:
    add_config_options(parser)


def main(args: Namespace) -> int:
    snapshot = make_plan(config_from(args)).write_snapshot()
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "all", "--snakefile", str(SNAKEFILE)]
    return subprocess.call([*snakemake, *args.snakemake_arguments, "--config", f"snapshot={snapshot}"])
