import io
import pickle

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from benchmarks import plain_cyclegan as plain
from culturize.engine.classic.networks import Generator, Layout
from culturize.engine.classic.painter import as_input
from culturize.engine.classic.trainee import ClassicTrainee, Pool
from culturize.engine.cutouts import Cutout
from culturize.engine.hardware import Hardware
from culturize.engine.training import rate_factor
from culturize.engine.translator import Translator
from lab.errors import InputError
from tests.culturize.cyclegans import noise, step_both

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def saved(state):
    file = io.BytesIO()
    torch.save(state, file)
    return file.getvalue()


def one_step_of_each(*, tile=0, bf16=False, dtype=torch.float32):
    pictures = [noise(32, 32, seed) for seed in (1, 2)]
    ours = ClassicTrainee([[Cutout.filling(p)] for p in pictures], 32, Hardware(CPU, bf16), Layout(filters=8))
    theirs = plain.PlainCycleGAN(filters=8)
    for own in ours.generators + ours.discriminators:
        own.to(dtype).tile = tile
    theirs.networks.to(dtype)
    return step_both(ours, theirs, [as_input(torch.from_numpy(picture)).to(dtype) for picture in pictures])


@pytest.mark.parametrize("tile", [0, 2, 4])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-2), (torch.float64, 1e-9)])
def test_losses_and_gradients_equal_the_plain_implementations(tile, dtype, tolerance):
    # In fp32, rounding moves a few activations across a ReLU's kink; fp64 shows that nothing else differs.
    losses, expected, errors = one_step_of_each(tile=tile, dtype=dtype)
    assert losses == pytest.approx(expected, rel=1e-5)
    assert max(errors) < tolerance


@pytest.mark.parametrize("tile", [0, 2])
def test_bf16_gives_nearly_the_same_losses_and_gradients(tile):
    losses, expected, errors = one_step_of_each(tile=tile, bf16=True)
    assert losses == pytest.approx(expected, rel=0.01)
    assert max(errors) < 0.6  # The layout that corrupts gradients gives over 1.


def test_the_generator_compiles_into_one_graph_as_it_must_on_a_gpu():
    network, x = Generator(Layout(filters=4, blocks=1)), torch.randn(1, 3, 16, 16)
    torch.testing.assert_close(torch.compile(network, backend="eager", fullgraph=True)(x), network(x))


def test_the_networks_have_the_papers_size():
    ours = ClassicTrainee([[Cutout.filling(noise(32, 32))]] * 2, 32, Hardware(CPU, False))
    counts = [sum(p.numel() for p in network.parameters()) for network in (ours.generators[0], ours.discriminators[0])]
    assert counts == [11_378_179, 2_764_737]


def test_the_rate_falls_linearly_over_the_second_hundred_epochs():
    assert [rate_factor(epoch / 200) for epoch in (0, 99, 100, 199)] == pytest.approx([1, 1, 100 / 101, 1 / 101])


def test_a_full_pool_gives_back_an_earlier_fake_half_of_the_time():
    pool, rng = Pool(1), np.random.default_rng(0)
    shown = [int(pool.exchange(torch.full((1, 3, 1, 1), float(n)), n, rng).max()) for n in range(1050)]
    assert shown[:50] == list(range(50))
    assert 450 < sum(old < new for new, old in enumerate(shown)) < 550


@pytest.mark.parametrize(
    "layout",
    [{}, {"blocks": 6}, {"dropout": True}, {"norm": nn.BatchNorm2d}, {"norm": nn.BatchNorm2d, "dropout": True}],
)
def test_the_authors_checkpoints_come_in_and_go_out_unchanged(layout):
    theirs = plain.generator(filters=8, **layout)
    theirs(torch.randn(2, 3, 32, 32))  # gives batch norms statistics of their own
    picture = noise(64, 64)
    expected = (theirs.eval()(as_input(torch.from_numpy(picture)))[0].permute(1, 2, 0).detach().numpy() + 1) * 127.5
    imported = Translator.from_checkpoints({1: (saved(theirs.state_dict()), "5_net_G_B.pth")}, size=64)
    translator = Translator.load(imported.to_bytes())
    assert np.abs(np.asarray(translator.translate(Image.fromarray(picture), reverse=True)) - expected).mean() < 1.5

    exported = torch.load(io.BytesIO(translator.to_checkpoints()["latest_net_G_B.pth"]), weights_only=True)
    torch.testing.assert_close(exported, dict(theirs.state_dict()), rtol=0, atol=0)
    with pytest.raises(InputError, match="cannot turn A into B"):
        translator.translate(Image.fromarray(picture))


@pytest.mark.parametrize("size", [(301, 97), (5, 3), (40, 500)])
def test_an_old_checkpoint_translates_any_size_and_keeps_it(size):
    state = plain.generator(filters=4).state_dict()
    for norm in ("model.2", "model.10.conv_block.2", "model.10.conv_block.6"):
        state |= {f"{norm}.running_mean": torch.zeros(4), f"{norm}.running_var": torch.ones(4)}
    translator = Translator.from_checkpoints({0: (saved(state), "horse2zebra.pth")}, size=32)
    assert translator.translate(Image.fromarray(noise(*size))).size == size


def test_a_discriminator_is_refused_by_name():
    with pytest.raises(InputError, match=r"latest_net_D_A\.pth is not a CycleGAN ResNet generator"):
        Translator.load(saved(plain.discriminator(4).state_dict()), "latest_net_D_A.pth")


def test_a_pickle_of_anything_but_weights_is_refused():
    with pytest.raises(InputError, match="not a file of plain PyTorch weights"):
        Translator.load(pickle.dumps(nn.Linear(1, 1), protocol=2), "whole_model.pth")
