"""Places in a draft, and the differences between two drafts. No Django here.

A path names a list's member by its key where it has one, so that it stays right when others are added or moved.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from lab.errors import InputError

Document = dict[str, Any]
Path = Sequence[str | int]


class Conflict(InputError):
    """What an edit would replace is no longer what its author saw."""

    def __init__(self, message: str, theirs: Any = None) -> None:
        super().__init__(message)
        self.theirs = theirs


@dataclass(frozen=True)
class Difference:
    path: Path
    old: Any
    new: Any
    place: int | None = None  # Given if a member of a keyed list came (`old` is None) or went (`new` is None).
    reordered: bool = False  # Then `old` and `new` are the list's keys.


def slot(holder: Any, step: str | int) -> Any:
    """The index or name under which `holder` keeps this step of a path."""
    if isinstance(holder, dict) and isinstance(step, str):
        return step
    if isinstance(holder, list):
        for index, member in enumerate(holder):
            if step == (index if isinstance(step, int) else key_of(member)):
                return index
    raise InputError(f"“{step}” is no longer in the study. If it was deleted or renamed, the history can undo that.")


def value_at(document: Any, path: Path) -> Any:
    """None for a missing last step in a dictionary, such as a text in a language that it lacks."""
    for step in path:
        place = slot(document, step)
        document = document.get(place) if isinstance(document, dict) else document[place]
    return document


def list_at(document: Document, path: Path) -> list[Any]:
    members = value_at(document, path)
    if not isinstance(members, list):
        raise InputError(f"“{'/'.join(map(str, path))}” is not a list.")
    return members


def put(document: Document, path: Path, value: Any) -> None:
    """None leaves the place to its default."""
    holder = value_at(document, path[:-1])
    place = slot(holder, path[-1])
    if value is None and isinstance(holder, dict):
        holder.pop(place, None)
    else:
        holder[place] = value


def key_of(member: Any) -> Any:
    return member.get("key") if isinstance(member, dict) else member


def free_key(stem: str, taken: Collection[str], *, numbered: bool = False) -> str:
    if not numbered and stem not in taken:
        return stem
    candidates = (f"{stem}{number}" if numbered else f"{stem}-{number + 1}" for number in count(1))
    return next(key for key in candidates if key not in taken)


def is_key_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(member, str) for member in value)


def merge_keys(was: list[str], mine: list[str], theirs: list[str]) -> list[str]:
    """Both people's additions and removals."""
    if was == theirs:
        return mine
    removed, known = set(was) - set(mine), {*was, *theirs}
    return [key for key in theirs if key not in removed] + [key for key in mine if key not in known]


def differences(old: Any, new: Any, path: Path = ()) -> Iterator[Difference]:
    if old == new:
        return
    if (
        isinstance(old, dict)
        and isinstance(new, dict)
        and all(old.get(tag) == new.get(tag) for tag in ("type", "kind"))
    ):
        for name in old | new:
            yield from differences(old.get(name), new.get(name), [*path, name])
    elif _is_keyed(old) and _is_keyed(new):
        before, after = ({member["key"]: member for member in members} for members in (old, new))
        for place, (key, member) in enumerate(before.items()):
            if key in after:
                yield from differences(member, after[key], [*path, key])
            else:
                yield Difference([*path, key], member, None, place)
        for place, (key, member) in enumerate(after.items()):
            if key not in before:
                yield Difference([*path, key], None, member, place)
        kept, now = [key for key in before if key in after], [key for key in after if key in before]
        if kept != now:
            yield Difference(path, kept, now, reordered=True)
    else:
        yield Difference(path, old, new)


def revert(document: Document, changes: Sequence[Difference]) -> None:
    """Takes these differences back and leaves all later work. Raises Conflict where it can't do both."""
    later = Conflict("That part has been changed again since. Undo the later change first.")
    # In this order, what returns to a list finds its old neighbours where they were.
    for change in sorted(changes, key=lambda change: (change.new is None, change.reordered)):
        if change.reordered:
            members, rank = list_at(document, change.path), {key: place for place, key in enumerate(change.old)}
            moved = iter(sorted((m for m in members if m["key"] in rank), key=lambda m: rank[m["key"]]))
            members[:] = [next(moved) if member["key"] in rank else member for member in members]
        elif change.place is not None and change.new is None:
            members = list_at(document, change.path[:-1])
            if any(member["key"] == change.path[-1] for member in members):
                raise later
            members.insert(change.place, change.old)
        elif (
            is_key_list(now := value_at(document, change.path)) and is_key_list(change.old) and is_key_list(change.new)
        ):
            put(document, change.path, merge_keys(change.new, change.old, now))
        elif now != change.new:
            raise later
        elif change.place is not None:
            list_at(document, change.path[:-1]).remove(now)
        else:
            put(document, change.path, change.old)


def _is_keyed(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(member, dict) and "key" in member for member in value)
