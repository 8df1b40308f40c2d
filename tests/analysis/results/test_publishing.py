"""Results that leave the lab: shared links, reports, LaTeX and the command."""

import json
import re
from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from analysis.results.display import apa
from analysis.results.display.blocks import Table
from analysis.results.models import SharedLink
from analysis.stats import analyze
from survey.models import Share
from survey.simulation import simulate
from survey.studies import publish, save_draft, share
from tests.analysis.stats.tables import paper_frame

HOSTILE = "<img src=x onerror=alert(1)></script>"


def aged(study, *ages):
    people = simulate(study.current.layout, len(ages))
    return [
        replace(p, values={**p.values, "age": age, "why": "A private remark"})
        for p, age in zip(people, ages, strict=True)
    ]


@pytest.fixture
def link(study, researcher_client):
    return researcher_client.post(f"/api/v1/studies/{study.pk}/results/links/", {"label": "Reviewer"}).json()


def test_a_link_shows_nothing_until_five_people_have_finished(study, add_people, link):
    add_people(study, aged(study, *["40-49"] * 4))
    assert "once at least 5 people" in Client().get(link["address"]).text
    add_people(study, aged(study, "40-49"))
    page = Client().get(link["address"]).text
    assert "Mean ratings and one-way ANOVA" in page
    assert "E: objects of the participants&#x27; own culture" in page
    assert "Hidden" not in page
    for private in ("A private remark", "/pictures/", "picture-", "answered so", "figure-evidence"):
        assert private not in page


@pytest.mark.parametrize(("young", "hidden"), [(4, True), (5, False)])
def test_a_link_hides_a_small_stratum_and_the_one_that_would_give_it_away(study, add_people, link, young, hidden):
    add_people(study, aged(study, *["20-29"] * young, *["40-49"] * 13))
    page = Client().get(link["address"]).text
    sizes = set(re.findall(r"<td>All</td><td class=number>(\d+)<", page))
    assert sizes == ({"17"} if hidden else {"18", "5", "13"})
    assert ("fewer than 5 people" in page) == hidden


def test_a_revoked_link_stops_working_and_only_editors_manage_links(study, link, researcher, make_member, client_for):
    share(study, viewer := make_member("viewer"), Share.Role.VIEW, by=researcher)
    links = f"/api/v1/studies/{study.pk}/results/links/"
    assert [(each["label"], each["address"]) for each in client_for(viewer).get(links).json()["results"]] == [
        ("Reviewer", None)
    ]
    assert client_for(viewer).post(links).status_code == 403
    assert client_for(viewer).post(f"/results/{study.pk}/publish/", {"origin": "real"}).status_code == 403
    assert client_for(viewer).delete(f"{links}{link['id']}/").status_code == 403
    assert Client().get(link["address"]).status_code == 200
    assert client_for(researcher).delete(f"{links}{link['id']}/").status_code == 204
    assert Client().get(link["address"]).status_code == 404


def test_a_study_has_at_most_100_links(study, researcher_client):
    SharedLink.objects.bulk_create(SharedLink(study=study, key_digest=str(n), origin="real") for n in range(99))
    made = [researcher_client.post(f"/api/v1/studies/{study.pk}/results/links/") for _ in range(2)]
    assert [response.status_code for response in made] == [201, 400]


def test_a_long_table_says_that_it_is_cut():
    table = Table("Long", ["Row"], [[f"row {n}"] for n in range(1, 1002)])
    assert "row 1000\nThe first 1,000 of 1,001 rows are shown" in table.plain


def test_users_text_stays_text_in_pages_plots_and_reports(study, add_people, researcher, researcher_client):
    text = json.dumps(study.draft.dump()).replace("Do you like this object?", HOSTILE).replace("O\\u2192E", HOSTILE)
    save_draft(study, study.draft.parse(json.loads(text)), name=HOSTILE)
    publish(study, by=researcher)
    add_people(study, 6)
    for path in ("", "tables/", "explore/?question=ratings:like", "publish/", "report/"):
        response = researcher_client.get(f"/results/{study.pk}/{path}")
        assert "&lt;img src=x" in response.text
        assert "<img src=x" not in response.text
        assert r"\u003Cimg" not in response.text  # What Plotly would take for a tag.
    assert response["Content-Disposition"] == 'attachment; filename="img-srcx-onerroralert1script-report.html"'


def test_a_table_becomes_latex_in_which_text_is_only_text():
    table = Table(r"50% \input{x}", ["Group", apa.P], [["Young"], ["[a]_b & O→E", "< .001"]], note=f"{apa.N} = 3")
    assert table.latex.splitlines()[1:-1] == [
        r"\caption{50\% \textbackslash{}input\{x\}}",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"Group & \textit{p} \\",
        r"\midrule",
        r"\multicolumn{2}{l}{Young} \\",
        r"{[}a{]}\_b \& O$\to$E & $<$ .001 \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\par\smallskip\textit{Note.} \textit{n} = 3",
    ]


def test_numbers_are_in_apa_style():
    assert [apa.p_value(p) for p in (0.00099, 0.0234, 0.9999)] == ["< .001", ".023", "> .999"]
    assert [apa.bounded(-0.456), apa.number(-0.001), apa.number(0.5)] == ["−.46", "0.00", "0.50"]
    assert apa.as_html(apa.t_is(2.345, 17.456, 0.03)) == "<i>t</i>(17.46)_=_2.35, <i>p</i>_=_.030".replace("_", "\xa0")


@pytest.fixture
def table(tmp_path):
    paper_frame(12).iloc[:-1].to_csv(tmp_path / "answers.csv", index=False)
    return tmp_path / "answers.csv"


def test_the_command_prints_the_notebooks_results_and_says_whom_it_left_out(table, capsys):
    call_command("analyze", table, "--json")
    printed = capsys.readouterr()
    assert json.loads(printed.out) == analyze(table).document()
    assert "Left out 1 of 12 people" in printed.err


def test_the_command_prints_tables_and_writes_a_report_but_never_over_its_input(table, capsys):
    call_command("analyze", table, "--by", "age", "--report", table.with_name("report.html"))
    printed = capsys.readouterr().out
    for words in ("11 people counted", "H4 (exploratory)", "Tukey's HSD: like", "Games-Howell"):
        assert words in printed
    assert "the analysis is of 11" in table.with_name("report.html").read_text()
    with pytest.raises(CommandError, match="would overwrite"):
        call_command("analyze", table, "--report", table)
