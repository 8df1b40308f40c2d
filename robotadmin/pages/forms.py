from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from lab.errors import InputError
from robotadmin.manners import Guide
from robotadmin.models import Person, Policy, Robot, Sequence, Step, language_code

_SCORE = "score:"


class RegisterForm(forms.Form):
    name = forms.CharField(max_length=100, label="The robot's name")


class RobotForm(forms.ModelForm[Robot]):
    class Meta:
        model = Robot
        fields = ["name", "people", "may_move"]
        widgets = {"people": forms.CheckboxSelectMultiple}
        labels = {"people": "People assigned to it"}


class DirectionForm(forms.Form):
    person_id = forms.TypedChoiceField(label="Serve", coerce=int, empty_value=None, required=False)
    sequence_id = forms.TypedChoiceField(label="Show", coerce=int, empty_value=None, required=False)
    ask = forms.ChoiceField(
        label="First ask them to choose",
        choices=[("", "Nothing"), ("pictures", "Their pictures"), ("distance", "Their distance")],
        required=False,
    )

    def __init__(self, robot: Robot, data: Any = None) -> None:
        initial = {"person_id": robot.person_id, "sequence_id": robot.step and robot.step.sequence_id}
        super().__init__(data, initial=initial)
        for name, none, rows in (("person_id", "Nobody", robot.people), ("sequence_id", "Nothing", Sequence.objects)):
            self.fields[name].choices = [("", none), *rows.values_list("pk", "name")]  # type: ignore[attr-defined]


class PersonForm(forms.ModelForm[Person]):
    """With a field for each variable that the active controller reads, and for each score that they already have."""

    robots = forms.ModelMultipleChoiceField(
        Robot.objects.all(), widget=forms.CheckboxSelectMultiple, required=False, label="Robots that may serve them"
    )

    class Meta:
        model = Person
        fields = ["name", "language", "culture", "country", "stated_distance_cm", "preferred_pictures"]
        widgets = {name: forms.TextInput({"list": "cultures"}) for name in ("culture", "preferred_pictures")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        from analysis.fuzzy.controller import paper_controller

        super().__init__(*args, **kwargs)
        self.initial["robots"] = list(self.instance.robots.all()) if self.instance.pk else []
        self.variables = {variable.name: variable for variable in (Guide().controller or paper_controller()).variables}
        for name in dict.fromkeys([*self.variables, *self.instance.scores]):
            score, variable = self.instance.scores.get(name), self.variables.get(name)
            options = {"label": name.capitalize(), "required": False, "initial": score}
            if variable and variable.kind != "numeric":
                levels = dict.fromkeys(["", *variable.terms, score or ""])
                self.fields[_SCORE + name] = forms.ChoiceField(choices=[(each, each) for each in levels], **options)
            else:
                self.fields[_SCORE + name] = (forms.CharField if isinstance(score, str) else forms.FloatField)(
                    **options
                )

    def score_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(_SCORE)]

    def clean(self) -> None:
        self.instance.scores = {}
        for field in self.score_fields():
            name, score = field.name.removeprefix(_SCORE), self.cleaned_data.get(field.name)
            if score not in (None, ""):
                self.instance.scores[name] = score
                try:
                    if name in self.variables:
                        self.variables[name].read(score)
                except InputError as error:
                    self.add_error(field.name, str(error))


class SequenceForm(forms.ModelForm[Sequence]):
    class Meta:
        model = Sequence
        fields = ["name", "language"]


class TranslationsField(forms.CharField):
    """A dictionary, typed as lines such as `it: Prenda un secchio`."""

    def prepare_value(self, value: Any) -> Any:
        return (
            "\n".join(f"{code}: {text}" for code, text in sorted(value.items())) if isinstance(value, dict) else value
        )

    def clean(self, value: Any) -> dict[str, str]:
        translations = {}
        for line in filter(str.strip, super().clean(value).splitlines()):
            code, _, text = (part.strip() for part in line.replace("：", ":", 1).partition(":"))
            code = code[:2].lower() + code[2:]
            if not 0 < len(text) <= 300 or code in translations:
                raise ValidationError(f"“{line[:40]}”: write each language once, as “it: up to 300 characters”.")
            language_code(code)
            translations[code] = text
        return translations


class StepForm(forms.ModelForm[Step]):
    translations = TranslationsField(
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 4}),
        help_text="One to a line, such as “it: Prenda un secchio”. Without theirs, a person hears the caption above.",
    )

    class Meta:
        model = Step
        fields = ["caption", "translations"]


class PolicyForm(forms.ModelForm[Policy]):
    class Meta:
        model = Policy
        fields = ["constant_cm"]


class LogFilter(forms.Form):
    robot = forms.ModelChoiceField(Robot.objects.all(), required=False, empty_label="All robots")
    person = forms.ModelChoiceField(Person.objects.all(), required=False, empty_label="Everyone")
    simulated = forms.BooleanField(required=False, label="The simulator's log")
