"""What a page or the API may ask of a study's results. Both use these forms."""

from typing import Any

from django import forms
from django.http import QueryDict

from lab.errors import InputError
from survey.models import Origin

MAX_POINTS = 11


class Query(forms.Form):
    """Bound to a query string, in which a field that is left out has its initial value."""

    def __init__(self, query: QueryDict) -> None:
        data = query.copy()
        for name, field in self.base_fields.items():
            if field.initial is not None and not data.get(name):
                data[name] = str(field.initial)
        super().__init__(data, use_required_attribute=False)

    def checked(self) -> dict[str, Any]:
        if not self.is_valid():
            raise InputError(" ".join(f"{name}: {' '.join(map(str, errors))}" for name, errors in self.errors.items()))
        return self.cleaned_data


class CohortQuery(Query):
    origin = forms.ChoiceField(
        choices=Origin.choices, required=False, help_text="Whose answers. By default the real ones, if there are any."
    )
    version = forms.IntegerField(
        min_value=1, max_value=10**6, required=False, help_text="One version. By default, unchanged items are pooled."
    )


class ResultsQuery(CohortQuery):
    parts = forms.RegexField(
        r"^(paper|repeated|lmer|hypotheses)(,(paper|repeated|lmer|hypotheses))*$",
        initial="paper,repeated,lmer,hypotheses",
        help_text="Any of paper, repeated, lmer and hypotheses, with commas between.",
        error_messages={"invalid": "Give any of paper, repeated, lmer and hypotheses, with commas between."},
    )


class ExploreQuery(CohortQuery):
    question = forms.CharField(required=False, help_text="Such as ratings:like. By default the first.")
    object_class = forms.CharField(required=False, help_text="One class of object.")
    picture = forms.CharField(required=False, help_text="The key of one picture.")
    only = forms.CharField(required=False, help_text="A stratum's key, or TRAIT=LEVEL, such as condition=Control.")
    by = forms.CharField(required=False, help_text="The key of a question about the person, or condition.")
    cut = forms.CharField(required=False, help_text="A level or number at which a new stratum starts. May be repeated.")

    def clean_cut(self) -> list[str]:
        return [cut.strip() for cut in self.data.getlist("cut") if cut.strip()]  # type: ignore[attr-defined]


class PlanQuery(Query):
    kind = forms.ChoiceField(
        label="Task", choices=[("ratings", "Rating pictures"), ("pairs", "Choosing between pairs")], initial="ratings"
    )
    points = forms.IntegerField(label="Points on the scale", min_value=2, max_value=MAX_POINTS, initial=5)
    difference = forms.FloatField(
        label="Difference to detect", min_value=0, max_value=3, initial=0.5, help_text="In points of that scale."
    )
    share = forms.FloatField(
        label="Win share to detect", min_value=0.5, max_value=0.95, initial=0.6, help_text="One half is no preference."
    )
    people = forms.IntegerField(label="People", min_value=2, max_value=5000, initial=100)
    pictures = forms.IntegerField(label="Pictures a group, or pairs", min_value=2, max_value=250, initial=8)
    shown = forms.IntegerField(
        label="Of which each person sees", min_value=1, max_value=250, required=False, help_text="Leave empty for all."
    )
    hypotheses = forms.IntegerField(label="Hypotheses adjusted together", min_value=1, max_value=100, initial=1)
    power = forms.FloatField(label="Power wanted", min_value=0.5, max_value=0.99, initial=0.8)
    picture_sd = forms.FloatField(
        label="How much pictures differ",
        min_value=0,
        max_value=2,
        initial=0.3,
        help_text="The standard deviation within a group: in points, or for pairs in log-odds. Take it from a pilot.",
    )
    taste_sd = forms.FloatField(label="How much tastes differ", min_value=0, max_value=2, initial=0.3)
    noise_sd = forms.FloatField(label="Noise in one rating", min_value=0.1, max_value=2, initial=0.9)
    seed = forms.IntegerField(
        min_value=0, max_value=10**9, required=False, help_text="Give one to make a dry run on simulated people."
    )


class LinkForm(forms.Form):
    label = forms.CharField(label="Who is it for?", max_length=100, required=False)
    origin = forms.ChoiceField(label="Whose answers", choices=Origin.choices)
