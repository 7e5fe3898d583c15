"""Settings of nosology and simulation studies."""

from typing import Literal

from nosograph.config.study import Study


class NosologyStudy(Study):
    kind: Literal["nosology"]


class SimulationStudy(Study):
    kind: Literal["simulation"]
