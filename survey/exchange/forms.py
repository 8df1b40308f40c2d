from typing import Any

from django import forms

from lab.members.models import Member
from survey.exchange.models import Import
from survey.models import Study

ENCODINGS = (
    "utf-8", "utf-16", "windows-1252", "windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1256",
    "mac-roman", "shift_jis", "gb18030", "big5", "euc-kr",
)  # fmt: skip


class EarlierImportField(forms.ModelChoiceField[Import]):
    def label_from_instance(self, obj: Import) -> str:
        return f"{obj.name} ({obj.created_at:%d %b %Y, %H:%M})"


class ReuseForm(forms.Form):
    """An earlier import's mapping, or a saved one."""

    earlier = EarlierImportField(None, required=False, label="An earlier import's mapping", empty_label="None")
    mapping_file = forms.FileField(
        required=False, label="Or a saved mapping", widget=forms.FileInput({"accept": ".json"})
    )

    def __init__(self, *args: Any, member: Member, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        done = Import.objects.visible_to(member).filter(state__in=[Import.State.IMPORTED, Import.State.UNDONE])
        self.fields["earlier"].queryset = done.defer("mapping")  # type: ignore[attr-defined]


class UploadForm(ReuseForm):
    file = forms.FileField(
        label="File of responses", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods,.zip"})
    )
    study = forms.ModelChoiceField[Study](None, required=False, label="Import into", empty_label="A new study")
    encoding = forms.ChoiceField(choices=[("", "Detect it"), *((name, name) for name in ENCODINGS)], required=False)
    sheet = forms.CharField(max_length=100, required=False, help_text="Of a workbook. By default, the largest.")

    def __init__(self, *args: Any, member: Member, **kwargs: Any) -> None:
        super().__init__(*args, member=member, **kwargs)
        self.fields["study"].queryset = Study.objects.editable_by(member).defer("draft_document")  # type: ignore[attr-defined]


class PreviewForm(ReuseForm):
    mapping = forms.CharField(required=False, widget=forms.HiddenInput)
    study_name = forms.CharField(max_length=200, required=False)
    encoding = forms.CharField(max_length=40, required=False)
    sheet = forms.CharField(max_length=100, required=False)
