from typing import Any

from django import forms
from django.db.models import Count

from culturize.engine.settings import LARGEST, SMALLEST, Settings
from culturize.translators.models import Translator
from lab.pictures.models import PictureSet


class SetField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def __init__(self, **options: Any) -> None:
        sets = PictureSet.objects.annotate(size=Count("pictures")).order_by("name")
        super().__init__(sets, empty_label="Choose a set", **options)

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.name} ({obj.size:,})"


class BudgetForm(forms.Form):
    minutes = forms.FloatField(required=False, min_value=0.01)
    steps = forms.IntegerField(required=False, min_value=1, help_text="Training ends at whichever comes first.")


class LabelsForm(forms.Form):
    name = forms.CharField(required=False, max_length=200)
    culture_a = forms.CharField(label="Culture A", required=False, max_length=100)
    culture_b = forms.CharField(label="Culture B", required=False, max_length=100)
    object_class = forms.CharField(label="Class of object", required=False, max_length=100)


def size_field(help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label="Size in pixels", required=False, min_value=SMALLEST, max_value=LARGEST, step_size=4, help_text=help_text
    )


class TrainingForm(BudgetForm, LabelsForm):
    set_a = SetField(label="Set A")
    set_b = SetField(label="Set B")
    engine = forms.ChoiceField(choices=[("quick", "Quick"), ("classic", "Classic")], initial="quick")
    size = size_field("Usually 192 for quick and 256 for classic. Results always have their source's size.")
    held_out = forms.IntegerField(
        label="Held out, %",
        initial=10,
        min_value=1,
        max_value=50,
        help_text="These pictures are never trained on. They give the scores, and your first stimuli.",
    )
    seed = forms.IntegerField(initial=0, min_value=0)
    whole_pictures = forms.BooleanField(label="The pictures are all surface, like carpets or wallpaper", required=False)

    def arguments(self) -> dict[str, Any]:
        return training_arguments(self.cleaned_data | {"held_out": self.cleaned_data["held_out"] / 100})


def training_arguments(fields: dict[str, Any]) -> dict[str, Any]:
    """For `start_training`, from a form's or a request's flat fields."""
    chosen = {name: value for name, value in fields.items() if name in Settings.__dataclass_fields__}
    return {"settings": Settings(**chosen), **{name: value for name, value in fields.items() if name not in chosen}}


class ImportForm(LabelsForm):
    a_to_b = forms.FileField(label="Model file, or generator from A to B", required=False)
    b_to_a = forms.FileField(label="Generator from B to A", required=False)
    size = size_field("For .pth files: the crop size that they were trained at, usually 256.")
    field_order = ["a_to_b", "b_to_a", "culture_a", "culture_b"]


class TranslateForm(forms.Form):
    picture_set = SetField(label="Set")
    reverse = forms.TypedChoiceField(label="Direction", coerce=lambda value: value == "1")

    def __init__(self, translator: Translator, *args: Any) -> None:
        super().__init__(*args)
        ways = [way for way, does in enumerate((translator.does_forward, translator.does_reverse)) if does]
        choices = [(way, " → ".join(translator.cultures(bool(way)))) for way in ways]
        self.fields["reverse"].choices = choices  # type: ignore[attr-defined]
