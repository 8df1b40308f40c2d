"""Rooms: a 12-megapixel photograph from pixels to pixels, and a click, beside the libraries' own ways of doing each."""

import io
import re
import statistics
import tempfile
import time
from functools import partial
from typing import Any

from benchmarks.timing import Comparison, interleave, shared_data

ROOM = "rooms/interiors/pexels-maksgelatin-4352247.jpg"
SIZE = (2832, 4248)
CLICKS = 12
VASE = (0.9, 0.61)  # Where to click, as shares of the width and height.


def _large_room() -> Any:
    from PIL import Image

    return Image.open(shared_data(ROOM)).resize(SIZE, Image.Resampling.LANCZOS)


def whole_room() -> list[Comparison]:
    """With the networks loaded. No peer does this, so the baseline is the 20 s that we allow."""
    from culturize.engine.rooms import scene
    from culturize.engine.rooms.detection import find_objects
    from culturize.engine.rooms.regions import Hint
    from culturize.engine.rooms.segmenter import embed
    from culturize.engine.translator import Translator

    room, translator = _large_room(), Translator.load("starter")
    find_objects(room.resize((400, 80)), ["vase", "sofa", "pillow"])
    embed(room, 64)
    seconds: dict[str, float] = {}

    def timed(name: str, work: Any) -> Any:
        started = time.perf_counter()
        result = work()
        seconds[name] = round(time.perf_counter() - started, 2)
        return result

    found = timed("find", partial(find_objects, room, ["vase", "sofa", "pillow"])).found
    three = [next(seen for seen in found if seen.object_class == name) for name in ("vase", "sofa", "pillow")]
    embedding = timed("embed", partial(embed, room))
    outlines = timed("outline", partial(scene.outline_all, room, embedding, [Hint(seen.box) for seen in three]))
    result = timed("translate", partial(scene.culturize, room, [(each, translator.translate) for each in outlines]))
    timed("save", partial(result.save, io.BytesIO(), "png", compress_level=2))
    return [Comparison("rooms.12_megapixels", sum(seconds.values()), 20.0, "s", seconds)]


def click() -> Comparison:
    """From a click to a full-size outline. The baseline is transformers' documented call, given the embedding too."""
    import numpy as np
    import torch
    from transformers import Sam2Processor

    from culturize.engine.rooms.networks import load_network
    from culturize.engine.rooms.outlines import rough_outline
    from culturize.engine.rooms.regions import Box, Click, Hint
    from culturize.engine.rooms.segmenter import SEGMENTER, embed
    from lab.pictures.weights import model_folder

    room = _large_room()
    x, y = (round(share * side) for share, side in zip(VASE, SIZE, strict=True))
    embedding, network = embed(room), load_network("Sam2Model", SEGMENTER)
    processor = Sam2Processor.from_pretrained(model_folder(SEGMENTER))

    @torch.inference_mode()
    def baseline() -> Any:
        sizes = [[room.height, room.width]]
        inputs = processor(input_points=[[[[x, y]]]], input_labels=[[[1]]], original_sizes=sizes, return_tensors="pt")
        del inputs["original_sizes"]
        answer = network(**inputs, image_embeddings=list(embedding.features))
        return processor.post_process_masks(answer.pred_masks, sizes)[0][0, answer.iou_scores.argmax()].numpy()

    def same(outline: Any, mask: Any) -> bool:
        ours = outline.over(Box(0, 0, *SIZE)) > 0
        return bool(np.sum(ours & mask) > 0.8 * np.sum(ours | mask))

    return interleave("rooms.click", partial(rough_outline, embedding, Hint(None, (Click(x, y),))), baseline, same=same)


def on_a_site() -> list[Comparison]:
    """Through the API of a real `serve`: a room's whole job, and clicks while a model trains. Both against budgets."""
    from tests.sites import Site, wait_for

    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        site.create_admin()
        api = site.api

        def upload(name: str, files: list[bytes]) -> int:
            into = api.post("picture-sets/", json={"name": name}).json()["id"]
            api.post(f"picture-sets/{into}/upload/", files=[("files", (f"{name}.jpg", file)) for file in files])
            return int(into)

        greek, chinese = (
            upload(name, [path.read_bytes() for path in sorted(shared_data(f"pottery/{name}").iterdir())[:24]])
            for name in ("greek", "chinese")
        )
        (starter,) = api.get("translators/").json()["results"]
        rules = [{"object_class": name, "translator": starter["id"], "real_set": chinese} for name in ("vase", "sofa")]

        def draw(name: str, image: Any) -> tuple[float, dict[str, Any]]:
            image.save(file := io.BytesIO(), "jpeg", quality=92)
            picture = api.get("pictures/", params={"set": upload(name, [file.getvalue()])}).json()["results"][0]
            started = time.perf_counter()
            batch = api.post("room-batches/", json={"pictures": [picture["id"]], "rules": rules}).json()
            wait_for(lambda: api.get(f"jobs/{batch['job']['id']}/").json()["state"] not in ("queued", "running"))
            return time.perf_counter() - started, api.get(f"rooms/{batch['rooms'][0]}/").json()

        def clicks(room: dict[str, Any]) -> list[float]:
            seconds = []
            for turn in range(CLICKS):
                started, click = time.perf_counter(), [200 + 200 * turn, 2400, 1]
                piece = api.post(f"rooms/{room['id']}/objects/", json={"clicks": [click]}).json()
                while piece["tracing"]:
                    time.sleep(0.06)  # As the page does.
                    piece = api.get(f"room-objects/{piece['id']}/").json()
                seconds.append(time.perf_counter() - started)
                if not piece["path"]:
                    raise AssertionError(f"rooms.site: {piece['problem']}")
            return seconds

        first, _ = draw("small", _large_room().reduce(6))  # Which loads the networks.
        whole, room = draw("large", _large_room())
        if not (room["translated"] and room["pasted"]):
            raise AssertionError(f"rooms.site: a version is missing. {room['note']}")
        idle = clicks(room)
        run = api.post("translators/", json={"set_a": greek, "set_b": chinese, "minutes": 5}).json()
        wait_for(lambda: re.search(r"[Ss]tep \d", api.get(f"jobs/{run['job']['id']}/").json()["message"]))
        busy = clicks(room)
        api.post(f"jobs/{run['job']['id']}/cancel/")
    outlined = sum(piece["state"] == "kept" for piece in room["objects"])
    click_notes = {"slowest": max(busy), "idle": statistics.median(idle), "idle_slowest": max(idle)}
    return [
        Comparison("rooms.site.both_versions", whole, 20.0, "s", {"outlines": outlined, "small_cold_room": first}),
        Comparison("rooms.site.click_in_training", statistics.median(busy), 1.0, "s", click_notes),
    ]


BENCHMARKS = {"rooms.12_megapixels": whole_room, "rooms.click": click, "rooms.site": on_a_site}
