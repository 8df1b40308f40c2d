"""Numbers and tests in APA style, as text that can become HTML, LaTeX or plain characters."""

import math
import re
from html import escape

from analysis.stats.anova import FTest

# Two private-use characters enclose a symbol that is set in italics. Nothing else in a text is ever markup.
_ITALIC = re.compile("\ue000([A-Za-z]+)\ue001")
_STATED = re.compile(r" ([=<>]) (?=[−.\d])")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " ", "–": "--", "“": "``", "”": "''"}
    | {char: f"${name}$" for char, name in zip("<>−²", ("<", ">", "-", "^2"), strict=True)}
    | {
        char: f"$\\{name}$"
        for char, name in zip(
            "→×≥αεηχω", ("to", "times", "geq", "alpha", "varepsilon", "eta", "chi", "omega"), strict=True
        )
    }
)


def italic(symbol: str) -> str:
    return f"\ue000{symbol}\ue001"


D, DF, E, F, M, N, P, R, SD, SE, T, W = map(italic, ["d", "df", "e", "F", "M", "n", "p", "r", "SD", "SE", "t", "W"])


def as_html(text: str) -> str:
    """A line never breaks between a symbol and its value."""
    return _ITALIC.sub(r"<i>\1</i>", escape(_STATED.sub("\u00a0\\1\u00a0", text)))


def as_latex(text: str) -> str:
    return _ITALIC.sub(r"\\textit{\1}", text.translate(_LATEX))


def as_text(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", _ITALIC.sub(r"\1", text))


def number(value: float | None, places: int = 2) -> str:
    if value is None:
        return "–"
    return f"{value:z,.{places}f}".replace("-", "−")


def bounded(value: float | None, places: int = 2) -> str:
    """For a quantity that cannot exceed 1, which APA writes without a leading zero."""
    return re.sub(r"^(−?)0\.", r"\1.", number(value, places))


def percent(share: float) -> str:
    return number(100 * share, 0) + "%"


def degrees(df: float) -> str:
    return f"{df:.0f}" if abs(df - round(df)) < 0.005 else f"{df:.2f}"


def p_value(p: float | None) -> str:
    if p is not None and not 0.001 <= p <= 0.999:
        return "< .001" if p < 0.001 else "> .999"
    return bounded(p, 3)


def p_is(p: float) -> str:
    text = p_value(p)
    return f"{P} {text}" if text[0] in "<>" else f"{P} = {text}"


def e_value(log10_e: float) -> str:
    if log10_e > 6:
        return "> 1,000,000"
    return "< 0.01" if log10_e < -2 else number(10**log10_e, 0 if log10_e >= 2 else 1 if log10_e >= 1 else 2)


def e_is(log10_e: float) -> str:
    text = e_value(log10_e)
    return f"{E} {text}" if text[0] in "<>" else f"{E} = {text}"


def interval(lwr: float | None, upr: float | None, places: int = 2, *, unit: bool = False) -> str:
    """`unit` is for a quantity that cannot exceed 1."""
    write = bounded if unit else number
    return "–" if lwr is None else f"[{write(lwr, places)}, {write(upr, places)}]"


def level(confidence: float) -> str:
    return f"{math.floor(confidence * 10_000 + 1e-6) / 100:g}%"


def t_is(t: float, df: float, p: float) -> str:
    return f"{T}({degrees(df)}) = {number(t)}, {p_is(p)}"


def f_is(test: FTest) -> str:
    return f"{F}({degrees(test.df1)}, {degrees(test.df2)}) = {number(test.F)}, {p_is(test.p)}"


def count(n: int, one: str = "person", many: str = "people") -> str:
    return f"{n:,} {one if n == 1 else many}"


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
