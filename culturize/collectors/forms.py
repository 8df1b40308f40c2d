import re
from typing import Any

from django import forms
from django.conf import settings

from culturize.collectors.models import Collection
from culturize.collectors.sources import SOURCES

MOST_COLLECTED = 10_000
CONTACT = re.compile(r"(https?://[!-'*-~]+|[!-'*-~]+@[A-Za-z0-9.-]+)")  # Printable ASCII without brackets.


class Phrase(forms.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=80, **options)

    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


class SourcesForm(forms.Form):
    """How much to collect, and from where."""

    count = forms.IntegerField(label="How many pictures", min_value=1, max_value=MOST_COLLECTED, initial=300)
    sources = forms.MultipleChoiceField(
        label="From",
        choices=[(key, source.name) for key, source in SOURCES.items()],
        initial=list(SOURCES),
        widget=forms.CheckboxSelectMultiple,
        help_text="This search uses Openverse, which does not endorse Brushstroke and does not verify licences.",
    )
    contact = forms.CharField(
        label="Your lab's e-mail or web address",
        required=False,
        max_length=200,
        initial=lambda: Collection.objects.values_list("contact", flat=True).first() or settings.PUBLIC_URL,
        help_text="Wikimedia Commons requires one with every request. Nobody else is sent it.",
    )

    def collects(self) -> bool:
        return True

    def clean_contact(self) -> str:
        contact: str = self.cleaned_data["contact"]
        if contact and not CONTACT.fullmatch(contact):
            raise forms.ValidationError("Give an e-mail address, or a web address that starts with https://.")
        needed = self.collects() and any(SOURCES[key].needs_contact for key in self.cleaned_data.get("sources", []))
        if needed and not contact:
            raise forms.ValidationError("Give an address, or leave out Wikimedia Commons.")
        return contact


class CollectForm(SourcesForm):
    object_class = Phrase(label="Object", help_text="In English and singular, such as vase or lamp.")
    culture = Phrase(help_text="As a museum's label would put it, such as Greek or Chinese.")
    field_order = ["object_class", "culture"]
