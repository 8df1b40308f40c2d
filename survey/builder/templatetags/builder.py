"""The builder's controls. Each is tied to a place in the draft, which static/builder/editor.js saves it to."""

import json
from typing import Any
from urllib.parse import urlsplit

from django import template
from django.forms.utils import flatatt
from django.template import Context

from survey.builder.documents import Document
from survey.builder.languages import language_name
from survey.builder.nodes import Node
from survey.builder.offers import FIXED, Menu

register = template.Library()
register.filter("language_name", language_name)
CONTROL = "builder/control.html"


def _control(kind: str, node: Node, label: str, **options: Any) -> Document:
    attributes = {
        "id": f"{node.id}:{options['id']}" if "id" in options else node.id,
        "data-path": json.dumps(node.path),
        "data-kind": kind,
        "data-was": json.dumps(node.value),
        "data-name": label,
        "autocomplete": None if kind == "ticks" else "off",  # A browser would restore what an earlier visit held.
        "lang": options.get("language"),
        "placeholder": options.get("placeholder"),
        "aria-describedby": f"{node.id}:help" if "help" in options else None,
    }
    if kind == "text" and "\n" in node.value:
        options.setdefault("rows", 1)  # An input would drop the line breaks.
    return {
        **options,
        "kind": kind,
        "node": node,
        "label": label,
        "id": attributes["id"],
        "binding": flatatt(attributes),
    }


@register.inclusion_tag(CONTROL, takes_context=True)
def words(context: Context, node: Node, label: str, language: str = "", **options: Any) -> Document:
    """A text that participants read, by default in the study's main language."""
    language = language or context["language"]
    return _control("text", node.translated(language), label, language=language, **options)


@register.inclusion_tag(CONTROL)
def field(kind: str, node: Node, label: str, **options: Any) -> Document:
    """`kind` is text (saved while it is typed), name, code, number or switch. `quiet` hides the label from the eye."""
    return _control(kind, node, label, **options)


@register.inclusion_tag(CONTROL)
def menu(node: Node, label: str, offered: Menu | str, none: str = "", **options: Any) -> Document:
    """`none` labels a choice of nothing."""
    choices = [*([(None, none)] if none else []), *(FIXED[offered] if isinstance(offered, str) else offered)]
    if all(value != node.value for value, _ in choices):
        choices.insert(0, (node.value, "Choose…"))
    listed = [(json.dumps(value), words, value == node.value) for value, words in choices]
    return _control("menu", node, label, choices=listed, **options)


@register.inclusion_tag(CONTROL)
def ticks(node: Node, label: str, offered: Menu | str, **options: Any) -> Document:
    labels = dict(FIXED[offered] if isinstance(offered, str) else offered)
    labels |= {key: f"{key} (deleted)" for key in node.value if key not in labels}
    listed = [(key, words, key in node.value) for key, words in labels.items()]
    return _control("ticks", node, label, choices=listed, **options)


@register.simple_tag
def edit(op: str, node: Node | None = None, **fields: Any) -> str:
    """For a button's or a form's `data-edit`. See `operations`."""
    fields = {name: value.value if isinstance(value, Node) else value for name, value in fields.items()}
    return json.dumps({"op": op, **({} if node is None else {"path": node.path}), **fields})


@register.simple_tag(takes_context=True)
def add_lines(context: Context, node: Node, text: str) -> str:
    """The edit that adds a member for each typed line, which becomes its `text` in the main language."""
    return edit("add", node, into=[text, context["language"]])


@register.simple_tag(takes_context=True)
def offer(context: Context, name: str, node: Node, **options: Any) -> Any:
    """Calls a method of `Offers`."""
    return getattr(context["offers"], name)(node.value, **options)


@register.filter
def with_limit(stratum: Document, limit: int) -> Document:
    return stratum | {"limit": limit}


@register.filter
def as_hypothesis(contrast: Document) -> Document:
    return {"primary": contrast}


@register.filter
def like_last(questions: Node) -> Document:
    """A new rating question takes the length of the scale before it."""
    scale = questions.value[-1].get("scale") if questions else None
    return {"scale": scale | {"labels": [{} for _ in scale["labels"]]}} if scale else {}


@register.filter
def point_labels(scale: Node) -> list[tuple[Node, str]]:
    labels, first, points = list(scale["labels"]), scale.value["first"], scale.value["points"]
    numbers = (first, first + points - 1) if len(labels) == 2 else range(first, first + points)
    return [(node, f"Label of {number}") for node, number in zip(labels, numbers, strict=True)]


@register.filter
def clock(seconds: int) -> str:
    return f"{seconds // 60}:{seconds % 60:02}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"


@register.filter
def is_local(link: str) -> bool:
    return urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1")
