import io

import numpy as np
import pytest
import torch

from benchmarks import plain_cyclegan as plain
from culturize.engine.classic import trainee
from culturize.engine.classic.networks import Layout
from culturize.engine.classic.painter import ClassicPainter, as_input
from culturize.engine.classic.trainee import ClassicTrainee
from culturize.engine.cutouts import Cutout
from culturize.engine.hardware import Hardware
from tests.culturize.cyclegans import noise, step_both

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="It needs an NVIDIA GPU.")
CPU, CUDA = torch.device("cpu"), torch.device("cuda")
SMALL = Layout(filters=8, blocks=2)


@pytest.fixture(autouse=True)
def exact_fp32(monkeypatch):
    torch.manual_seed(0)
    torch.compiler.reset()
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)


def small_trainee(bf16=False):
    return ClassicTrainee([[Cutout.filling(noise(64, 64, seed))] for seed in (1, 2)], 64, Hardware(CUDA, bf16), SMALL)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 0.02), (True, 0.6)])
def test_losses_and_gradients_equal_the_plain_implementations(monkeypatch, compiled, bf16, tolerance):
    if not compiled:
        monkeypatch.setattr(trainee, "which", lambda name: None)
    ours, theirs = small_trainee(bf16), plain.PlainCycleGAN(SMALL.filters, SMALL.blocks)
    theirs.networks.to(CUDA)
    for step in range(4):
        reals = [as_input(torch.from_numpy(noise(64, 64, [step, side]))).to(CUDA) for side in (0, 1)]
        losses, expected, errors = step_both(ours, theirs, reals, step)
        assert losses == pytest.approx(expected, rel=tolerance / 20)
        assert max(errors) < tolerance


def test_a_restored_trainee_goes_on_as_the_first_does(monkeypatch):
    monkeypatch.setattr(trainee, "POOL", 2)
    monkeypatch.setattr(trainee, "which", lambda name: None)
    first, second, file = small_trainee(), small_trainee(), io.BytesIO()
    for step in range(3):
        first.step(0, step)
    torch.save([part.state_dict() for part in (first.networks, *first.optimisers)], file)
    states = torch.load(io.BytesIO(file.getvalue()), map_location="cpu")
    for part, state in zip((second.networks, *second.optimisers), states, strict=True):
        part.load_state_dict(state)
    for step in range(3, 6):
        torch.testing.assert_close(second.step(0, step), first.step(0, step), rtol=1e-2, atol=0)


def test_pictures_of_changing_shapes_come_out_as_on_the_cpu():
    generator = small_trainee().generators[0]
    on_cpu, on_gpu = (ClassicPainter(generator, 64, Hardware(device, False)) for device in (CPU, CUDA))
    for seed, size in enumerate([(64, 64), (128, 32), (64, 64), (200, 300), (128, 32)] * 2):
        cutout = Cutout.filling(noise(*size, seed))
        assert np.abs(on_gpu(cutout).rgb.astype(int) - on_cpu(cutout).rgb).max() <= 2
