from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict

from culturize.engine.rooms.regions import USUAL_CLASSES
from culturize.scenes.models import Rule
from culturize.translators.models import Translator
from lab.pictures.models import PictureSet

ROWS = len(USUAL_CLASSES) + 1


class BatchForm(forms.Form):
    """The rooms, and a row for each kind of object. Uploads are taken from the request, since they may be a folder."""

    rooms = forms.ModelChoiceField(
        PictureSet.objects.all(), required=False, label="Or a set from the library", empty_label="None"
    )
    name = forms.CharField(max_length=190, required=False, label="Name for the results")

    def __init__(self, data: Any, files: "MultiValueDict[str, UploadedFile[bytes]] | None", *, offer: str = "") -> None:
        """`offer` is the direction to choose at first, as "translator's id:reverse"; else the newest translator's."""
        super().__init__(data)
        self.uploads = files.getlist("files") if files else []
        self.directions = {
            f"{translator.pk}:{reverse:d}": (translator, reverse)
            for translator in Translator.objects.ready()
            for reverse, able in ((False, translator.does_forward), (True, translator.does_reverse))
            if able
        }
        labels = [(key, f"Make it {row.cultures(back)[1]} · {row}") for key, (row, back) in self.directions.items()]
        sets = [("", "Chosen for you"), *PictureSet.objects.values_list("pk", "name")]
        offer = offer if offer in self.directions else next(iter(self.directions), "")
        first = (self.directions[offer][0].object_class if offer else "") or USUAL_CLASSES[0]
        words = [first, *(word for word in USUAL_CLASSES if word != first.casefold()), ""]
        for row in range(ROWS):
            self.fields |= {
                f"object_{row}": forms.CharField(label="Object", max_length=100, required=False, initial=words[row]),
                f"direction_{row}": forms.ChoiceField(
                    label="Translator",
                    choices=[("", "Leave alone"), *labels],
                    required=False,
                    initial=offer * (not row),
                ),
                f"real_{row}": forms.ChoiceField(label="Real objects for the control", choices=sets, required=False),
            }
        for row, fields in enumerate(self.rows(), 1):
            for field in fields:
                field.field.widget.attrs["aria-label"] = f"{field.label}, row {row}"

    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{name}_{row}"] for name in ("object", "direction", "real")] for row in range(ROWS)]

    def rules(self) -> list[Rule]:
        rules = []
        for word, direction, real in ([self.cleaned_data[field.name] for field in row] for row in self.rows()):
            if direction:
                translator, reverse = self.directions[direction]
                rules.append(Rule(object_class=word, translator=translator, reverse=reverse, real_set_id=real or None))
        return rules
