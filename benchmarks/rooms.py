"""Rooms: a 12-megapixel photograph from pixels to pixels, and a click, beside the libraries' own ways of doing each."""

from functools import partial
from typing import Any

from benchmarks.timing import Comparison, interleave, shared_data

ROOM = "rooms/interiors/pexels-maksgelatin-4352247.jpg"
SIZE = (2832, 4248)
VASE = (0.9, 0.61)  # Where to click, as shares of the width and height.


def _large_room() -> Any:
    from PIL import Image

    return Image.open(shared_data(ROOM)).resize(SIZE, Image.Resampling.LANCZOS)


def whole_room() -> list[Comparison]:
    """With the networks loaded. No peer does this, so the baseline is the 20 s that we allow."""
    import io
    import time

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


BENCHMARKS = {"rooms.12_megapixels": whole_room, "rooms.click": click}
