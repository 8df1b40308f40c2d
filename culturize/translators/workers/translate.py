"""Translating library pictures."""

from culturize.engine import translator as engine
from culturize.translators.files import open_model
from culturize.translators.models import Translator
from culturize.translators.review import prepare_candidate, save_candidate
from culturize.translators.stimuli import prepare_translation
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures.library import open_picture, save_pictures
from lab.pictures.models import Picture


def load_translator(translator: Translator) -> engine.Translator:
    with open_model(translator) as file:
        return engine.Translator.load(file.read(), f"The model of {translator}")


def translate_picture(translator: Translator, picture: Picture, *, reverse: bool = False) -> Picture:
    """Straight into the library, with no review. The source keeps its labels: it may be of no class or culture."""
    image = load_translator(translator).translate(open_picture(picture), reverse=reverse)
    prepared = prepare_translation(translator, picture, image, reverse, image.info["credit"])
    return save_pictures([prepared])[0]


def translate(run: Run) -> Again | None:
    """Into candidates for review."""
    translator = Translator.objects.get(pk=run.params["translator"])
    model, orders = load_translator(translator), run.params["orders"]
    pictures = Picture.objects.in_bulk([pk for pk, _, _ in orders])
    for done in range(run.checkpoint.get("done", 0), len(orders)):
        run.progress(done, len(orders), f"Translating: {done} of {len(orders)}")
        pk, reverse, variant = orders[done]
        if pk not in pictures:  # deleted since
            continue
        image = model.translate(open_picture(pictures[pk]), reverse=reverse, variant=variant)
        candidate = prepare_candidate(translator, (pk, reverse, variant), image)
        with run.commit({"done": done + 1}):
            save_candidate(candidate)
        if run.should_pause():
            return AGAIN
    return None
