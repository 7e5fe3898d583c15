"""A report section as data. All its text is plain, and is escaped when the page is rendered."""

import base64
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, Field

if TYPE_CHECKING:
    import pandas as pd


class Heading(BaseModel):
    kind: Literal["heading"] = "heading"
    text: str


class Paragraph(BaseModel):
    kind: Literal["paragraph"] = "paragraph"
    text: str
    warning: bool = False


class Table(BaseModel):
    kind: Literal["table"] = "table"
    caption: str
    columns: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, table: "pd.DataFrame", caption: str, digits: int = 3) -> Self:
        def cell(value: Any) -> str:
            return "n/a" if value is None else f"{value:.{digits}f}" if isinstance(value, float) else str(value)

        rows = table.astype(object).where(table.notna(), None).to_numpy()
        columns = [str(name) for name in table.columns]
        return cls(caption=caption, columns=columns, rows=[[cell(value) for value in row] for row in rows])


class Picture(BaseModel):
    kind: Literal["picture"] = "picture"
    caption: str
    png: str

    @classmethod
    def of(cls, paths: list[Path], caption: str) -> Self:
        """From the files of one saved figure."""
        (png,) = (path for path in paths if path.suffix == ".png")
        return cls(caption=caption, png=base64.b64encode(png.read_bytes()).decode())


Block = Annotated[Heading | Paragraph | Table | Picture, Field(discriminator="kind")]


class Section(BaseModel):
    title: str
    simulated: bool = False
    findings: list[str] = []
    """Plain sentences for the top of the report and the end of a run."""
    blocks: list[Block] = []
    methods: str = ""
    """A paragraph that describes what was run, to adapt for a manuscript."""
    references: list[str] = []
    """The works that `methods` cites."""

    def write(self, path: Path) -> None:
        path.write_text(self.model_dump_json(), encoding="utf-8")
