"""Translating library pictures into candidates for review."""

from culturize.translators.files import load_translator
from culturize.translators.models import Translator
from culturize.translators.review import prepare_candidate, save_candidate
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures.library import open_picture
from lab.pictures.models import Picture


def translate(run: Run) -> Again | None:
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
