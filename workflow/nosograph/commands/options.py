"""The options that choose a config."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from nosograph.config.loading import load_config
from nosograph.config.project import Config
from nosograph.errors import InputError


def add_config_options(parser: ArgumentParser) -> None:
    parser.add_argument("--preset", action="append", default=[], metavar="NAME", help="a ready config; repeatable")
    parser.add_argument("--root", action="append", default=[], metavar="COHORT=PATH", help="a cohort's local copy")
    parser.add_argument("--configfile", type=Path, metavar="FILE", help="your config, laid over any presets")


def config_from(args: Namespace) -> Config:
    roots = {}
    for given in args.root:
        name, _, path = given.partition("=")
        if not path:
            raise InputError(f"--root: expected COHORT=PATH, received '{given}'")
        roots[name] = Path(path)
    return load_config(args.configfile, args.preset, roots)
