"""A trained translator, and its file."""

import io
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import safetensors.torch
from PIL import Image
from torch import Tensor

from culturize.engine.card import KEY, STARTER, Card, read_card
from culturize.engine.classic.checkpoints import generator_from, read_checkpoint, write_checkpoint
from culturize.engine.classic.painter import ClassicPainter
from culturize.engine.cutouts import Cutout
from culturize.engine.hardware import Hardware
from culturize.engine.outlining import outline, whole
from culturize.engine.quick.painter import QuickPainter
from culturize.engine.rasters import Raster, box_of
from culturize.engine.settings import USUAL_SIZES
from lab.errors import InputError

DIRECTIONS = ("a_to_b", "b_to_a")
AUTHORS_NAMES = ("latest_net_G_A.pth", "latest_net_G_B.pth")


class Painter(Protocol):
    def __call__(self, cutout: Cutout, variant: int = 0) -> Cutout: ...

    def tensors(self) -> dict[str, Tensor]: ...


@dataclass(frozen=True)
class Translator:
    card: Card
    painters: Mapping[int, Painter]  # by direction

    @classmethod
    def load(cls, source: Path | str | bytes, name: str = "The file") -> Self:
        """A model file, the word starter, or (told by its suffix) a generator saved by the CycleGAN authors' code."""
        if not isinstance(source, bytes):
            path = STARTER if str(source) == "starter" and not Path(source).is_file() else Path(source)
            source, name = path.read_bytes(), path.name
        if name.lower().endswith((".pth", ".pt")):
            return cls.from_checkpoints({0: (source, name)})
        card, hardware = read_card(io.BytesIO(source), name), Hardware.best()

        def painter(direction: int) -> Painter:
            prefix = f"{DIRECTIONS[direction]}."
            own = {key.removeprefix(prefix): value for key, value in tensors.items() if key.startswith(prefix)}
            if card.engine == "classic":
                return ClassicPainter(generator_from(own, name), card.size, hardware)
            return QuickPainter.from_tensors(own, card.lenders[direction], card.size, hardware)

        try:
            tensors = safetensors.torch.load(source)
            return cls(card, {direction: painter(direction) for direction in card.directions})
        except (safetensors.SafetensorError, LookupError, RuntimeError) as error:
            raise InputError(f"{name} is damaged or cut short. Copy or download it again.") from error

    @classmethod
    def from_checkpoints(
        cls,
        files: Mapping[int, tuple[bytes, str]],
        names: tuple[str, str] = ("A", "B"),
        size: int = USUAL_SIZES["classic"],
    ) -> Self:
        """From the authors' generators, by direction: each file's bytes and its name."""
        hardware = Hardware.best()
        painters = {way: ClassicPainter(read_checkpoint(*file), size, hardware) for way, file in files.items()}
        return cls(Card(engine="classic", names=names, size=size, outlines=False, directions=tuple(files)), painters)

    def to_bytes(self) -> bytes:
        tensors = {
            f"{DIRECTIONS[direction]}.{key}": value.cpu().contiguous()
            for direction, painter in self.painters.items()
            for key, value in painter.tensors().items()
        }
        return safetensors.torch.save(tensors, {KEY: json.dumps(asdict(self.card), allow_nan=False)})

    def to_checkpoints(self) -> dict[str, bytes]:
        """Files for the authors' code, by name."""
        painters = {way: painter for way, painter in self.painters.items() if isinstance(painter, ClassicPainter)}
        if not painters:
            raise InputError("Only a classic translator has the network that the CycleGAN authors' code loads.")
        return {AUTHORS_NAMES[way]: write_checkpoint(painter.generator) for way, painter in painters.items()}

    def painter(self, reverse: bool) -> Painter:
        if (painter := self.painters.get(int(reverse))) is None:
            source, target = self.card.names[:: -1 if reverse else 1]
            raise InputError(f"This translator cannot turn {source} into {target}: it has no generator for that way.")
        return painter

    def translate(
        self, image: Image.Image, mask: Raster | None = None, *, reverse: bool = False, variant: int = 0
    ) -> Image.Image:
        """The picture at its own size. Pixels where `mask` (0 to 1, or boolean) is 0 are left exactly as they are.

        Without a mask, quick outlines the object itself. Each `variant` borrows from another swatch, whose credit
        is in the result's `info["credit"]`.
        """
        painter, image = self.painter(reverse), image.convert("RGB")
        if mask is None:
            mask = outline(image) if self.card.outlines else whole(image)
        rgb = np.array(image)
        if (covered := mask > 1 / 500).any():
            painted = painter(Cutout.of(rgb, mask), variant)
            box = box_of(covered)
            layers = map(Image.fromarray, (painted.rgb, rgb[box], painted.mask))
            rgb[box] = Image.composite(*layers)
        result = Image.fromarray(rgb)
        result.info["credit"] = painted.credit if covered.any() else ""
        return result
