"""The sample sequence: the culturization paper's seven steps for mopping a floor. The translations are a model's."""

from collections.abc import Iterable

from django.db import transaction

from lab.pictures.library import find_or_create_set, prepare_picture, save_pictures
from robotadmin.drawings import draw_step
from robotadmin.models import Sequence
from robotadmin.sequences import add_step, set_variant

_STEPS = (
    ("bucket", "Take a bucket", "Prenda un secchio", "拿一个水桶"),
    ("mop", "Take a mop", "Prenda un mocio", "拿一把拖把"),
    ("detergent", "Take a cleaning detergent", "Prenda un detersivo", "拿一瓶清洁剂"),
    ("broom", "Sweep or vacuum first", "Prima spazzi o passi l'aspirapolvere", "先扫地或吸尘"),
    ("bucket", "Fill the bucket", "Riempia il secchio", "往水桶里装水"),
    ("mop", "Dip and wring the mop", "Immerga e strizzi il mocio", "把拖把浸湿并拧干"),
    ("mop", "Begin mopping", "Cominci a lavare il pavimento", "开始拖地"),
)
_CREDIT = "Drawn by Brushstroke"


def create_mopping(variants: Iterable[tuple[int, str]] = ()) -> Sequence:
    """With a drawing for each step, and a drawn variant for each (step number, culture) given."""
    into = find_or_create_set("Mopping a floor (drawn)")
    originals = [
        prepare_picture(draw_step(number), name=f"mopping-{number}.png", object_class=thing, author=_CREDIT)
        for number, (thing, *_) in enumerate(_STEPS, 1)
    ]
    variants = list(variants)
    drawn = [
        prepare_picture(
            draw_step(number, culture),
            name=f"mopping-{number}-{culture}.png",
            object_class=_STEPS[number - 1][0],
            culture=culture.title(),
            author=_CREDIT,
        )
        for number, culture in variants
    ]
    with transaction.atomic():
        sequence = Sequence.objects.create(name="Mopping a floor")
        steps = [
            add_step(sequence, caption=caption, translations={"it": italian, "zh": chinese}, picture=picture)
            for (_, caption, italian, chinese), picture in zip(_STEPS, save_pictures(originals, into), strict=True)
        ]
        for (number, culture), picture in zip(variants, save_pictures(drawn, into), strict=True):
            set_variant(steps[number - 1], culture, picture)
    return sequence
