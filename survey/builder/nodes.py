"""A value in a draft that knows its own path, so that a template can tie a control to it. No Django here."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from survey.builder.documents import Path


@dataclass(frozen=True)
class Node:
    value: Any
    path: Path = ()

    def __getitem__(self, name: str) -> "Node":
        if not isinstance(self.value, dict):
            raise KeyError(name)
        return Node(self.value[name], [*self.path, name])

    def __iter__(self) -> Iterator["Node"]:
        for index, member in enumerate(self.value):
            step = member.get("key", index) if isinstance(member, dict) else member
            yield Node(member, [*self.path, step])

    def __len__(self) -> int:
        return len(self.value)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __str__(self) -> str:
        return str(self.value)

    @property
    def id(self) -> str:
        """For an HTML element. No key has a dot."""
        return ".".join(map(str, self.path))

    def translated(self, language: str) -> "Node":
        return Node(self.value.get(language, ""), [*self.path, language])
