from nosograph.config.reference import render_reference
from nosograph.locations import WORKFLOW_ROOT


def test_the_reference_page_is_current():
    page = (WORKFLOW_ROOT / "docs/config.md").read_text(encoding="utf-8")
    assert page == render_reference(), "run: python -m nosograph.config.reference > docs/config.md"
