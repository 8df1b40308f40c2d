"""The jobs that search a room for objects and draw its two versions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from PIL import Image

from culturize.engine.rooms.detection import DETECTOR, WORD_DETECTOR, find_objects
from culturize.engine.rooms.regions import Floats, Hint, Outline, check_room_size
from culturize.engine.rooms.scene import culturize, outline_all, paste_control
from culturize.engine.rooms.segmenter import SEGMENTER
from culturize.scenes.batches import file_results
from culturize.scenes.editing import hint_of, warm_up
from culturize.scenes.models import Piece, Room, Rule
from culturize.scenes.stocks import stock_for
from culturize.scenes.tracing import embedding_of, trace_path
from culturize.translators.workers.translate import load_translator
from lab.errors import InputError
from lab.jobs.run import AGAIN, Again, Run
from lab.pictures.library import open_picture, prepare_picture, save_pictures
from lab.pictures.models import Picture
from lab.pictures.renditions import VIEW, store_rendition
from lab.pictures.weights import model_folder

#: Takes the share of the room that is done, and what is being done now.
Report = Callable[[float, str], None]


@dataclass(frozen=True)
class Change:
    piece: Piece
    outline: Outline
    rule: Rule


def draw_batch(run: Run) -> Again | None:
    """One room a slice, so that a room which someone is correcting gets a turn in between."""
    rooms = Room.objects.filter(batch=run.params["batch"])
    total, waiting = rooms.count(), rooms.filter(drawn_revision=0)
    if room := waiting.first():
        done = total - waiting.count()
        place = f"Room {done + 1} of {total}: " if total > 1 else ""
        _draw_room(run, room, lambda share, doing: run.progress(done + share, total, place + doing, force=True))
        if room.searched and not done:
            warm_up(room, by=run.job.owner)
    return AGAIN if waiting.exists() else None


def draw_again(run: Run) -> Again | None:
    if room := Room.objects.filter(pk=run.params["room"]).first():
        _draw_room(run, room, lambda share, doing: run.progress(share, 1, doing, force=True))
    return AGAIN if room and room.is_stale else None


def _download_networks(run: Run) -> None:
    def report(name: str, done: int, total: int) -> None:
        run.progress(done, total, f"Downloading {name}, once only: {done >> 20} of {total >> 20} MB")

    for name in (SEGMENTER, DETECTOR):
        model_folder(name, partial(report, name))
    with suppress(InputError):  # The search goes on without it, and says so.
        model_folder(WORD_DETECTOR, partial(report, WORD_DETECTOR))


def _draw_room(run: Run, room: Room, report: Report) -> None:
    rules = {rule.object_class: rule for rule in room.batch.rules.select_related("translator")}
    try:
        check_room_size(room.picture.name, room.picture.width, room.picture.height)
    except InputError as error:
        _store(run, room, {}, [], str(error))
        return
    image = open_picture(room.picture)
    if not room.searched:
        _search(run, room, image, list(rules), report)

    room.refresh_from_db()  # Its revision is read before its pieces, so a change made meanwhile leaves it stale.
    pieces = list(room.pieces.filter(state=Piece.State.KEPT))
    outlines = outline_all(
        image,
        embedding_of(room.picture),
        [hint_of(piece) for piece in pieces],
        lambda index: report(0.4 + 0.2 * index / len(pieces), "Outlining closely"),
    )
    traced = [(piece, outline) for piece, outline in zip(pieces, outlines, strict=True) if outline]
    changes = [Change(piece, outline, rules[piece.object_class]) for piece, outline in traced if piece.object_class]
    if not changes:
        _store(run, room, {}, [], "")
        return
    report(0.6, "Translating")
    versions, note = {"translated": _translate(room, image, changes)}, ""
    try:
        in_front = [outline for piece, outline in traced if not piece.object_class]
        versions["pasted"] = _paste(room, image, changes, in_front, report)
    except InputError as error:
        note = str(error)
    _store(run, room, versions, [change.piece for change in changes], note)


def _search(run: Run, room: Room, image: Image.Image, classes: list[str], report: Report) -> None:
    _download_networks(run)
    report(0.02, "Looking for objects")
    search = find_objects(image, classes)
    report(0.2, "Outlining")
    embedding_of(room.picture)
    pieces = [
        Piece(
            room=room,
            object_class=found.object_class,
            state=Piece.State.KEPT if found.sure else Piece.State.SUGGESTED,
            box=found.box,
            path=path,
        )
        for found in search.found
        if (path := trace_path(room.picture, Hint(found.box)))
    ]
    with run.commit():
        if Room.objects.filter(pk=room.pk, searched=False).update(searched=True, search_note=search.note):
            Piece.objects.bulk_create(pieces)


def _translate(room: Room, image: Image.Image, changes: list[Change]) -> Picture:
    translators = {row: load_translator(row) for row in {change.rule.translator for change in changes}}
    credits = []

    def translate(change: Change, crop: Image.Image, mask: Floats) -> Image.Image:
        translator = translators[change.rule.translator]
        result = translator.translate(crop, mask, reverse=change.rule.reverse, variant=change.piece.variant)
        credits.append(result.info["credit"] and f"Ornament after {result.info['credit']}")
        return result

    result = culturize(image, [(change.outline, partial(translate, change)) for change in changes])
    return _as_picture(room, result, Picture.Method.TRANSLATED, changes[0].rule.culture, credits)


def _paste(room: Room, image: Image.Image, changes: list[Change], in_front: list[Outline], report: Report) -> Picture:
    """Every translated object is replaced, or there is no control: the pair must differ in nothing but method."""

    def measuring(done: int, total: int) -> None:
        if done % 20 == 0:
            report(0.75, f"Measuring real objects for the control: {done} of {total}")

    stocks = {rule: stock_for(rule, room, measuring) for rule in {change.rule for change in changes}}
    report(0.8, "Pasting the control")
    taken = []
    for change in changes:
        if not (real := stocks[change.rule].take(change.outline, change.piece.real_variant)):
            thing = f"{change.rule.culture} {change.rule.object_class}"
            raise InputError(
                f"There is no pasted control, for lack of a photograph of a real {thing}. "
                "Add some to the library with that class and culture, and draw the room again."
            )
        taken.append(real)
    pastes = [(change.outline, real) for change, (_, real) in zip(changes, taken, strict=True)]
    result, fits = paste_control(image, pastes, in_front)
    for change, (picture, _), fit in zip(changes, taken, fits, strict=True):
        change.piece.real_picture, change.piece.inpainted = picture, fit.uncovered
    credits = [_credit(picture) for picture, _ in taken]
    return _as_picture(room, result, Picture.Method.PASTED, changes[0].rule.culture, credits)


def _credit(picture: Picture) -> str:
    told = [picture.author, picture.licence, picture.licence_url, picture.source_url]
    return ", ".join(filter(None, [picture.title, *told])) if any(told) else ""


def _as_picture(room: Room, image: Image.Image, method: str, culture: str, credits: list[str]) -> Picture:
    source = room.picture
    picture = prepare_picture(
        image,
        name=f"{PurePosixPath(source.name).stem}-{method}.png",
        made_from=source,
        method=method,
        kind=Picture.Kind.SCENE,
        culture=culture,
        object_key=f"room:{source.sha256[:16]}",  # What pairs the two versions in a study.
        further_credits="\n".join(dict.fromkeys(filter(None, [*source.further_credits.splitlines(), *credits]))),
    )
    store_rendition(picture, VIEW, image)
    return picture


def _store(run: Run, room: Room, versions: dict[str, Picture], pieces: list[Piece], note: str) -> None:
    drawn = room.revision
    with run.commit():
        rows = Room.objects.filter(pk=room.pk)
        replaced = rows.select_for_update().get().versions
        saved = dict(zip(versions, save_pictures(list(versions.values())), strict=True))
        rows.update(translated=saved.get("translated"), pasted=saved.get("pasted"), note=note, drawn_revision=drawn)
        room.pieces.update(real_picture=None, inpainted=None)
        if "pasted" in saved:
            Piece.objects.bulk_update(pieces, ["real_picture", "inpainted"])
        room.refresh_from_db()
        file_results(room, replaced)
