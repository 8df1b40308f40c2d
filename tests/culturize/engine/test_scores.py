import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm

from culturize.engine.cutouts import Cutout
from culturize.engine.distances import Sample, frechet, kid, measure_gap
from culturize.engine.evaluation import Check, structure_kept
from culturize.engine.examples import Example
from culturize.engine.settings import Settings
from culturize.engine.sources import read_set
from culturize.engine.splitting import split_set
from culturize.translators.samples.objects import draw_cutout
from lab.errors import InputError


def sample(values, objects=None):
    features = np.array(values, float).reshape(len(values), -1)
    return Sample(features, np.arange(len(values)) if objects is None else np.array(objects))


def test_kid_matches_hand_arithmetic():
    # k(x, y) = (xy + 1)^3: within 1 and 343; across (1 + 1 + 27 + 64) / 4.
    assert kid(sample([0, 1]), sample([2, 3])) == pytest.approx([1 + 343 - 2 * 93 / 4])


def test_views_of_one_object_do_not_count_as_independent():
    assert kid(sample([0, 0, 1, 1], [0, 0, 1, 1]), sample([2, 3])) == pytest.approx(kid(sample([0, 1]), sample([2, 3])))


def test_frechet_matches_the_formula_with_a_matrix_root():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(40, 5)), rng.normal(1, 2, size=(30, 5))
    first, second = np.cov(a.T), np.cov(b.T)
    expected = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(first + second - 2 * sqrtm(first @ second).real)
    assert frechet(a, b) == pytest.approx(expected)


def test_doing_nothing_closes_none_of_the_gap_and_real_pictures_close_all_of_it():
    rng = np.random.default_rng(0)
    sources, real, more_real, reference = (sample(rng.normal(mean, size=(40, 8))) for mean in (-1, 1, 1, 1))
    assert measure_gap(sources, sources, real, reference).closed == 0
    low, high = measure_gap(sources, more_real, real, reference).interval
    assert 0.9 < low < 1 < high < 1.1


def test_what_cannot_be_measured_is_left_undefined():
    one_object, far = sample([0, 0.1], [0, 0]), sample([5, 5.1])
    assert measure_gap(sample([0]), sample([1]), far, far) is None
    assert measure_gap(one_object, one_object, far, far).interval is None
    assert measure_gap(far, far, one_object, far).closed is None


def test_structure_survives_a_negative_but_not_other_figures():
    pillow = draw_cutout("pillow", "European", 0, 300)
    assert structure_kept(pillow, Cutout(255 - pillow.rgb, pillow.mask)) > 0.99
    assert structure_kept(pillow, Cutout(np.roll(pillow.rgb, 40, axis=0), pillow.mask)) < 0.3


def test_a_checkpoint_that_erases_the_figures_loses_to_one_with_a_worse_kid():
    assert Check((0.6, 0.6), (0.2, 0.2)).merit < Check((0.4, 0.4), (0.6, 0.6)).merit


def example(name, vector, key="", role=None):
    return Example(name, 0, b"", vector.astype(np.float32), key, role, "")


@given(objects=st.integers(6, 40), share=st.floats(0.05, 0.5), seed=st.integers(0, 99))
def test_views_and_near_duplicates_stay_on_one_side(objects, share, seed):
    rng, examples = np.random.default_rng(seed), []
    for number in range(objects):
        front, back = rng.normal(size=(2, 64))
        examples += [
            example(f"{number} front", front, f"pot {number}"),
            example(f"{number} back", back, f"pot {number}"),
        ]
        examples += [example(f"{number} copy", back + rng.normal(0, 0.05, 64))]
    split = split_set("Pots", examples, Settings(held_out=share, seed=seed))
    trained, held = ({picture.name.split()[0] for picture in part} for part in (split.train, split.held_out))
    assert not trained & held
    assert len(held) == pytest.approx(max(2, share * objects), abs=1)


def test_views_of_a_single_object_are_refused_with_the_remedy():
    views = [example(str(n), vector, "pot") for n, vector in enumerate(np.eye(5))]
    with pytest.raises(InputError, match=r"Pots show too few different objects.*Add pictures"):
        split_set("Pots", views, Settings())


def test_folders_give_the_authors_split_and_a_manifest_gives_objects_and_credit(tmp_path):
    for name in (
        "trainA/1.JPG",
        "trainA/deep/2.png",
        "trainA/._1.jpg",
        "trainA/notes.txt",
        "testA/1.jpg",
        "more/3.png",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "trainA.csv").write_text("File;Object;Author\n1.jpg;Krater 7;Musée\n", encoding="utf-16")
    sources = read_set(tmp_path / "trainA", [tmp_path / "more"])
    assert [(s.name, s.role, s.object_key, s.credit) for s in sources] == [
        ("trainA/1.JPG", None, "krater 7", "Musée"),
        ("trainA/deep/2.png", None, "", ""),
        ("testA/1.jpg", "held out", "", ""),
        ("more/3.png", "train", "", ""),
    ]
