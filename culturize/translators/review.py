"""Candidates: asking for translations, keeping them until they are judged, and judging them."""

import io
import secrets
from collections.abc import Iterable, Sequence
from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from PIL import Image, ImageOps

from culturize.translators.jobs import TRANSLATE, TRANSLATE_FEW
from culturize.translators.models import Candidate, Translator
from lab.errors import InputError
from lab.jobs.actions import start_job
from lab.jobs.models import Job
from lab.members.models import Member
from lab.pictures.renditions import THUMBNAIL, VIEW, store_once

MOST_WAITING = 2000
FEW = 4

Order = tuple[int, bool, int]  # a picture's id, whether in reverse, and the variant


def start_translating(translator: Translator, orders: Sequence[Order], *, owner: Member | None) -> Job:
    """A picture that is waiting already is translated anew, unless it has been accepted."""
    if not orders:
        raise InputError("There are no pictures to translate.")
    for reverse in {reverse for _, reverse, _ in orders}:
        if not (translator.does_reverse if reverse else translator.does_forward):
            raise InputError(f"{translator} has no model for {' → '.join(translator.cultures(reverse))}.")
    waiting = set(translator.candidates.values_list("source", "reverse"))
    if len(waiting | {order[:2] for order in orders}) > MOST_WAITING:
        raise InputError(
            f"At most {MOST_WAITING:,} pictures can wait for review. File or clear those that wait, or choose fewer."
        )
    return start_job(
        TRANSLATE_FEW if len(orders) <= FEW else TRANSLATE,
        owner=owner,
        title=f"Translate {len(orders)} picture{'s' * (len(orders) > 1)} with {translator}",
        params={"translator": translator.pk, "orders": orders},
        link=f"{translator.get_absolute_url()}review/",
    )


def orders_for(pictures: Iterable[int], *, reverse: bool, variant: int = 0) -> list[Order]:
    return [(pk, reverse, variant) for pk in pictures]


def held_out_orders(translator: Translator) -> list[Order]:
    """Both ways, and no more than can wait."""
    held_out = translator.run_pictures.filter(role="held out").values_list("picture", flat=True)
    return [(pk, bool(side), 0) for side in (0, 1) for pk in held_out.filter(side=side)[: MOST_WAITING // 4]]


def retry_orders(candidates: QuerySet[Candidate]) -> list[Order]:
    """The same pictures, with ornament borrowed from another swatch."""
    return [
        (pk, reverse, variant + 1) for pk, reverse, variant in candidates.values_list("source", "reverse", "variant")
    ]


def prepare_candidate(translator: Translator, order: Order, image: Image.Image) -> Candidate:
    """Stores the files, and returns a row that is not saved yet."""
    source, reverse, variant = order
    stem = f"candidates/{translator.pk}/{secrets.token_hex(8)}"
    candidate = Candidate(
        translator=translator,
        source_id=source,
        reverse=reverse,
        variant=variant,
        stem=stem,
        credit=image.info["credit"],
    )
    for size, side in (("full", None), ("view", VIEW.width), ("thumbnail", THUMBNAIL.width)):
        buffer = io.BytesIO()
        if side is None:
            image.save(buffer, "png", compress_level=1)
        else:
            image = ImageOps.contain(image, (side, side)) if max(image.size) > side else image
            image.save(buffer, "jpeg", quality=92, subsampling=0)
        store_once(candidate.files[size], buffer.getvalue())
    return candidate


def save_candidate(candidate: Candidate) -> None:
    same = Candidate.objects.filter(
        translator=candidate.translator, source=candidate.source_id, reverse=candidate.reverse
    )
    if same.filter(verdict=Candidate.Verdict.ACCEPTED).exists():
        _delete_files([candidate])
    else:
        discard(same)
        candidate.save()


def judge(candidates: QuerySet[Candidate], verdict: str) -> int:
    if verdict not in Candidate.Verdict.values:
        raise InputError(f"A verdict is one of: {', '.join(Candidate.Verdict.values)}.")
    return candidates.update(verdict=verdict)


def discard(candidates: QuerySet[Candidate]) -> None:
    _delete_files(list(candidates))
    candidates.delete()


def _delete_files(candidates: Sequence[Candidate]) -> None:
    for candidate in candidates:
        for name in candidate.files.values():
            transaction.on_commit(partial(default_storage.delete, name))
