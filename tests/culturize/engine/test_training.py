import io

import numpy as np
import pytest
import torch
from PIL import Image

from culturize.engine import examples, saving
from culturize.engine.classic import trainee
from culturize.engine.classic.networks import Layout
from culturize.engine.examples import Preparation
from culturize.engine.settings import Settings, check_count
from culturize.engine.sources import Source
from culturize.engine.training import Training, check_requirements
from culturize.engine.translator import Translator
from lab.errors import InputError
from tests.culturize.drawings import drawn_set

NAMES = ("European", "East Asian")


@pytest.fixture(scope="module")
def prepared():
    sets = [[Source(str(n), lambda side, p=p: p) for n, p in enumerate(drawn_set(name))] for name in NAMES]
    preparation, file = Preparation(), io.BytesIO()
    next(preparation.advance(sets, Settings()))
    saving.save_preparation(preparation, file)
    preparation = saving.load_preparation(io.BytesIO(file.getvalue()))
    assert list(preparation.advance(sets, Settings())) == [(done, 8) for done in range(2, 9)]
    return preparation


@pytest.fixture(autouse=True)
def narrow_classic_networks(monkeypatch):
    monkeypatch.setattr(trainee, "Layout", lambda: Layout(filters=4, blocks=1))
    monkeypatch.setattr(trainee, "POOL", 2)


@pytest.mark.parametrize("engine", ["quick", "classic"])
def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(prepared, engine):
    unbroken, file = Training(prepared.examples, NAMES, Settings(engine, steps=6, size=32, seed=3)), io.BytesIO()
    start = {name: value.clone() for name, value in unbroken.trainee.networks.state_dict().items()}
    for _ in range(3):
        unbroken.step()
    saving.save_training(unbroken, file)
    resumed = saving.load_training(io.BytesIO(file.getvalue()), prepared)
    for training in (unbroken, resumed):
        while training.progress < 1:
            training.step()
    end = unbroken.trainee.networks.state_dict()
    torch.testing.assert_close(resumed.trainee.networks.state_dict(), end, rtol=0, atol=0)
    assert resumed.record.losses == unbroken.record.losses
    assert not torch.equal(*(state[next(iter(start))] for state in (start, end)))


def test_a_worse_checkpoint_and_then_divergence_both_leave_the_best_one(prepared):
    training = Training(prepared.examples, NAMES, Settings(steps=9, size=32))
    training.step()
    training.check()
    for swatches in training.trainee.swatches:  # With no pigment, the figures vanish.
        for swatch in swatches:
            swatch.surface.pigment[:] = 0
    training.step()
    training.check()
    training.trainee.generators[0].out.bias.data.fill_(torch.nan)
    with pytest.raises(InputError, match=r"diverged at step 3.*from step 1, is kept.*another seed"):
        training.step()
    card = Translator.load(training.best).card
    assert (card.step, card.settings.steps, sorted(card.pictures[0].values())) == (1, 9, ["held out"] + ["train"] * 3)


@pytest.mark.parametrize(
    ("minutes", "merits", "ends"),
    [
        (None, [0.3, 0.305, 0.29], True),
        (None, [0.3, 0.3], False),
        (None, [0.3, 0.3, 0.32], False),
        (10, [0.3] * 3, False),
    ],
)
def test_quick_ends_early_only_if_it_has_no_budget_and_has_stopped_improving(prepared, minutes, merits, ends):
    training = Training(prepared.examples, NAMES, Settings(minutes=minutes, size=32))
    training.record.checks = [{"step": step, "merit": merit} for step, merit in enumerate(merits, 1)]
    training.record.step, training.record.seconds = len(merits), 200
    assert (training.progress == 1) == ends
    training.extend(minutes=None, steps=None)
    assert training.progress == 0


@pytest.mark.parametrize(("count", "message"), [(3, "at least 4"), (5001, "more than 5,000")])
def test_a_set_that_is_too_small_or_too_large_is_refused(count, message):
    with pytest.raises(InputError, match=message):
        check_count("Vases", count, Settings("classic"))


def test_busy_backgrounds_past_the_limit_are_left_out_by_name(monkeypatch):
    monkeypatch.setattr(examples, "MOST_BY_MODEL_ON_CPU", 0)
    busy = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), dtype=np.uint8))
    list((preparation := Preparation()).advance([[Source("attic.jpg", lambda side: busy)], []], Settings()))
    assert not preparation.examples
    assert preparation.left_out[0].startswith("attic.jpg has a busy background")


def test_running_out_of_memory_names_the_remedy(prepared):
    training = Training(prepared.examples, NAMES, Settings("classic", size=32))
    training.trainee.step = lambda seed, step: torch.empty(2**50)
    with pytest.raises(InputError, match=r"not enough memory to train at 32 px\. Choose a smaller size, or the quick"):
        training.step()


def test_without_a_model_hub_training_names_the_weights_and_how_to_supply_them(monkeypatch, tmp_path):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.delenv("BRUSHSTROKE_MODELS", raising=False)
    with pytest.raises(InputError) as refusal:
        check_requirements(Settings())
    for word in ("dinov2-small", "resnet18", "inception_v3", "BRUSHSTROKE_MODELS"):
        assert word in str(refusal.value)


@pytest.mark.parametrize(
    "wrong",
    [
        {"minutes": 0},
        {"minutes": float("nan")},
        {"steps": 0},
        {"size": 28},
        {"size": 34},
        {"size": 1028},
        {"held_out": 10},
    ],
)
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(InputError, match="must be"):
        Settings(**wrong)


def test_quick_samples_600_pictures_of_a_larger_set():
    sources = [Source(str(n), lambda side: drawn_set(NAMES[0])[0]) for n in range(601)]
    assert next(Preparation().advance([sources, []], Settings())) == (1, 600)
