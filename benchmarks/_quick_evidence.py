"""Scores a quick run and three yardsticks on held-out pictures: `python -m benchmarks._quick_evidence MODEL`."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from culturize.engine import saving
from culturize.engine.evaluation import evaluate
from culturize.engine.quick.generator import Generator
from culturize.engine.quick.layout import body_profile
from culturize.engine.quick.swatches import choose_swatch
from culturize.engine.translator import Translator


def recolouring(targets):
    """Gives an object the mean and spread of the target set's colours."""
    pixels = np.concatenate([cutout.rgb[cutout.mask > 127][::50] for cutout in targets])

    def paint(cutout):
        own = cutout.rgb[cutout.mask > 127]
        rgb = (cutout.rgb - own.mean(0)) / own.std(0) * pixels.std(0) + pixels.mean(0)
        return replace(cutout, rgb=rgb.clip(0, 255).astype(np.uint8))

    return paint


def real_surface(painter):
    """Wraps a real object's whole surface round the source's outline. Only the shape is left to tell them apart."""

    def paint(cutout):
        swatch = painter.swatches[choose_swatch(painter.swatches, cutout, 0)].surface.cutout.rgb
        height, width = cutout.mask.shape
        centre, reach = body_profile(cutout.mask > 127, smoothing=0.05)
        across = ((np.arange(width) - centre[:, None]) / reach[:, None]).clip(-1, 1)
        rows = np.linspace(0, len(swatch) - 1, height).round().astype(int)[:, None]
        return replace(cutout, rgb=swatch[rows, ((across + 1) / 2 * (swatch.shape[1] - 1)).round().astype(int)])

    return paint


def main(model: Path) -> None:
    run = model.with_name(f"{model.name}.run")
    with (run / "pictures").open("rb") as pictures, (run / "state").open("rb") as state:
        splits = saving.load_training(state, saving.load_preparation(pictures)).splits
    translator = Translator.load(model)
    for side, painter in translator.painters.items():
        print(" → ".join(translator.card.names[:: -1 if side else 1]))
        painters = {
            "quick": painter,
            "quick, network untrained": replace(painter, generator=Generator()),
            "recolouring": recolouring([example.cutout for example in splits[1 - side].train]),
            "a real surface on the source's shape": real_surface(painter),
        }
        for name, paint in painters.items():
            scores = evaluate(paint, splits[side], splits[1 - side])
            gaps = (
                "{:.0%} ({:.0%} to {:.0%})".format(gap.closed, *gap.interval) for gap in (scores.whole, scores.close_up)
            )
            print(f"| {name} | {' | '.join(gaps)} | {scores.structure:.2f} | {scores.fid:.0f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
