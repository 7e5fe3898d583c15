"""Settings of a classification study."""

from typing import Literal

from nosograph.config.study import Study


class ClassificationStudy(Study):
    kind: Literal["classification"]
    groups: list[str]
