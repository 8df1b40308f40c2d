"""The job that translates a step's picture. It imports torch, so only workers load it."""

from culturize.translators.models import Translator
from culturize.translators.workers.translate import translate_picture
from lab.errors import InputError
from lab.jobs.run import Run
from lab.pictures.models import Picture
from robotadmin.models import Variant


def translate_step(run: Run) -> None:
    translator = Translator.objects.filter(pk=run.params["translator"]).first()
    original = Picture.objects.filter(pk=run.params["picture"]).first()
    if translator is None or original is None:
        raise InputError("The translator or the picture was deleted. Remove this variant and generate it again.")
    run.progress(0, 1, "Translating")
    picture = translate_picture(translator, original, reverse=run.params["reverse"])
    run.progress(1, 1, force=True)
    with run.finish() as result:
        Variant.objects.filter(job=run.job).update(picture=picture)
        result["picture"] = picture.pk
