"""The generator: a small network decides, region by region, how to mix planes that are sharp at any size."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from culturize.engine.quick.planes import Planes

# Each dial's middle and reach. They are narrow and change slowly across the object on purpose: given more freedom,
# training blurs, dims and mottles the figures until the critic finds no fault, and a person nothing to look at.
LOCAL = {
    "figure": (1.05, 0.12),  # the strength of the source's figures
    "outline": (1.2, 0.5),  # pigment pooling at their edges and along their inner lines
    "threshold": (0.07, 0.07),  # how much faint ink is dropped or brought out
    "firmness": (0.35, 0.35),  # from a wash to a hard edge
    "ornament": (1.0, 0.12),
    "tint": (0.7, 0.5),
    "grain": (0.4, 0.3),
    "patina": (0.9, 0.6),
}
# These have one value for the whole object, as have the ground's and the pigment's three colours.
OVERALL = {"light": (1.08, 0.08), "shade": (0.3, 0.25), "form": (0.32, 0.12)}
HUE_REACH = 0.02
STRIDE = 8


def paint(planes: Planes, dials: Tensor) -> Tensor:
    """RGB from 0 to 1, pixel by pixel, from dials between -1 and 1. With all at 0 it is an exchange of colours."""
    ranges = LOCAL | OVERALL
    *singles, ground_hue, pigment_hue = dials.split([1] * len(ranges) + [3, 3], dim=1)
    dial = {name: middle + reach * turn for (name, (middle, reach)), turn in zip(ranges.items(), singles, strict=True)}
    cover = planes.ink.clamp(max=1)
    drawn = cover.lerp(planes.ink, 0.4) - 4 * dial["threshold"] * cover * (1 - cover)
    cover = drawn.clamp(max=1)
    drawn = drawn + 2 * dial["firmness"] * cover * (1 - cover) * (2 * cover - 1)
    pooled = dial["outline"] * cover * (planes.ink - planes.wash).clamp(-0.4, 0.4)
    ink = drawn * dial["figure"] + pooled + planes.ornament * dial["ornament"]
    surface = planes.ground + HUE_REACH * ground_hue + ink * (planes.pigment + HUE_REACH * pigment_hue)
    light = dial["light"] + dial["shade"] * planes.shade + dial["form"] * planes.form
    painted: Tensor = (surface + dial["tint"] * planes.tint + dial["patina"] * planes.patina) * light + dial[
        "grain"
    ] * planes.grain
    return painted


class Generator(nn.Module):
    """Has no normalisation layers, so a crop in training and a whole object behave alike."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.Sequential(_conv(16, 32, 4, 2), _conv(32, 48, 4, 2), _conv(48, 64, 4, 2))
        self.context = nn.Sequential(_conv(64, 64, 3, 1), _conv(64, 64, 3, 1))
        self.out = nn.Conv2d(64, len(LOCAL) + len(OVERALL) + 6, 1)
        for parameter in self.out.parameters():
            nn.init.zeros_(parameter)

    def dials(self, planes: Planes) -> Tensor:
        """One setting of each for every 8x8 pixels."""
        draft = planes.ground + (planes.ink + planes.ornament) * planes.pigment
        seen = [planes.ink, planes.wash, 4 * planes.grain, 2 * planes.shade, planes.depth - 1, 2 * planes.height - 1]
        seen += [planes.room, planes.ornament, 2 * draft - 1, 2 * planes.pigment, planes.ground.mean(1, keepdim=True)]
        x = torch.cat([torch.cat(seen, 1) * planes.mask, planes.mask], 1)
        x = self.down(x.contiguous(memory_format=torch.channels_last))
        weights = F.avg_pool2d(planes.mask, STRIDE) + 1e-3
        turns = torch.tanh(self.out(x + self.context(x)).float()) * weights
        local = F.avg_pool2d(turns[:, : len(LOCAL)], 7, 1, 3) / F.avg_pool2d(weights, 7, 1, 3)
        overall = turns[:, len(LOCAL) :].sum((2, 3), keepdim=True) / weights.sum((2, 3), keepdim=True)
        return torch.cat([local, overall.expand(-1, -1, *local.shape[2:])], 1).contiguous()

    def forward(self, planes: Planes) -> tuple[Tensor, Tensor]:
        """The painting, and the dials."""
        dials = self.dials(planes)
        return paint(planes, F.interpolate(dials, scale_factor=STRIDE, mode="bilinear")), dials


def _conv(inputs: int, outputs: int, side: int, stride: int) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, side, stride, 1)
    nn.init.kaiming_normal_(layer.weight, a=0.6)
    return nn.Sequential(layer, nn.LeakyReLU(0.2, inplace=True))
