"""Every value that R gave for the reference data, and NIST's certified ones."""

import json

import pytest

from analysis.stats import analyze


def leaves(expected, found, path=()):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in found, f"{path} has no {key}: {found}"
            yield from leaves(value, found[key], (*path, key))
    elif isinstance(expected, list):
        assert len(found) == len(expected), path
        for index, (value, ours) in enumerate(zip(expected, found, strict=True)):
            yield from leaves(value, ours, (*path, index))
    else:
        yield path, expected, found


def tolerance(path):
    if "tukey" in path and path[-1] != "diff":
        return {"abs": 1e-7}
    if any(str(key).startswith("lmer") for key in path):
        return {"rel": 1e-3 if path[-1] == "p" else 1e-4, "abs": 1e-300}
    if "abilities" in path or path == ("log_likelihood",):
        return {"abs": 1e-6}
    return {"rel": 1e-9, "abs": 1e-12}


@pytest.mark.parametrize(
    ("table", "reference", "count"),
    [
        ("simulated/simulated_392.csv", "simulated/expected_392.json", 8000),
        ("real/london_faces.csv", "real/expected_london_faces.json", 350),
        ("real/avt_ai_images.csv", "real/expected_avt_ai_images.json", 1900),
        ("real/tone_mapping_pairs.csv", "real/expected_tone_mapping_pairs.json", 90),
    ],
)
def test_every_value_matches_r(shared_data, table, reference, count):
    expected = json.loads((shared_data / "responses" / reference).read_text())
    del expected["meta"]
    found = json.loads(json.dumps(analyze(shared_data / "responses" / table).document(), allow_nan=False))
    compared = list(leaves(expected, found))
    wrong = [
        (path, value, ours)
        for path, value, ours in compared
        if ours
        != (
            pytest.approx(value, **tolerance(path))
            if isinstance(value, float) or path[-1] in ("p", "df", "df2")
            else value
        )
    ]
    assert wrong == []
    assert len(compared) > count


@pytest.mark.parametrize("name", ["AtmWtAg", "SiRstv", *(f"SmLs0{number}" for number in range(1, 10))])
def test_anova_matches_nists_certified_values(shared_data, tmp_path, name):
    folder = shared_data / "responses/real/nist_anova"
    rows, seen = ["participant,question,stimulus,group,value"], {}
    for line in (folder / f"{name}.dat").read_text().splitlines()[60:]:
        if line.strip():
            group, value = line.split()
            seen[group] = seen.get(group, 0) + 1
            rows.append(f"{seen[group]},q,s{group},{group},{value}")
    (tmp_path / "nist.csv").write_text("\n".join(rows))
    certified = json.loads((folder / "certified.json").read_text())[name]
    results = analyze(tmp_path / "nist.csv").document()["questions"]["q"]
    for anova in (results["anova"], results["every_rating"]["anova"]):
        for key in ("F", "df1", "df2", "ss_between", "ss_within"):
            assert anova[key] == pytest.approx(certified[key], rel=1e-11, abs=0)
