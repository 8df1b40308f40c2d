"""The forms outside the builder: three ways to start a study, sharing it, and closing it at a date."""

from typing import Any

from django import forms
from django.db.models import Count

from lab.errors import InputError
from lab.members.models import Member
from lab.pictures.models import PictureSet
from survey.builder.languages import INTERFACE_LANGUAGES, language_name, language_names
from survey.models import Share
from survey.paper import PaperStudy, cultures_in, paper_study
from survey.studies import MAX_NAME

NAME_HELP = "For you and your colleagues. Participants see a title that you can set later."


class SetsField(forms.ModelMultipleChoiceField[PictureSet]):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.name} ({obj.size:,})"


class PaperForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, initial="Objects and cultures", help_text=NAME_HELP)
    sets = SetsField(
        PictureSet.objects.annotate(size=Count("pictures")).filter(size__gt=0).order_by("name"),
        label="Picture sets",
        widget=forms.CheckboxSelectMultiple,
        help_text="Generated pictures bring their sources with them.",
        error_messages={"required": "Choose the sets to draw pictures from."},
    )
    own_cultures = forms.MultipleChoiceField(
        label="The participants' own culture",
        widget=forms.CheckboxSelectMultiple,
        help_text="Its pictures form group E. Those of every other culture form group O.",
        error_messages=dict.fromkeys(
            ("required", "invalid_choice"), "Choose the participants' own culture from those in the sets."
        ),
    )
    adjective = forms.CharField(
        label="Its name in the questions",
        max_length=60,
        required=False,
        help_text="As in “How close does this object look to European culture?” Empty takes the culture's label.",
    )
    languages = forms.MultipleChoiceField(
        label="Besides English, offer",
        choices=[(code, language_name(code)) for code in INTERFACE_LANGUAGES[1:]],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="These translations are machine-made. Have a speaker read them.",
    )
    rated_per_group = forms.IntegerField(
        label="Rated pictures, for each class and group", min_value=0, max_value=100, initial=1, required=False
    )
    pairs_per_direction = forms.IntegerField(
        label="Pairs, for each class and direction", min_value=0, max_value=100, initial=2, required=False
    )
    scenes = forms.IntegerField(label="Pairs of rooms", min_value=0, max_value=100, initial=8, required=False)

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        try:
            self.cultures = cultures_in(self.fields["sets"].clean(self["sets"].value()))
        except forms.ValidationError:
            self.cultures = []
        self.fields["own_cultures"].choices = [(c, c) for c in sorted(self.cultures)]  # type: ignore[attr-defined]
        self.paper: PaperStudy | None = None

    def clean(self) -> None:
        data = self.cleaned_data
        if self.errors.keys() - {"name"}:
            return
        own = data["own_cultures"]
        if len(own) > 1 and not data["adjective"]:
            self.add_error("adjective", "Give these cultures one name for the questions, such as “European”.")
            return
        counts = ("rated_per_group", "pairs_per_direction", "scenes")
        try:
            self.paper = paper_study(
                data["sets"],
                own_cultures=own,
                adjective=data["adjective"] or own[0][0].upper() + own[0][1:],
                languages=["en", *data["languages"]],
                **{name: data[name] for name in counts if data[name] is not None},
            )
        except InputError as error:
            self.add_error(None, str(error))


class BlankForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME, help_text=NAME_HELP)
    language = forms.ChoiceField(
        label="Main language",
        choices=lambda: language_names().items(),
        initial="en",
        help_text="The one that you write the questions in. You can add translations later.",
    )


class FileForm(forms.Form):
    file = forms.FileField(label="Study file", widget=forms.FileInput({"accept": ".zip"}))
    name = forms.CharField(max_length=MAX_NAME, required=False, help_text="Empty keeps the name in the file.")


class ShareForm(forms.Form):
    member = forms.ModelChoiceField(Member.objects.all())
    role = forms.ChoiceField(choices=Share.Role.choices, required=False)


class ClosingForm(forms.Form):
    closes_at = forms.DateTimeField(required=False)
