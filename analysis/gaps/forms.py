import re
from typing import Any

from django import forms

from analysis.classifiers.question import MAX_TRAIN_ROWS, MAX_TREES, MIN_PER_CLASS, MIN_TRAIN_ROWS, Question, Settings
from survey.models import Origin

CULTURE_NAMES = re.compile(r"cultur|cuisine|countr|nation|region|origin|ethnic|stratum", re.IGNORECASE)
TARGET_NAMES = re.compile(r"target|label|outcome|^class$|like", re.IGNORECASE)
LARGEST_ID = 2**63 - 1


class UploadForm(forms.Form):
    file = forms.FileField(label="CSV, Excel or JSON, zipped or not")
    sheet = forms.CharField(required=False, max_length=100, help_text="Of a workbook. By default, the largest.")
    encoding = forms.CharField(required=False, max_length=40, help_text="Only if accents come out wrong: windows-1252")


class ManyTexts(forms.MultipleChoiceField):
    """Values that depend on another field. The analysis checks them, and says what the column holds."""

    def valid_value(self, value: str) -> bool:
        return "\0" not in value


class SourceForm(forms.Form):
    """The query string that names the data."""

    table = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    responses = forms.RegexField(rf"^[0-9]{{1,18}}-({'|'.join(Origin.values)})$", required=False)
    sets = ManyTexts(required=False)

    def clean_sets(self) -> list[int]:
        number = forms.IntegerField(min_value=1, max_value=LARGEST_ID)
        return [number.clean(value) for value in self.cleaned_data["sets"]]

    def choice(self) -> dict[str, Any]:
        data = self.cleaned_data
        study, _, origin = data["responses"].partition("-")
        return {"table": data["table"], "study": int(study) if study else None, "origin": origin, "sets": data["sets"]}


class QuestionForm(forms.Form):
    culture = forms.ChoiceField(label="Where is the culture?")
    culture_a = forms.CharField(label="Compare", widget=forms.Select)
    culture_b = forms.CharField(label="with", widget=forms.Select)
    target = forms.ChoiceField(label="What should the models predict?")
    yes = ManyTexts(label="Which values count as yes?", required=False, widget=forms.CheckboxSelectMultiple)
    contains = forms.CharField(
        label="Whether it contains the word",
        required=False,
        max_length=100,
        help_text="Every item that mentions it is hidden from the models. “egg” finds eggs; “egg*” finds eggplant too.",
    )
    features = forms.MultipleChoiceField(
        label="Only these columns", required=False, widget=forms.CheckboxSelectMultiple
    )
    group = forms.ChoiceField(
        label="Rows that belong together",
        required=False,
        help_text="Such as one dish photographed twice. They stay on one side of every split, as duplicates always do.",
    )
    follow = forms.BooleanField(label="Run again by itself as more people answer", required=False, initial=True)
    seed = forms.IntegerField(min_value=0, initial=Settings.seed, help_text="The same seed gives the same report.")
    train_rows = forms.IntegerField(
        label="Training rows, at most", min_value=MIN_TRAIN_ROWS, max_value=MAX_TRAIN_ROWS, initial=Settings.train_rows
    )
    trees = forms.IntegerField(label="Trees in a forest", min_value=10, max_value=MAX_TREES, initial=Settings.trees)
    forest_tuning = forms.ChoiceField(
        label="Tune the forest on",
        choices=[("out-of-bag", "Out-of-bag rows"), ("folds", "10 folds, as in the paper (about 30 times slower)")],
    )
    keep_giveaways = forms.BooleanField(label="Keep features that give the target away", required=False)

    def __init__(self, *args: Any, columns: list[dict[str, Any]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.lists = {column["name"] for column in columns if column["kind"] == "list"}
        # Anything with values can be chosen, so that a culture that is too small gets its reason and is not missed.
        cultures = [column for column in columns if len(column["values"]) > 1 and not column["is_identifier"]]
        targets = [column for column in columns if column in cultures or column["kind"] == "list"]
        for name, offered in (("culture", cultures), ("target", targets), ("features", columns), ("group", columns)):
            choices = [(column["name"], column["label"]) for column in offered]
            self.fields[name].choices = [("", "None")] * (name == "group") + choices  # type: ignore[attr-defined]
        self.is_possible = bool(cultures) and len(targets) > 1
        if self.is_possible and not self.initial:
            self.initial = _guess(cultures, targets)

    @classmethod
    def initial_from(cls, question: Question, settings: Settings) -> dict[str, Any]:
        a, b = question.cultures
        return vars(question) | vars(settings) | {"culture_a": a, "culture_b": b, "target": question.roles[1]}

    def question(self) -> Question:
        data = self.cleaned_data | {"cultures": (self.cleaned_data["culture_a"], self.cleaned_data["culture_b"])}
        if data["target"] in self.lists:
            return Question.pick(data | {"items": data["target"], "target": "", "yes": ()})
        return Question.pick(data | {"contains": ""})


def _guess(cultures: list[dict[str, Any]], targets: list[dict[str, Any]]) -> dict[str, Any]:
    def large_values(column: dict[str, Any]) -> int:
        return sum(count >= 2 * MIN_PER_CLASS for _, count in column["values"])

    culture = max(cultures, key=lambda c: (large_values(c) > 1, bool(CULTURE_NAMES.search(c["name"]))))
    target = max(
        (column for column in targets if column is not culture),
        key=lambda c: (bool(TARGET_NAMES.search(c["name"])), large_values(c) == 2, c["kind"] == "list"),
    )
    return {"culture": culture["name"], "target": target["name"]}
