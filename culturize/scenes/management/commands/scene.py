from argparse import ArgumentParser, ArgumentTypeError
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image
from tqdm import tqdm

from culturize.engine.rooms.regions import Box, Hint, Outline, check_room_size
from lab.commands import LabCommand
from lab.errors import InputError
from lab.pictures.decoding import decode

if TYPE_CHECKING:
    from culturize.engine.rooms.detection import Detection

SAVING: dict[str, dict[str, Any]] = {
    ".png": {"compress_level": 1},
    ".tif": {},
    ".tiff": {},
    ".webp": {"lossless": True, "quality": 0},
    ".jpg": {"quality": 95, "subsampling": 0},
    ".jpeg": {"quality": 95, "subsampling": 0},
}


class Command(LabCommand):
    help = "Culturize the objects in a photograph of a room"
    has_json = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("model", metavar="MODEL", help="a file from `train`, a CycleGAN .pth generator, or the word starter")
        add("room", metavar="ROOM", type=Path)
        add("--out", metavar="FILE", type=Path, required=True, help="a .png keeps every other pixel exactly")
        add("--box", metavar="X0,Y0,X1,Y1", type=_box, action="append", default=[], help="round an object, in pixels")
        add("--find", metavar="CLASS", action="append", default=[], help="any word; without it or --box: vase, sofa")
        add("--reverse", action="store_true", help="from B to A")
        add("--variant", metavar="N", type=int, default=0, help="for quick: another number borrows other ornament")
        add("--real", metavar="DIR", type=Path, help="photographs of real objects, to paste in as the control")
        add("--control", metavar="FILE", type=Path, help="where the control goes; default: beside --out, as *-pasted")

    def run(self, **options: Any) -> dict[str, Any]:
        out, real = options["out"], options["real"]
        control = options["control"] or (real and out.with_stem(f"{out.stem}-pasted"))
        _check_files(options["room"], out, control, real)
        room = decode(options["room"])
        check_room_size(options["room"].name, *room.size)
        given = [Hint(box).fitted(*room.size) for box in options["box"]]
        if not all(word.strip() for word in options["find"]):
            raise InputError("--find needs a word, such as vase.")

        from culturize.engine.rooms import scene
        from culturize.engine.rooms.segmenter import embed
        from culturize.engine.translator import Translator

        translator = Translator.load(options["model"])
        translator.painter(options["reverse"])
        found = self._search(room, options["find"] or ([] if given else ["vase", "sofa"]), needed=not given)
        names = ["box"] * len(given) + [seen.object_class for seen in found]
        hints = given + [Hint(seen.box) for seen in found]
        with tqdm(total=len(hints), desc="Outlining", unit=" objects") as bar:
            outlines = scene.outline_all(room, embed(room), hints, lambda index: bar.update(index - bar.n))
            bar.update(len(hints) - bar.n)
        changed = [(name, outline) for name, outline in zip(names, outlines, strict=True) if name and outline]
        if not changed:
            raise InputError(
                f"Nothing could be outlined in {options['room'].name}. Draw --box closely round an object."
            )
        translate = partial(translator.translate, reverse=options["reverse"], variant=options["variant"])
        _save(scene.culturize(room, [(outline, translate) for _, outline in changed]), out)
        objects: list[dict[str, Any]] = [{"class": name, "box": outline.box} for name, outline in changed]
        if control:
            in_front = [outline for name, outline in zip(names, outlines, strict=True) if outline and not name]
            pastes = _write_control(room, [outline for _, outline in changed], in_front, real, control)
            objects = [described | paste for described, paste in zip(objects, pastes, strict=True)]
        return {"file": str(out), "control": str(control) if control else None, "objects": objects}

    def _search(self, room: Image.Image, words: list[str], *, needed: bool) -> list["Detection"]:
        from culturize.engine.rooms.detection import find_objects

        if words:
            self.stderr.write(f"Looking for: {', '.join(words)}")
        search = find_objects(room, words)
        maybe = "; ".join(f"{seen.object_class} --box {_told(seen.box)}" for seen in search.found if not seen.sure)
        remarks = f"{f'Perhaps: {maybe}. ' if maybe else ''}{search.note}".strip()
        sure = [seen for seen in search.found if seen.sure]
        if needed and not sure:
            raise InputError(f"No {' or '.join(words)} was found. Mark the object with --box X0,Y0,X1,Y1. {remarks}")
        if remarks:
            self.stderr.write(remarks)
        return sure

    def describe(self, report: dict[str, Any]) -> str:
        lines = [f"Changed: {thing['class']} at {_told(thing['box'])}" for thing in report["objects"]]
        return "\n".join([*lines, *filter(None, [report["file"], report["control"]])])


def _box(text: str) -> Box:
    try:
        return Box(*(round(float(number)) for number in text.replace(",", " ").split()))
    except (TypeError, ValueError, OverflowError):
        raise ArgumentTypeError(f"{text!r} is not four numbers, such as 120,80,340,400") from None


def _told(box: Box) -> str:
    return ",".join(map(str, box))


def _check_files(room: Path, out: Path, control: Path | None, real: Path | None) -> None:
    if control and not (real and real.is_dir()):
        raise InputError("The control needs --real, naming a folder with photographs of real objects.")
    paths = [room, out, *filter(None, [control])]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("The room, --out and --control must be different files, or one would be overwritten.")
    for path in paths[1:]:
        if path.suffix.lower() not in SAVING:
            raise InputError(f"{path.name} must end in one of {', '.join(SAVING)}.")


def _write_control(
    room: Image.Image, outlines: list[Outline], in_front: list[Outline], real: Path, path: Path
) -> list[dict[str, Any]]:
    from culturize.engine.rooms.scene import paste_control
    from culturize.engine.rooms.stock import stock_in_folder

    stock = stock_in_folder(real)
    taken = [choice for outline in outlines if (choice := stock.take(outline))]
    if len(taken) < len(outlines):
        raise InputError(f"No object could be cut out of the pictures in {real}. Use photographs of one object each.")
    result, fits = paste_control(room, list(zip(outlines, (thing for _, thing in taken), strict=True)), in_front)
    _save(result, path)
    return [{"pasted": str(file), "inpainted": fit.uncovered} for (file, _), fit in zip(taken, fits, strict=True)]


def _save(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **SAVING[path.suffix.lower()])
