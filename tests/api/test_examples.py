"""Runs the examples of docs/api.md against a real site with its workers."""

import re
import zipfile

from tests.sites import ROOT
from tests.survey.exchange.files import as_csv, paper_form


def test_the_examples_run_in_order(site, picture_bytes, tmp_path, monkeypatch):
    for number, culture in enumerate(("Greek", "Chinese")):
        with zipfile.ZipFile(tmp_path / f"{culture}.zip", "w") as archive:
            for name in "abc":
                archive.writestr(f"{name}.png", picture_bytes((311 + number, 300)))
    (tmp_path / "form.csv").write_bytes(as_csv(paper_form(5)))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BRUSHSTROKE_URL", site.url)
    monkeypatch.setenv("BRUSHSTROKE_TOKEN", site.token)

    made = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL):
        exec(block, made)

    means = made["answers"].groupby("group")["value"].mean()
    assert (len(made["pictures"]), len(made["people"]), len(made["answers"])) == (6, 120, 720)
    assert means["Greek"] > means["Chinese"] + 0.4
    assert made["results"]["participants"]["completed"] == 120
    assert "Vases" in (tmp_path / "report.html").read_text()
    columns = site.api.get(f"studies/{made['imported']['study']}/columns/").json()
    assert made["imported"]["added"] == 5
    assert {"Age", "Do you travel?"} & {column["prompt"] for column in columns} == {"Age"}
