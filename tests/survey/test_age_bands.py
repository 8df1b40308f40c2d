import pytest

from survey.age_bands import is_under_30


@pytest.mark.parametrize(
    ("side", "bands"),
    [
        (True, ["24", "<20", "20–29", "Under 30", "29 or younger", "fino a 29", "30歳未満"]),
        (False, ["30", "30-39", "70 or over", "60+"]),
        (None, ["25-34", "18+", "≤30", "up to 30", "35 or younger", "30歳以下", "Under 40", "Prefer not to say"]),
    ],
)
def test_a_band_takes_a_side_only_if_everyone_in_it_is_on_that_side(side, bands):
    assert {band: is_under_30(band) for band in bands} == dict.fromkeys(bands, side)
