from typing import Any

from django import forms

from culturize.collectors.forms import Phrase, SourcesForm
from culturize.engine.settings import QUICK_MINUTES
from lab.pictures.models import PictureSet


def _set_field() -> "forms.ModelChoiceField[PictureSet]":
    return forms.ModelChoiceField(
        PictureSet.objects.all(), required=False, label="Its pictures", empty_label="Collect them"
    )


class JourneyForm(SourcesForm):
    object_class = Phrase(label="Object", help_text="In English and singular, such as vase or lamp.")
    own_culture = Phrase(label="The participants' culture", help_text="As a museum would name it, such as Greek.")
    other_culture = Phrase(label="The other culture", help_text="Such as Chinese.")
    own_set = _set_field()
    other_set = _set_field()

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.fields["count"].label = "How many to collect for each culture"

    def collects(self) -> bool:
        return not (self.data.get("own_set") and self.data.get("other_set"))

    def clean(self) -> None:
        data = self.cleaned_data
        if data.get("own_culture", "a").casefold() == data.get("other_culture", "b").casefold():
            self.add_error("other_culture", "Name two different cultures.")
        if data.get("own_set") and data["own_set"] == data.get("other_set"):
            self.add_error("other_set", "Each culture needs a set of its own.")


class MinutesForm(forms.Form):
    minutes = forms.FloatField(label="Minutes of training", min_value=0.01, max_value=24 * 60, initial=QUICK_MINUTES)
