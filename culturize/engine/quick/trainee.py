"""One step of the quick engine's training."""

import copy
from collections.abc import Iterable, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from culturize.engine.cutouts import GREY, Cutout
from culturize.engine.hardware import Hardware
from culturize.engine.quick.critic import Critic, backbone_on
from culturize.engine.quick.generator import Generator
from culturize.engine.quick.lenders import choose_lenders
from culturize.engine.quick.painter import QuickPainter
from culturize.engine.quick.planes import Planes, Window, draw_planes
from culturize.engine.quick.surfaces import OPPONENT, read_surface, usual_pigment_of
from culturize.engine.quick.swatches import CLOSE_UP_SHARE, choose_swatch, cut_swatches
from culturize.engine.rasters import LUMA, size_of

BATCH = 4
ZOOM = 1.4  # the largest scale of a crop, as a share of the working size
RATES = (5e-4, 1e-3)  # generators, critics
CYCLE, STRUCTURE, RESTRAINT, CLIPPING = 0.5, 0.7, 0.06, 3.0  # beside 1 for the adversarial loss
WANTED_STRUCTURE = 0.65
AVERAGING = 0.98
PAIRED = 0.75  # of real crops come from the swatch's own object, so that the critic compares like with like


class QuickTrainee:
    def __init__(self, sources: Sequence[Iterable[Cutout]], size: int, hardware: Hardware) -> None:
        self.size, self.hardware = size, hardware
        self.crop = max(32, size // 16 * 8)
        sets = [[*side] for side in sources]
        self.backbone = backbone_on(hardware.device)
        self.pigments = [usual_pigment_of([read_surface(c) for c in side[:: 1 + len(side) // 100]]) for side in sets]
        self.surfaces = [
            [read_surface(cutout, usual) for cutout in side] for side, usual in zip(sets, self.pigments, strict=True)
        ]
        self.lenders = [choose_lenders(self.surfaces[1 - s], self.pigments[1 - s], self.surfaces[s]) for s in (0, 1)]
        self.swatches = [cut_swatches(self.lenders[s], self.pigments[1 - s]) for s in (0, 1)]
        self.generators = [Generator(), Generator()]
        self.averaged = copy.deepcopy(self.generators)
        self.critics = [Critic(), Critic()]  # each judges what the generator of the same index paints
        groups = [nn.ModuleList(networks) for networks in (self.generators, self.critics, self.averaged)]
        self.networks: nn.Module = nn.ModuleList(groups).to(hardware.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimisers = [
            torch.optim.Adam(group.parameters(), rate, (0.5, 0.99), fused=True)
            for group, rate in zip(groups, RATES, strict=False)
        ]

    def painter(self, side: int) -> QuickPainter:
        return QuickPainter(self.averaged[side], self.swatches[side], self.pigments[side], self.size)

    def step(self, seed: int, step: int) -> dict[str, Tensor]:
        rng = np.random.default_rng([seed, step])
        for optimiser in self.optimisers:
            optimiser.zero_grad()
        both = [self._learn(side, rng) for side in (0, 1)]
        for optimiser in self.optimisers:
            optimiser.step()
        with torch.no_grad():
            for slow, fast in zip(self.averaged, self.generators, strict=True):
                torch._foreach_lerp_(list(slow.parameters()), list(fast.parameters()), 1 - AVERAGING)
        return {name: (both[0][name] + both[1][name]).detach() / 2 for name in both[0]}

    def _learn(self, side: int, rng: np.random.Generator) -> dict[str, Tensor]:
        planes, real, shown = self._batch(side, rng)
        with self.hardware.autocast():
            fake, dials = self.generators[side](planes)
            cycle = self._cycle(1 - side, Planes(*(plane[:1] for plane in planes)), fake[:1])
            grey = torch.full_like(real, GREY / 255)
            with torch.no_grad():
                real_features = self.backbone(grey.lerp(real, shown))
            fake_features = self.backbone(grey.lerp(fake.clamp(0, 1), shown))
            # One pass serves both players, who then take their own gradients from it.
            scores = self.critics[side]([torch.cat(pair) for pair in zip(real_features, fake_features, strict=True)])
        weights = [F.interpolate(F.avg_pool2d(shown, 8), score.shape[2:], mode="bilinear") for score in scores]

        def miss(rows: slice, target: float) -> Tensor:
            parts = [_mean((s[rows] - target) ** 2, w) for s, w in zip(scores, weights, strict=True)]
            return torch.stack(parts).mean()

        reals, fakes = slice(BATCH), slice(BATCH, None)
        discriminator = (miss(reals, 1) + miss(fakes, 0)) / 2
        adversarial = miss(fakes, 1)
        structure = 1 - _edge_correlation(planes.source, fake, planes.mask * (planes.depth > 0.15))
        total = adversarial + CYCLE * cycle + STRUCTURE * F.relu(structure - (1 - WANTED_STRUCTURE))
        total = (
            total + RESTRAINT * dials.square().mean() + CLIPPING * _mean((fake - fake.clamp(0, 1)).abs(), planes.mask)
        )
        discriminator.backward(inputs=list(self.critics[side].parameters()), retain_graph=True)
        total.backward(inputs=[parameter for network in self.generators for parameter in network.parameters()])
        return {"generator": adversarial, "discriminator": discriminator, "cycle": cycle, "structure": structure}

    def _cycle(self, back: int, planes: Planes, fake: Tensor) -> Tensor:
        """The other generator, lent the source's own colours, must get the source's figures back."""
        opponent, luma = fake.new_tensor(OPPONENT), fake.new_tensor(LUMA).view(1, 3, 1, 1)

        def project(colours: Tensor, pigment: Tensor) -> Tensor:
            direction = torch.einsum("ab,nbhw->nahw", opponent.T @ opponent, pigment).float()
            return (colours * direction).sum(1, keepdim=True) / ((pigment * direction).sum(1, keepdim=True) + 0.01)

        ink = project(fake - planes.ground, planes.pigment).clamp(0, 1.3)
        drawn = planes.ink * planes.mask
        own_pigment = ((planes.source - planes.source_ground) * drawn).sum((2, 3), keepdim=True)
        own_pigment = own_pigment / ((planes.ink * drawn).sum((2, 3), keepdim=True) + 1)
        returning = planes._replace(
            ink=ink,
            wash=F.avg_pool2d(ink, 5, 1, 2),
            grain=((fake - planes.ground - ink * planes.pigment) * luma).sum(1, keepdim=True),
            ornament=torch.zeros_like(ink),
            patina=torch.zeros_like(ink),
            tint=torch.zeros_like(fake),
            ground=planes.source_ground,
            pigment=own_pigment.expand_as(fake),
        )
        error = (self.generators[back](returning)[0] - planes.source).abs()
        return _mean(error, planes.mask * (1 - planes.room))

    def _batch(self, side: int, rng: np.random.Generator) -> tuple[Planes, Tensor, Tensor]:
        """Source crops, real crops of the same place and scale, and the part that both cover.

        The critic sees only that part, so it cannot tell them apart by a shape that nobody can change.
        """
        samples, reals = [], []
        for _ in range(BATCH):
            source, target = (self.surfaces[s][rng.integers(len(self.surfaces[s]))] for s in (side, 1 - side))
            place = rng.random(2)
            lender = choose_swatch(self.swatches[side], source.cutout, int(rng.integers(1000)))
            if rng.random() < PAIRED:
                target = self.lenders[side][lender]
            # Neither is enlarged, or the critic would teach the generator the blur of a small photograph.
            largest = min(ZOOM * self.size, *(_finest_span(surface.cutout) for surface in (source, target)))
            span = max(self.crop, largest * rng.uniform(0.55, 1))
            sample = draw_planes(source, self.swatches[side][lender], self._window(source.cutout, span, place))
            window = self._window(target.cutout, span, place)
            real = np.dstack(
                [window.sample(target.cutout.rgb, cv2.INTER_CUBIC) / 255, window.coverage(target.cutout.mask)]
            )
            mirror = rng.choice([1, -1])
            samples.append(sample[..., ::mirror])
            reals.append(real.transpose(2, 0, 1)[..., ::mirror])
        planes = Planes.stack(samples, self.hardware.device)
        batch = torch.from_numpy(np.stack(reals).astype(np.float32)).to(self.hardware.device)
        return planes, batch[:, :3], torch.minimum(planes.mask, batch[:, 3:])

    def _window(self, cutout: Cutout, span: float, place: np.ndarray) -> Window:
        if cutout.is_close_up:
            span = max(self.crop, span * CLOSE_UP_SHARE)
        whole = size_of(cutout.mask, span / cutout.span)
        margin = 0 if cutout.is_close_up else self.crop // 12
        left, top = (
            round(float(at) * (side + 2 * margin - self.crop)) - margin for at, side in zip(place, whole, strict=True)
        )
        return Window(whole, (left, top), (self.crop, self.crop))


def _finest_span(cutout: Cutout) -> float:
    return cutout.span / CLOSE_UP_SHARE if cutout.is_close_up else cutout.span


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).mean() / (weights.mean() + 1e-3)


def _edge_correlation(source: Tensor, result: Tensor, weights: Tensor) -> Tensor:
    def edges(rgb: Tensor) -> Tensor:
        luma = (rgb * rgb.new_tensor(LUMA).view(3, 1, 1)).sum(1, keepdim=True)
        across, down = luma[..., 1:-1, 2:] - luma[..., 1:-1, :-2], luma[..., 2:, 1:-1] - luma[..., :-2, 1:-1]
        strength = (across**2 + down**2 + 1e-5).sqrt()
        return strength - _mean(strength, weights)

    weights = weights[..., 1:-1, 1:-1]
    a, b = edges(source), edges(result)
    return _mean(a * b, weights) / (_mean(a * a, weights) * _mean(b * b, weights) + 1e-10).sqrt()
