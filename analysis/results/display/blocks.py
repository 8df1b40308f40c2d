"""What a page of results is made of. Each block can write itself as HTML, and most as LaTeX and plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from analysis.results.display.apa import as_html, as_latex, as_text

MAX_ROWS = 1000
Thumbnails = Mapping[str, str]  # Addresses by picture key.


@dataclass(frozen=True)
class Sentence:
    """A result as it would stand in a paper."""

    text: str
    template = "results/blocks/sentence.html"

    @property
    def html(self) -> SafeString:
        return mark_safe(as_html(self.text))

    @property
    def latex(self) -> str:
        return as_latex(self.text)

    @property
    def plain(self) -> str:
        return as_text(self.text)


@dataclass(frozen=True)
class Table:
    """The last cell of a short row spans the rest: a reason or, if it is the row's only cell, a heading."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1  # How many columns at the left hold words.
    folded: bool = False
    template = "results/blocks/table.html"

    @property
    def footnote(self) -> Sentence:
        more = f" The first {MAX_ROWS:,} of {len(self.rows):,} rows are shown; the API and `analyze --json` give all."
        return Sentence((self.note + more).strip() if len(self.rows) > MAX_ROWS else self.note)

    def _html_row(self, row: Sequence[str], tag: str) -> str:
        span = len(self.columns) - len(row) + 1
        if span > 1 and len(row) == 1:
            return f'<tr><th class="band" colspan="{span}" scope="rowgroup">{as_html(row[0])}</th></tr>'
        cells = [
            f"<{tag}{' class=number' if place >= self.labels else ''}>{as_html(cell)}</{tag}>"
            for place, cell in enumerate(row)
        ]
        if span > 1:
            cells[-1] = f'<td class="reason" colspan="{span}">{as_html(row[-1])}</td>'
        return f"<tr>{''.join(cells)}</tr>"

    @property
    def html(self) -> SafeString:
        body = "".join(self._html_row(row, "td") for row in self.rows[:MAX_ROWS])
        return mark_safe(f"<thead>{self._html_row(self.columns, 'th')}</thead><tbody>{body}</tbody>")

    def _latex_row(self, row: Sequence[str]) -> str:
        cells, span = [as_latex(cell) for cell in row], len(self.columns) - len(row) + 1
        if span > 1:
            cells[-1] = rf"\multicolumn{{{span}}}{{l}}{{{cells[-1]}}}"
        return " & ".join(cells) + r" \\"

    @property
    def latex(self) -> str:
        alignment = "l" * self.labels + "r" * (len(self.columns) - self.labels)
        note = [rf"\par\smallskip\textit{{Note.}} {self.footnote.latex}"] if self.footnote.text else []
        return "\n".join([
            r"\begin{table} % Needs \usepackage{booktabs}.", rf"\caption{{{as_latex(self.title)}}}",
            rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", self._latex_row(self.columns), r"\midrule",
            *map(self._latex_row, self.rows[:MAX_ROWS]), r"\bottomrule", r"\end{tabular}", *note, r"\end{table}",
        ])  # fmt: skip

    @property
    def plain(self) -> str:
        rows = [[as_text(cell) for cell in row] for row in (self.columns, *self.rows[:MAX_ROWS])]
        fixed = [row if len(row) == len(self.columns) else row[:-1] for row in rows]
        widths = [max(len(row[place]) for row in fixed if place < len(row)) for place in range(len(self.columns))]
        lines = []
        for row, cells in zip(rows, fixed, strict=True):
            padded = [(c.ljust if at < self.labels else c.rjust)(widths[at]) for at, c in enumerate(cells)]
            lines.append("  ".join(padded + row[len(cells) :]))
        return "\n".join([as_text(self.title), lines[0], "-" * len(lines[0]), *lines[1:], self.footnote.plain]).strip()


@dataclass(frozen=True)
class Figure:
    key: str  # Unique on its page, and the same from one refresh to the next.
    caption: str
    spec: dict[str, Any]  # Plotly's data and layout.
    template = "results/blocks/figure.html"
    plain = ""

    @property
    def element_id(self) -> str:
        return f"figure-{self.key}"


@dataclass(frozen=True)
class Tile:
    name: str
    thumbnail: str
    group: str
    colour: str
    score: str
    interval: str


@dataclass(frozen=True)
class Gallery:
    caption: str
    tiles: Sequence[Tile]
    template = "results/blocks/gallery.html"
    plain = ""


Block = Sentence | Table | Figure | Gallery


@dataclass(frozen=True)
class Panel:
    kind: str
    title: str
    blocks: Sequence[Block]
    lead: str = ""  # The plain sentence that it opens with.

    def within(self, prefix: str) -> "Panel":
        """For a page that has other panels with the same figures."""
        blocks = [replace(b, key=f"{prefix}-{b.key}") if isinstance(b, Figure) else b for b in self.blocks]
        return replace(self, blocks=blocks)

    @property
    def plain(self) -> str:
        heading = as_text(f"{self.kind}: {self.title}")
        parts = [f"{heading}\n{'=' * len(heading)}", as_text(self.lead), *(block.plain for block in self.blocks)]
        return "\n\n".join(filter(None, parts))
