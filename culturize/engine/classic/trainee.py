"""One step of CycleGAN's training, with the authors' default settings."""

from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from shutil import which

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional as F

from culturize.engine.classic.networks import LAST, Discriminator, Generator, Layout
from culturize.engine.classic.painter import ClassicPainter, as_input, place
from culturize.engine.cutouts import Cutout
from culturize.engine.hardware import Hardware

RATE, BETAS = 2e-4, (0.5, 0.999)
CYCLE, IDENTITY = 10.0, 5.0
POOL = 50
JITTER = 286 / 256  # pictures are resized to this times the crop


class Pool(nn.Module):
    """Earlier fakes, which the discriminator sees half of the time. A module, so that checkpoints hold it."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.fakes = nn.Buffer(torch.zeros(POOL, 3, size, size))

    def exchange(self, fake: Tensor, step: int, rng: np.random.Generator) -> Tensor:
        if step < POOL:
            self.fakes[step] = fake[0]
        elif rng.random() < 0.5:
            slot = int(rng.integers(POOL))
            earlier = self.fakes[slot : slot + 1].clone()
            self.fakes[slot] = fake[0]
            return earlier
        return fake


class ClassicTrainee:
    def __init__(
        self, sets: Sequence[Iterable[Cutout]], size: int, hardware: Hardware, layout: Layout | None = None
    ) -> None:
        self.size, self.hardware = size, hardware
        layout = layout or Layout()
        loaded = (round(size * JITTER),) * 2
        self.pictures = [
            torch.from_numpy(
                np.stack([np.asarray(Image.fromarray(c.rgb).resize(loaded, Image.Resampling.BICUBIC)) for c in side])
            ).to(hardware.device)
            for side in sets
        ]
        # Index 0 is the authors' G_A and D_A: from set A to set B, and judging set B.
        self.generators = [place(Generator(layout), hardware) for _ in sets]
        self.discriminators = [Discriminator(layout.filters) for _ in sets]
        self.pools = [Pool(size) for _ in sets]
        groups = [nn.ModuleList(group) for group in (self.generators, self.discriminators, self.pools)]
        self.networks: nn.Module = nn.ModuleList(groups).to(hardware.device, memory_format=LAST)  # type: ignore[call-overload]
        self.optimisers = [torch.optim.Adam(group.parameters(), RATE, BETAS, fused=True) for group in groups[:2]]
        self._generate = [self._tuned(network) for network in self.generators]
        self._judge = [self._tuned(network) for network in self.discriminators]

    def painter(self, side: int) -> ClassicPainter:
        return ClassicPainter(self.generators[side], self.size, self.hardware)

    def step(self, seed: int, step: int) -> dict[str, Tensor]:
        rng = np.random.default_rng([seed, step])
        # An epoch shows each picture of A once, in a new order; those of B are drawn at random.
        epoch, turn = divmod(step, max(map(len, self.pictures)))
        order = np.random.default_rng([seed, epoch, 1]).permutation(max(map(len, self.pictures)))
        first, second = self.pictures
        chosen = first[int(order[turn]) % len(first)], second[int(rng.integers(len(second)))]
        return self.learn([self._crop(picture, rng) for picture in chosen], step, rng)

    def learn(self, reals: Sequence[Tensor], step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        losses = self.find_gradients(reals, step, rng)
        for optimiser in self.optimisers:
            optimiser.step()
        return losses

    def find_gradients(self, reals: Sequence[Tensor], step: int, rng: np.random.Generator) -> dict[str, Tensor]:
        """The loss is a sum, so each term is differentiated as soon as it is known and its activations freed."""
        for optimiser in self.optimisers:
            optimiser.zero_grad()
        # Trying out cuDNN's algorithms is slow for each new shape, so it pays only here, where shapes never change.
        with torch.backends.cudnn.flags(enabled=True, benchmark=True, allow_tf32=torch.backends.cudnn.allow_tf32):
            both = [self._one_way(side, reals[side], reals[1 - side], step, rng) for side in (0, 1)]
        return {name: (both[0][name] + both[1][name]).detach() / 2 for name in both[0]}

    def _one_way(
        self, side: int, source: Tensor, target: Tensor, step: int, rng: np.random.Generator
    ) -> dict[str, Tensor]:
        there, back, judge = self._generate[side], self._generate[1 - side], self._judge[side]
        self.discriminators[side].requires_grad_(False)
        with self.hardware.autocast():
            fake = there(source)
            adversarial = (judge(fake) - 1).square().mean()
            cycle = F.l1_loss(back(fake), source)
        (adversarial + CYCLE * cycle).backward()
        with self.hardware.autocast():
            identity = F.l1_loss(there(target), target)
        (IDENTITY * identity).backward()

        self.discriminators[side].requires_grad_(True)
        shown = self.pools[side].exchange(fake.detach(), step, rng)
        with self.hardware.autocast():
            discriminator = ((judge(target) - 1).square().mean() + judge(shown).square().mean()) / 2
        discriminator.backward()
        return {"generator": adversarial, "discriminator": discriminator, "cycle": cycle, "identity": identity}

    def _crop(self, picture: Tensor, rng: np.random.Generator) -> Tensor:
        top, left = rng.integers(len(picture) - self.size + 1, size=2).tolist()
        crop = picture[top : top + self.size, left : left + self.size]
        return as_input(crop.flip(1) if rng.random() < 0.5 else crop)

    def _tuned(self, network: nn.Module) -> Callable[[Tensor], Tensor]:
        """On a GPU, compiling fuses padding, norm and activation, whose launches would otherwise set the pace."""
        device = self.hardware.device
        recent_gpu = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (7, 0)
        # Triton builds its launchers with a C compiler.
        compilable = recent_gpu and find_spec("triton") and (which("gcc") or which("clang"))
        return torch.compile(network, dynamic=False) if compilable else network
