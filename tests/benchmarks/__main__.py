"""`python -m tests.benchmarks [TOPIC]...` times each topic beside its baseline and prints a Markdown table."""

import argparse
import importlib
from pathlib import Path

topics = sorted(file.stem for file in Path(__file__).parent.glob("[a-z]*.py") if "\ndef run(" in file.read_text())
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("topic", nargs="*", help=f"any of {', '.join(topics)}; all by default")
chosen = parser.parse_args().topic or topics
if unknown := set(chosen) - set(topics):
    parser.error(f"unknown topic {', '.join(unknown)}; there are {', '.join(topics)}")

print("| feature | seconds | baseline | its seconds | times as fast | note |\n|---|---|---|---|---|---|")
for topic in chosen:
    for row in importlib.import_module(f"tests.benchmarks.{topic}").run():
        theirs = row.baseline_seconds
        compared = f"{theirs:.1f} | {theirs / row.seconds:.2f}" if theirs else " | "
        print(f"| {row.feature} | {row.seconds:.1f} | {row.baseline} | {compared} | {row.note} |", flush=True)
