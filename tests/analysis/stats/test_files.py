"""Long tables as people make them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.stats import analyze
from lab.errors import InputError
from tests.analysis.stats.tables import flat, paper_frame

RATINGS = "participant,question,stimulus,group,value\n"


def close(document):
    return {path: pytest.approx(v, rel=2e-4, abs=1e-6) if isinstance(v, float) else v for path, v in document.items()}


def ratings_frame(seed, people=9):
    rng = np.random.default_rng(seed)
    rows = [
        (f"P{p}", "like", f"{g}{s}", g, rng.integers(1, 8), 18 + 5 * p)
        for p in range(people)
        for g in "abc"
        for s in "12"
    ]
    return pd.DataFrame(rows, columns=[*RATINGS.strip().split(","), "age"])


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "answers.csv").write_text(text)
        return analyze(tmp_path / "answers.csv", **options).document()

    return read


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_row_order_peoples_names_and_sides_change_nothing(seed):
    frame = paper_frame(12, seed)
    changed = frame.sample(frac=1, random_state=seed)
    changed["participant"] = changed["participant"].map(lambda name: f"x{(int(name[1:]) * 7 + seed) % 12}")
    changed = changed.rename(
        columns={"left": "right", "right": "left", "left_group": "right_group", "right_group": "left_group"}
    )
    assert flat(analyze(changed).document()) == close(flat(analyze(frame).document()))


@settings(max_examples=15)
@given(st.integers(0, 1000), st.permutations(["z", "ü", "Group 2"]))
def test_renaming_groups_and_pictures_changes_nothing_but_the_names(seed, names):
    frame, renamed = ratings_frame(seed), dict(zip("abc", names, strict=True))
    changed = frame.assign(group=frame["group"].map(renamed), stimulus=frame["stimulus"].map(lambda name: name[::-1]))
    before, after = (analyze(each).document()["questions"]["like"] for each in (frame, changed))
    for key in ("anova", "rm_anova", "friedman"):
        assert after[key] == close(before[key])
    assert after["lmer"]["variance"] == close(before["lmer"]["variance"])
    for key, pair in (("welch", tuple), ("paired", tuple), ("tukey", frozenset)):
        expected = {pair([renamed[each["a"]], renamed[each["b"]]]): each.get("p") for each in before[key]}
        assert {pair([each["a"], each["b"]]): each.get("p") for each in after[key]} == close(expected)


def test_people_with_a_gap_are_left_out_and_counted_unless_asked_for():
    frame = ratings_frame(0).astype({"value": object})
    frame.loc[0, "value"] = "NA"
    analysis = analyze(frame.drop(index=7))
    assert analysis.document()["participants"]["incomplete"] == ["P0", "P1"]
    assert analysis.notes == ["Left out 2 of 9 people, who did not answer every item."]
    assert analyze(frame.drop(index=7), keep_incomplete=True).document()["participants"]["completed"] == 9


def test_any_column_divides_people_at_cut_points_of_your_own():
    frame = ratings_frame(1)
    document = analyze(frame, by="Age", cuts=[30, 45]).document()
    assert document["participants"]["strata"] == {"all": 9, "under 30": 3, "30 to under 45": 3, "45 and over": 3}
    assert document["strata"]["under 30"]["questions"] == analyze(frame[frame["age"] < 30]).document()["questions"]
    assert document["between_strata"]["ratings"]["like"]["a"]["welch_anova"]["df1"] == 2
    with pytest.raises(InputError, match="These have: age"):
        analyze(frame, by="stimulus")


@pytest.mark.parametrize(
    ("ages", "young", "old"),
    [
        ([19, 29, 30, 71], 4, 4),
        (["Under 30", "18–24", "30+", "70 or over"], 4, 4),
        (["18-24", "25-34", "35+", ""], 2, 2),
    ],
)
def test_ages_and_bands_fall_into_the_papers_strata(ages, young, old):
    frame = paper_frame(8)
    analysis = analyze(
        frame.assign(age=frame["age"].map(dict(zip(("<20", "20-29", "30-39", "70+"), ages, strict=True))))
    )
    assert analysis.document()["participants"]["strata"] == {"all": 8, "under30": young, "30plus": old}
    assert any("25-34" in note for note in analysis.notes) == ("25-34" in ages)


def test_letter_case_semicolons_and_decimal_commas_change_nothing(read):
    clean = RATINGS + "1,q,s1,a,1.5\n1,q,s2,b,2\n2,q,s1,a,3\n2,q,s2,b,4.25\n"
    typed = "Participant;Question;Stimulus;Group;Value\n\n1;q;s1;a;1,5\n1;q;s2;b;2\n2;q; s1;a ;3\n2;q;s2;b;4,25\n"
    assert read(typed)["questions"] == read(clean)["questions"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participant,question,stimulus,value\n1,q,s,3", "has no column group"),
        (RATINGS, "no rows"),
        (RATINGS + "1,q,s,a,3\n2,q,s,a,good", r'row 3, column 5 \("value"\): "good"'),
        (RATINGS + "1,q,s,a,3\n1,q,s,a,4", "row 3.*has answered this already, on row 2"),
        (RATINGS + "1,q,s,a,3\n2,q,s,,4", "row 3.*needs a value"),
        (RATINGS + "1,q,s,a,3\n2,q,t,a,4", "Nobody in answers.csv answered all 2 items.*--incomplete"),
        (RATINGS + "1,q,s,a,3\n2,q,s,a,1e200", "too large"),
        ("participant,a,b,winner\n1,x,y,z", 'row 2.*"z" is neither of the two'),
        ("participant,a,b,winner\n1,x,y,x\n1,x,x,x", "row 3.*is on both sides"),
    ],
)
def test_a_faulty_table_is_refused_with_its_row_and_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_item_that_never_lost_has_no_finite_score(read):
    document = read("participant,a,b,winner\n1,x,y,x\n2,y,x,x\n1,y,z,y\n2,y,z,z\n2,x,z,\n")
    assert "never lost" in document["reason"]
    assert (document["n_comparisons"], document["win_share"]["x"]["mean"]) == (4, 1)


def test_an_export_of_simulated_people_says_so_and_is_never_mixed_with_real_ones():
    frame = ratings_frame(0).assign(sample="simulated")
    assert analyze(frame).notes == ["These participants are simulated. No person gave these answers."]
    with pytest.raises(InputError, match="mixes simulated people with others"):
        analyze(frame.assign(sample=frame["sample"].where(frame["participant"] != "P0", "real")))


def test_a_table_just_past_a_limit_is_refused(read):
    with pytest.raises(InputError, match="201 groups, and the limit is 200"):
        read(RATINGS + "".join(f"1,q,s{n},g{n},3\n" for n in range(201)))
    with pytest.raises(InputError, match="more than 2,000 items"):
        read("participant,a,b,winner\n" + "".join(f"1,s{n},s{n + 1},s{n}\n" for n in range(2000)))
    with pytest.raises(InputError, match="7,072 people times 7,072 items is more than the limit of 50,000,000"):
        read(RATINGS + "".join(f"{n},q,s{n},a,3\n" for n in range(7072)), keep_incomplete=True)
    with pytest.raises(InputError, match="26 strata, and the limit is 25"):
        analyze(ratings_frame(0), by="age", cuts=range(25))


def test_too_many_pictures_cost_only_the_mixed_model(read):
    rows = (f"{person},q,s{n},{'ab'[n % 2]},{(n + person) % 5}\n" for person in range(2) for n in range(1001))
    results = read(RATINGS + "".join(rows))["questions"]["q"]
    assert "up to 1,000 pictures" in results["lmer"]["reason"]
    assert results["descriptives"]["a"]["n"] == 2
