"""The yes or no to predict: a column's value, or whether a list holds a word."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.classifiers.features import Bools
from lab.errors import InputError
from lab.tables import Column, fold
from lab.tables.numbers import readings
from lab.tables.spelling import quoted

YES = frozenset(
    {"1", "yes", "y", "true", "t", "sì", "si", "sí", "ja", "oui", "sim", "vero", "wahr", "vrai", "是", "はい"}
)
NO = frozenset({"0", "no", "n", "false", "f", "nein", "non", "não", "nee", "falso", "falsch", "faux", "否", "いいえ"})
# Letters of the scripts that put spaces between words, from Latin to Arabic. In Chinese or Thai any match counts.
_LETTER = r"[^\W\d_\u0900-\u1dff\u2000-\U0010ffff]"


@dataclass(frozen=True)
class Target:
    name: str
    yes: Bools
    known: Bools
    notes: tuple[str, ...] = ()


def listed(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quoted(name, 40) for name in names[:most]) + more


def target_of_column(column: Column, wanted: Sequence[str], in_pair: Bools) -> Target:
    """Without `wanted`, yes is what says so (yes, true, 1), or else the rarer of the column's two values."""
    column = column.without_markers().labels()
    pair = column.take(in_pair)
    spelling: dict[str, str] = {}
    counts = Counter[str]()
    for value, count in sorted(zip(pair.values, pair.counts().tolist(), strict=True)):
        if value:
            spelling.setdefault(_key(value), value)
            counts[_key(value)] += count
    held = listed(spelling[key] for key, _ in counts.most_common())
    if not counts:
        raise InputError(f"The target {quoted(column.name)} is empty for both cultures. Choose another column.")
    if unknown := [value for value in wanted if _key(value) not in counts]:
        raise InputError(f"The target {quoted(column.name)} is never {listed(unknown)}. It holds {held}.")
    if wanted:
        yes = set(map(_key, wanted))
    elif counts.keys() <= YES | NO:
        yes = set(YES)
    elif len(counts) <= 2:
        yes = {counts.most_common()[-1][0]}
    else:
        rarest = spelling[counts.most_common()[-1][0]]
        raise InputError(
            f"The target {quoted(column.name)} has {len(counts):,} values, not two: {held}. Say which count as yes, "
            f"or correct the odd ones, such as {quoted(rarest)} in row {pair.rows[pair.first(rarest)]}."
        )
    keys = [_key(value) for value in column.values]
    is_yes = np.array([key in yes for key in keys])
    is_known = np.array([key in counts or key in yes or (key != "" and bool(wanted)) for key in keys])
    values = "yes" if yes == YES else " or ".join(value for key, value in spelling.items() if key in yes)
    return Target(f"{column.name} is {values}", is_yes[column.codes], is_known[column.codes])


def target_of_items(column: Column, word: str, in_pair: Bools) -> Target:
    """Yes where an item has the word, or its plural: "egg" finds "fresh eggs" and not "eggplant". `*` lifts that."""
    text, stem = fold(word), word_stem(word)
    before = f"(?<!{_LETTER})" if re.match(_LETTER, text) else ""
    after = f"(?:e?s)?(?!{_LETTER})" if re.match(_LETTER, text[-1:]) else ""
    pattern = re.compile(f"{before}(?:{_forms(stem)}){after}")
    lists = column.without_markers().lists()
    matching = {item for item in set().union(*lists) if pattern.search(fold(item))}
    in_play = set[str]().union(*(lists[row] for row in np.flatnonzero(in_pair)))
    near = sorted({fold(item) for item in in_play - matching if stem in fold(item)})
    hint = f"Ask for *{stem}* to count {listed(near)}." if near else "Check the spelling."
    if not matching & in_play:
        raise InputError(f"No item of {quoted(column.name)} has the word {quoted(word)} in these cultures. {hint}")
    return Target(
        name=f"{column.name} contains {word.strip()}",
        yes=np.array([not matching.isdisjoint(items) for items in lists]),
        known=np.array([bool(items) for items in lists]),
        notes=(f"Only the whole word {quoted(stem)} counts as yes. {hint}",) if near else (),
    )


def word_stem(word: str) -> str:
    return fold(word).strip("* ")


def mentions(word: str, names: Iterable[str]) -> Bools:
    """Which names have the word anywhere, even inside another. A wider net than the target's."""
    pattern = re.compile(_forms(word_stem(word)))
    return np.array([bool(pattern.search(fold(name))) for name in names], dtype=bool)


def _forms(stem: str) -> str:
    """A pattern for the word in the English singular and plural: anchovy and anchovies, tomatoes and tomato."""
    endings = (("y$", "ies"), ("ies$", "y"), ("(?<=[^s])s$", ""), ("(?<=[ohsx])es$", ""))
    forms = {stem} | {form for old, new in endings if len(form := re.sub(old, new, stem)) >= 3}
    return "|".join(map(re.escape, sorted(forms)))


def _key(value: str) -> str:
    """`1`, `1.0` and `1,0` are one value."""
    numbers = set(readings(value).values())
    return f"{numbers.pop():.15g}" if len(numbers) == 1 else fold(value)
