"""Sections as one self-contained HTML page, and their findings as plain text."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from nosograph import __version__
from nosograph.report.document import Section

NOTICE = "For research, not for diagnosis."


def render_page(sections: Sequence[Section]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.render(sections=sections, notice=NOTICE, version=__version__)


def findings_text(sections: Sequence[Section]) -> str:
    lines = []
    for section in sections:
        if section.findings:
            lines.append(section.title + " (simulated data)" * section.simulated)
            lines += [f"  - {finding}" for finding in section.findings]
    return "\n".join([*lines, NOTICE, ""])
