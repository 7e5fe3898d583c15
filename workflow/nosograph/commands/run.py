"""`nosograph run`: plan the run, then run Snakemake on its snapshot, in this process so that both end together."""

import io
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stderr
from pathlib import Path

from nosograph.commands.options import add_config_options, config_from
from nosograph.errors import InputError
from nosograph.execution.plan import make_plan
from nosograph.locations import PROFILES, SNAKEFILE

REPORT = Path("results/report.html")
FINDINGS = Path("results/findings.txt")


def add_arguments(parser: ArgumentParser) -> None:
    add_config_options(parser)
    parser.add_argument(
        "--profile",
        action="append",
        default=[],
        help="workstation (the default), slurm, generic, or a Snakemake profile of your own; repeatable, the last wins",
    )


def main(args: Namespace) -> int:
    plan = make_plan(config_from(args))  # before Snakemake's slow import, so that a wrong config is refused at once

    from snakemake import cli
    from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry

    from nosograph.execution import progress, session

    LoggerPluginRegistry().register_plugin("nosograph", progress)
    parser = cli.get_argument_parser()
    parser.prog, parser.usage = "nosograph run", "nosograph run [options] [any argument of `snakemake --help`]"
    given = parser.parse_args(args.snakemake_arguments)
    if given.config:
        raise InputError(session.NO_CONFIG_OPTION)
    folder = Path(given.directory or "")
    arguments = ["--config", f"snapshot={plan.write_snapshot(folder)}", "--snakefile", str(SNAKEFILE)]
    if not (given.dryrun or given.verbose or given.printshellcmds or given.debug_dag or given.logger):
        arguments += ["--logger", "nosograph"]
    elsewhere = given.executor not in (None, "local") or "SNAKEMAKE_PROFILE" in os.environ
    for profile in args.profile or ([] if elsewhere else [str(PROFILES / "workstation")]):
        arguments += ["--profile", _locate(profile)]

    succeeded = _snakemake([*arguments, "--rerun-incomplete", *args.snakemake_arguments])
    if display := progress.LogHandler.latest:
        for failure in display.conclude():
            print(failure, file=sys.stderr)
        if succeeded and display.executed:
            partial = set(given.targets) - {"all", str(REPORT)} or given.until or given.omit_from or given.batch
            print("\n".join(dict.fromkeys(display.target_files)) if partial else _headlines(folder))
    return 0 if succeeded else 1


def _snakemake(arguments: list[str]) -> bool:
    from snakemake import cli
    from snakemake_interface_common.exceptions import WorkflowError

    said = io.StringIO()
    try:
        with redirect_stderr(said):  # it names each profile's path, which only helps when one is wrong
            parser, parsed = cli.parse_args(arguments)
    except SystemExit:
        raise InputError(said.getvalue().strip().rpartition("error: ")[2]) from None
    try:
        return cli.args_to_api(parsed, parser)
    except (cli.CliException, WorkflowError) as error:
        raise InputError(str(error)) from None


def _locate(profile: str) -> str:
    """A profile of the user's, where Snakemake looks for one, comes before ours of the same name."""
    from snakemake.cli import get_profile_dir

    if profile == "none" or get_profile_dir(profile):
        return profile
    ours = sorted(folder.name for folder in PROFILES.iterdir())
    if profile not in ours:
        raise InputError(f"--profile: there is no profile '{profile}'; there are {', '.join(ours)}, or give a path")
    return str(PROFILES / profile)


def _headlines(folder: Path) -> str:
    lines = [(folder / FINDINGS).read_text(encoding="utf-8").strip()] if (folder / FINDINGS).exists() else []
    if (folder / REPORT).exists():
        lines.append(f"Report: {(folder / REPORT).absolute()}")
    return "\n" + "\n\n".join(lines)
