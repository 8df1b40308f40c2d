from django import forms

from analysis.distances.controllers import RADIUS
from analysis.distances.models import ScoreTable


class UploadForm(forms.Form):
    file = forms.FileField()
    encoding = forms.CharField(required=False, max_length=40)


class RulesForm(forms.Form):
    rules = forms.CharField(
        label="Rules, one to a line",
        strip=False,
        required=False,
        widget=forms.Textarea({"rows": 11, "spellcheck": "false", "class": "rules"}),
    )
    table = forms.ModelChoiceField(
        ScoreTable.objects.defer("document"),
        label="Scores",
        required=False,
        empty_label="None: the shipped individualism memberships",
    )
    radius = forms.FloatField(
        label="Cluster radius",
        initial=RADIUS,
        min_value=0.05,
        max_value=2,
        widget=forms.NumberInput({"step": 0.01}),
        help_text="A share of the scores' range. A smaller one finds more values.",
    )


class NewVersionForm(RulesForm):
    note = forms.CharField(label="What changed", required=False, max_length=500)


class NewControllerForm(RulesForm):
    name = forms.CharField(label="Name of the new controller", max_length=200)
