from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from lab.pictures.labels import tidy_labels
from lab.pictures.models import Picture, PictureSet

#: In a filter, stands for pictures that lack the label.
UNLABELLED = "-"


class SetForm(forms.ModelForm[PictureSet]):
    class Meta:
        model = PictureSet
        fields = ["name", "description"]
        widgets = {"description": forms.Textarea({"rows": 2})}

    def clean_name(self) -> str:
        return check_set_name(self.cleaned_data["name"], self.instance)


class PictureForm(forms.ModelForm[Picture]):
    licence_url = forms.URLField(label="Licence's address", required=False, assume_scheme="https", max_length=1000)
    source_url = forms.URLField(label="Source's address", required=False, assume_scheme="https", max_length=1000)

    class Meta:
        model = Picture
        fields = [
            "object_class", "culture", "kind", "method", "object_key", "title", "author", "licence", "licence_url",
            "source_url", "further_credits",
        ]  # fmt: skip
        widgets = {
            "object_class": forms.TextInput({"list": "classes"}),
            "further_credits": forms.Textarea({"rows": 2}),
            "culture": forms.TextInput({"list": "cultures"}),
        }
        help_texts = {
            "culture": "For a generated picture, the culture that it was translated into.",
            "object_key": "Give views of one object, or versions of one room, the same name.",
        }

    def clean(self) -> dict[str, Any]:
        return tidy_labels(self.cleaned_data)


class FilterForm(forms.Form):
    """Which pictures a page or the API lists."""

    search = forms.CharField(required=False, max_length=200)
    object_class = forms.CharField(required=False, max_length=100)
    culture = forms.CharField(required=False, max_length=100)

    def narrow(self, pictures: QuerySet[Picture]) -> QuerySet[Picture]:
        if not self.is_valid():
            return pictures.none()
        for field in ("object_class", "culture"):
            if value := self.cleaned_data[field]:
                pictures = pictures.filter(**{field: "" if value == UNLABELLED else value})
        if words := self.cleaned_data["search"]:
            pictures = pictures.filter(Q(name__icontains=words) | Q(title__icontains=words))
        return pictures


def check_set_name(name: str, renamed: PictureSet | None) -> str:
    name = " ".join(name.split())
    if any(other != renamed for other in PictureSet.objects.filter(name__iexact=name)):
        raise forms.ValidationError("A set has this name already.")
    return name
