"""The small edits that the builder and the API make to a draft. Each touches only its own part, so they combine."""

import json
from copy import deepcopy
from typing import Annotated, Any, Literal

from django.utils.text import slugify
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from lab.errors import InputError
from survey.builder.casting import Grouping, cast_pictures
from survey.builder.documents import (
    Conflict,
    Document,
    Path,
    free_key,
    is_key_list,
    key_of,
    list_at,
    merge_keys,
    put,
    slot,
    value_at,
)
from survey.builder.references import clear_away, follow_rename
from survey.builder.wording import describe_rule
from survey.definition import CONDITION, Definition, Rule
from survey.definition.base import Key, Name
from survey.definition.sections import MAX_OPTIONS, MAX_STIMULI

# The lists whose members have keys, each with the start of a new member's.
STEMS = {
    "sections": "section", "options": "option", "items": "item", "questions": "question", "pairs": "pair",
    "conditions": "condition", "groups": "group", "quotas": "quota", "strata": "stratum", "hypotheses": "H",
}  # fmt: skip
Place = Annotated[list[str | int], Field(min_length=1, max_length=12)]


class Operation(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    token: Key | None = None  # An edit that is sent again with the same token is made once.

    def apply(self, document: Document) -> Path | None:
        """Changes the document, and gives the path of what it made or renamed."""
        raise NotImplementedError


class Set(Operation):
    """With `was`, it is refused if someone has changed the value meanwhile; lists of keys are merged instead."""

    op: Literal["set"]
    path: Place
    value: JsonValue
    was: JsonValue = None

    def apply(self, document: Document) -> Path | None:
        now, value = value_at(document, self.path), self.value
        if "was" in self.model_fields_set:
            if is_key_list(now) and is_key_list(value) and is_key_list(self.was):
                value = merge_keys(self.was, value, now)  # type: ignore[arg-type,assignment]
            elif _plain(now) not in (_plain(self.was), _plain(value)):
                raise Conflict("This was changed elsewhere while you were editing it.", now)
        holder = value_at(document, self.path[:-1])
        stratum = self._stratum_named_after_its_rule(document)
        # An emptied text takes its default, so that it leaves no trace in the definition.
        put(document, self.path, None if value == "" and self.path[-1] not in ("name", "key") else value)
        if self.path[-1] == "points":
            _fit_labels(holder)
        if stratum:
            stratum["label"] = _rule_label(document, stratum)
        if self.path[-1] == "key" and isinstance(value, str) and isinstance(now, str):
            follow_rename(document, self.path[:-1], now, value)
            return [*self.path[:-2], value]
        return None

    def _stratum_named_after_its_rule(self, document: Document) -> Document | None:
        if "rule" not in self.path:
            return None
        stratum = value_at(document, self.path[: self.path.index("rule")])
        if isinstance(stratum, dict) and "rule" in stratum and stratum["label"] in ("", _rule_label(document, stratum)):
            return stratum
        return None


class Add(Operation):
    """Adds `value` to a list; or with `lines`, one member for each line, which goes at the path `into` within it."""

    op: Literal["add"]
    path: Place
    value: dict[str, JsonValue] | str = {}
    after: str | None = None
    lines: str | None = None
    into: Annotated[list[str], Field(min_length=1, max_length=2)] = ["label"]

    def apply(self, document: Document) -> Path:
        members = list_at(document, self.path)
        keys = [key_of(member) for member in members]
        if self.lines is None and isinstance(self.value, str) and self.value in members:
            return [*self.path, self.value]
        added = [(deepcopy(self.value), "")] if self.lines is None else self._from_lines(self.lines)
        if stem := STEMS.get(str(self.path[-1])):
            taken = {*map(str, keys), CONDITION}
            if self.path == ["sections"]:
                # A rule that still names a deleted section must not come to mean a new one.
                taken.update(json.dumps(document).split('"'))
            for member, words in added:
                if isinstance(member, dict):
                    slug = slugify(words.replace("–", "-"))[:30].strip("-_")
                    stem = str(member.get("type", stem))
                    member.setdefault("key", free_key(slug or stem, taken, numbered=not slug))
                    taken.add(str(member["key"]))
        place = keys.index(self.after) + 1 if self.after and self.after in keys else len(members)
        members[place:place] = [member for member, _ in added]
        return [*self.path, key_of(added[0][0]) or place]

    def _from_lines(self, text: str) -> list[tuple[Any, str]]:
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if not 0 < len(lines) <= MAX_OPTIONS or isinstance(self.value, str):
            raise InputError(f"Type what to add, one on each line and at most {MAX_OPTIONS:,}.")
        name, *language = self.into
        return [(self.value | {name: {language[0]: line} if language else line}, line) for line in lines]


class Copy(Operation):
    op: Literal["copy"]
    path: Place

    def apply(self, document: Document) -> Path:
        member = value_at(document, self.path)
        if len(self.path) < 2 or not isinstance(member, dict) or "key" not in member:
            raise InputError("Only a part with a key, such as a section or a question, can be copied.")
        copy = {name: value for name, value in member.items() if name != "key"}
        return Add(op="add", path=self.path[:-1], value=copy, after=member["key"]).apply(document)


class Remove(Operation):
    """`was` guards a member that has no key, and so is named by a position that others may have shifted."""

    op: Literal["remove"]
    path: Place
    was: JsonValue = None

    def apply(self, document: Document) -> None:
        before, members = deepcopy(document), list_at(document, self.path[:-1])
        gone = members.pop(slot(members, self.path[-1]))
        if self.was not in (None, gone):
            raise InputError("That list was changed elsewhere just now, so nothing was removed. Look again.")
        clear_away(before, document)


class Move(Operation):
    op: Literal["move"]
    path: Place
    by: int  # Places towards the end.

    def apply(self, document: Document) -> None:
        members = list_at(document, self.path[:-1])
        place = slot(members, self.path[-1])
        members.insert(min(max(place + self.by, 0), len(members)), members.pop(place))


class AddPictures(Operation):
    """Brings pictures of the library, by id, into a section. `group` is the label for `grouping="named"`."""

    op: Literal["add_pictures"]
    section: str
    pictures: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(default=[], max_length=MAX_STIMULI)
    grouping: Grouping = "culture"
    group: Name = ""

    def apply(self, document: Document) -> None:
        section = value_at(document, ["sections", self.section])
        if "stimuli" not in section:
            raise InputError(f"“{self.section}” is not a section that shows pictures.")
        cast_pictures(document, section, self.pictures, grouping=self.grouping, label=self.group.strip())


class AddPair(Operation):
    op: Literal["add_pair"]
    section: str
    stimuli: list[str] = []

    def apply(self, document: Document) -> None:
        if len(self.stimuli) != 2:
            raise InputError("Tick exactly two pictures to make a pair.")
        path, (a, b) = ["sections", self.section, "pairs"], self.stimuli
        if any({pair["a"], pair["b"]} == {a, b} for pair in list_at(document, path)):
            raise InputError("Those two pictures are a pair already.")
        Add(op="add", path=[*path], value={"a": a, "b": b}).apply(document)


class Undo(Operation):
    """Takes back one edit of the history, by default the sender's latest."""

    op: Literal["undo"]
    edit: Annotated[int, Field(ge=0, lt=2**63)] | None = None


AnyOperation = Annotated[Set | Add | Copy | Remove | Move | AddPictures | AddPair | Undo, Field(discriminator="op")]


def _plain(value: Any) -> Any:
    return None if value == "" else value


def _rule_label(document: Document, stratum: Document) -> str:
    rule = Rule.model_validate(stratum.get("rule"))
    parts = {name: document[name] for name in ("languages", "conditions")}
    sections = [section for section in document["sections"] if section["key"] == rule.section]
    return describe_rule(Definition.model_validate(parts | {"sections": sections}), rule)[:300]


def _fit_labels(scale: Any) -> None:
    """A scale with every point labelled keeps its ends when its length changes."""
    points, labels = scale.get("points"), scale.get("labels", [])
    if isinstance(points, int) and 2 <= points <= 101 and len(labels) > 2:
        scale["labels"] = [labels[0], *(labels[1:-1] + [{}] * points)[: points - 2], labels[-1]]
