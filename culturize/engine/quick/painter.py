"""Translating with a quick generator, at any size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from culturize.engine.cutouts import Cutout
from culturize.engine.hardware import Hardware
from culturize.engine.quick.generator import STRIDE, Generator, paint
from culturize.engine.quick.planes import Planes, Window, draw_planes
from culturize.engine.quick.surfaces import read_surface
from culturize.engine.quick.swatches import Swatch, choose_swatch
from culturize.engine.rasters import Raster, size_of

STRIP_PIXELS = 1 << 20  # painted at a time, which bounds memory on a large photograph


@dataclass(frozen=True)
class QuickPainter:
    """One direction of a trained translator."""

    generator: Generator
    swatches: Sequence[Swatch]  # of the target set
    usual_pigment: Raster  # of the source set
    span: int

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Tensor], credits: Sequence[str], span: int, hardware: Hardware) -> Self:
        generator = Generator()
        generator.load_state_dict({key: tensors[f"generator.{key}"] for key in generator.state_dict()})
        source, target = tensors["pigments"].numpy()
        swatches = [Swatch(tensors[f"swatch.{n}"].numpy(), target, credit) for n, credit in enumerate(credits)]
        return cls(generator.to(hardware.device), swatches, source, span)

    def tensors(self) -> dict[str, Tensor]:
        return {
            **self.generator.state_dict(prefix="generator."),
            **{f"swatch.{number}": torch.tensor(swatch.jpeg) for number, swatch in enumerate(self.swatches)},
            "pigments": torch.tensor(np.stack([self.usual_pigment, self.swatches[0].usual_pigment])),
        }

    @torch.inference_mode()
    def __call__(self, cutout: Cutout, variant: int = 0) -> Cutout:
        """The network looks at the object at the size it was trained at; the paint goes on at full size."""
        device = self.generator.out.weight.device
        surface = read_surface(cutout, self.usual_pigment)
        swatch = self.swatches[choose_swatch(self.swatches, cutout, variant)]
        columns, rows = (STRIDE * cells for cells in size_of(cutout.mask, self.span / cutout.span / STRIDE))
        seen = Window((columns, rows), (-STRIDE, -STRIDE), (columns + 2 * STRIDE, rows + 2 * STRIDE))
        dials = self.generator.dials(Planes.stack([draw_planes(surface, swatch, seen)], device))
        coarse = dials[0, :, 1:-1, 1:-1].cpu().numpy()

        width, height = whole = size_of(cutout.mask)
        step, overlap = max(64, STRIP_PIXELS // width), round(cutout.span / 25) + 4
        painted = np.empty_like(cutout.rgb)
        for top in range(0, height, step):
            strip = Window(whole, (0, top - overlap), (width, min(step, height - top) + 2 * overlap))
            planes = Planes.stack([draw_planes(surface, swatch, strip)], device)
            fine = np.stack([strip.sample(dial) for dial in coarse])
            rgb = paint(planes, torch.from_numpy(fine)[None].to(device))[0, :, overlap:-overlap]
            painted[top : top + step] = (rgb.clamp(0, 1) * 255).round().permute(1, 2, 0).cpu().numpy()
        return Cutout(painted, cutout.mask, swatch.credit)
