"""How well rooms are outlined and searched, against COCO's annotations: `python -m benchmarks.room_accuracy`."""

import json
from collections import defaultdict
from statistics import mean

from benchmarks.timing import shared_data

LEAST_AREA = 1000
STUFF = "light"  # One mask covers all of a picture's lights, however many there are.
SEARCHED = {"vase": "vase", "couch": "sofa"}


def main() -> None:
    import numpy as np

    from culturize.engine.rooms.detection import find_objects
    from culturize.engine.rooms.regions import Box, Hint, Outline
    from culturize.engine.rooms.scene import outline_all
    from culturize.engine.rooms.segmenter import embed
    from lab.pictures.decoding import decode

    folder = shared_data("rooms/coco")
    overlaps = defaultdict(list)
    for record in json.loads((folder / "annotations.json").read_text()):
        room = decode(folder / record["file"])
        whole, embedding = Box(0, 0, *room.size), embed(room)
        unmatched = [seen for seen in find_objects(room, list(SEARCHED.values())).found if seen.object_class]
        for thing in record["objects"]:
            x, y, width, height = thing["bbox_xywh"]
            box, category = Box(*map(round, (x, y, x + width, y + height))), thing["category"]
            truth = Outline(whole, (np.asarray(decode(folder / thing["mask"]))[..., 0] > 0).astype(np.uint8) * 255)
            (outline,) = outline_all(room, embedding, [Hint(box)])
            overlap = outline.overlap(truth) if outline else 0.0
            overlaps[category if thing["area_px"] > LEAST_AREA else f"{category}, smaller"].append(overlap)
            verdict = "missed" if category in SEARCHED else "not looked for"
            for seen in unmatched:
                if seen.object_class == SEARCHED.get(category) and seen.box.overlap(box) >= 0.5:
                    verdict = "found" if seen.sure else "suggested"
                    unmatched.remove(seen)
                    break
            print(f"{record['file']} {category} of {thing['area_px']} px: IoU {overlap:.2f}, {verdict}")
        for seen in unmatched:
            verdict = "found" if seen.sure else "suggested"
            print(f"{record['file']} not annotated: {verdict} {seen.object_class} {seen.box}")
    large = {name: values for name, values in overlaps.items() if "," not in name}
    overlaps[f"objects over {LEAST_AREA} px"] = [v for name, values in large.items() if name != STUFF for v in values]
    overlaps[f"all over {LEAST_AREA} px"] = [v for values in large.values() for v in values]
    for name, values in overlaps.items():
        print(f"{name}: mean IoU {mean(values):.3f} of {len(values)}")


if __name__ == "__main__":
    main()
