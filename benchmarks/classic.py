"""The classic engine beside a plain fp32 CycleGAN, at 256 px, from the same weights and on the same device."""

import itertools
import math
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from typing import Any

from benchmarks.timing import Comparison, interleave

SIZE = 256


def _pictures() -> list[Any]:
    from culturize.translators.samples.objects import draw_object

    return [draw_object("vase", style, 0, SIZE) for style in ("European", "East Asian")]


def _hardware(fp32: bool) -> Any:
    import torch

    from culturize.engine.hardware import Hardware

    torch.backends.cudnn.benchmark = True  # as the authors' code has it
    return replace(Hardware.best(), bf16=False) if fp32 else Hardware.best()


def _trainers(fp32: bool = False) -> Any:
    """Builders of both sides' steps. Each step returns the generators' whole loss."""
    import numpy as np
    import torch

    from benchmarks.plain_cyclegan import PlainCycleGAN
    from culturize.engine.classic.painter import as_input
    from culturize.engine.classic.trainee import CYCLE, IDENTITY, ClassicTrainee
    from culturize.engine.cutouts import Cutout

    hardware, pictures = _hardware(fp32), [np.array(picture) for picture in _pictures()]
    reals = [as_input(torch.from_numpy(picture)).to(hardware.device) for picture in pictures]

    def ours(start_from: Any = None) -> Any:
        trainee = ClassicTrainee([[Cutout.filling(picture)] for picture in pictures], SIZE, hardware)
        if start_from is not None:
            for own, theirs in zip(trainee.generators + trainee.discriminators, start_from.networks, strict=True):
                theirs.load_state_dict(own.state_dict())
        steps, rng = itertools.count(), np.random.default_rng(0)

        def step() -> float:
            losses = trainee.learn(reals, next(steps), rng)
            return 2 * float(losses["generator"] + CYCLE * losses["cycle"] + IDENTITY * losses["identity"])

        return step

    def plain() -> Any:
        model = PlainCycleGAN()
        model.networks.to(hardware.device)
        return model, lambda: model.step(*(real.contiguous() for real in reals))[0]

    return ours, plain, hardware


def train(name: str, fp32: bool = False) -> Comparison:
    ours, plain, hardware = _trainers(fp32)
    model, plain_step = plain()
    # Rounding differences grow from step to step in a GAN; the tests compare single steps far more strictly.
    same, rounds = partial(math.isclose, rel_tol=0.15), 3 if hardware.device.type == "cpu" else 11
    timed = interleave(name, ours(model), plain_step, same=same, rounds=rounds)
    return replace(timed, notes={"hardware": str(hardware)})


def _peak_megabytes(side: str) -> float:
    import torch

    ours, plain, hardware = _trainers()
    step = ours() if side == "ours" else plain()[1]
    step(), step()  # The optimisers' state exists only from the second.
    if hardware.device.type == "cuda":
        return torch.cuda.max_memory_allocated() / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def memory() -> Comparison:
    # A spawned process would report this one's peak as its own.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
        ours, plain = fresh.map(_peak_megabytes, ("ours", "plain"))
    return Comparison("classic.memory", ours, plain, "MB")


def translate(name: str, fp32: bool = False) -> Comparison:
    """From a decoded picture to a decoded picture."""
    import io

    import numpy as np
    import torch
    from PIL import Image

    from benchmarks.plain_cyclegan import generator
    from culturize.engine.classic.painter import ClassicPainter
    from culturize.engine.translator import Translator

    hardware, picture, network, file = _hardware(fp32), _pictures()[0], generator().eval(), io.BytesIO()
    torch.save(network.state_dict(), file)
    translator = Translator.from_checkpoints({0: (file.getvalue(), "latest_net_G_A.pth")})
    translator = replace(translator, painters={0: ClassicPainter(translator.painters[0].generator, SIZE, hardware)})
    network.to(hardware.device)

    @torch.no_grad()
    def plain() -> Image.Image:
        pixels = torch.tensor(np.asarray(picture)).permute(2, 0, 1).contiguous()[None].to(hardware.device) / 127.5 - 1
        return Image.fromarray(((network(pixels)[0].permute(1, 2, 0) + 1) * 127.5).byte().cpu().numpy())

    def same(ours: Image.Image, theirs: Image.Image) -> bool:
        return bool(np.abs(np.asarray(ours, float) - np.asarray(theirs)).mean() < 2)

    timed = interleave(name, lambda: translator.translate(picture), plain, same=same, rounds=9)
    return replace(timed, notes={"hardware": str(hardware)})


BENCHMARKS = {
    "classic.train": partial(train, "classic.train"),
    "classic.memory": memory,
    "classic.translate": partial(translate, "classic.translate"),
    "classic.fp32.train": partial(train, "classic.fp32.train", fp32=True),
    "classic.fp32.translate": partial(translate, "classic.fp32.translate", fp32=True),
}
