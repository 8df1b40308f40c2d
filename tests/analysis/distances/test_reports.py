import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analysis.distances import evidence
from analysis.distances.controllers import add_version, calibrate, shipped_controller
from analysis.distances.demo import create_demo_controller
from analysis.distances.models import Controller, Measurements, ScoreTable, Version
from survey.demo import create_demo_study
from survey.models import Origin
from survey.responses import set_excluded
from tests.survey.studies import paper_set

RULES = "If idv is low then distance is near\nIf idv is high then distance is far"


def test_a_new_site_answers_from_a_score_at_once(researcher_client):
    page = researcher_client.get(shipped_controller().get_absolute_url(), follow=True).text
    assert "has not been tested against any measured distance" in page
    trial = reverse("distances:trial", args=[shipped_controller().latest().pk])
    assert "100.5 cm" in researcher_client.get(trial, {"score:individualism": 67}).text
    assert "outside the range" in researcher_client.get(trial, {"score:individualism": 670}).text
    assert "no individualism score" in researcher_client.get(trial, {"score:individualism": ""}).text
    assert "no table of countries" in researcher_client.get(trial, {"country": "Italy"}).text


def test_a_country_without_a_score_gets_no_distance(version, researcher_client):
    page = researcher_client.get(reverse("distances:trial", args=[version.pk]), {"country": "France"}).text
    assert "no row for “France”" in page
    assert "<strong>" not in page


def test_new_data_makes_a_version_and_leaves_the_old_one_as_it_was(version, researcher_client, scores_file):
    before = version.fitted.evaluate({"individualism": 45})
    researcher_client.post(reverse("distances:refit_upload", args=[version.controller_id]), {"file": scores_file(10)})
    latest = version.controller.latest()
    assert latest.number == version.number + 1
    assert latest.fitted.evaluate({"individualism": 55}) == pytest.approx(before, abs=0.05)
    assert Version.objects.get(pk=version.pk).fitted.evaluate({"individualism": 45}) == before


def test_a_table_that_the_rules_do_not_fit_changes_nothing(version, researcher_client):
    url = reverse("distances:refit_upload", args=[version.controller_id])
    page = researcher_client.post(
        url, {"file": SimpleUploadedFile("t.csv", b"country,pdi\nPeru,5\n")}, follow=True
    ).text
    assert "nothing was changed" in page
    assert (ScoreTable.objects.count(), version.controller.latest()) == (1, version)


def test_only_its_owner_changes_a_controller_and_others_get_a_copy(admin, researcher, researcher_client, scores_file):
    theirs = add_version(Controller(name="Theirs", owner=admin), rules=RULES, by=admin)
    for name in ("refit_upload", "delete_controller"):
        url = reverse(f"distances:{name}", args=[theirs.controller_id])
        assert researcher_client.post(url, {"file": scores_file()}).status_code == 403
    api = f"/api/v1/controllers/{theirs.controller_id}/versions/"
    assert researcher_client.post(api, {}, "application/json").status_code == 403
    researcher_client.post(reverse("distances:edit", args=[theirs.pk]), {"rules": RULES, "radius": 0.5, "name": "Mine"})
    assert (theirs.controller.versions.count(), Controller.objects.get(owner=researcher).name) == (1, "Mine")


def test_a_studys_answers_test_the_mapping_as_they_arrive(version, study, answer, researcher, researcher_client):
    url = reverse("distances:tests", args=[version.pk])
    stamp = re.search(r"stamp=([\d-]+)", researcher_client.get(url).text)[1]
    assert researcher_client.get(url, {"stamp": stamp}).status_code == 204
    ids = answer()
    page = researcher_client.get(url, {"stamp": stamp}).text
    assert "does better than a constant" in page
    assert "imported participants (n = 18), who dragged a distance on a screen (a proxy)" in page
    assert "<b>Private" not in page
    set_excluded(study, ids[:2], excluded=True, by=researcher)
    assert evidence.tests_of(version, researcher)[0].result.count == 16


def test_simulated_people_are_kept_apart_and_prove_nothing(version, answer, researcher):
    answer()
    answer(Origin.SIMULATED)
    tests = evidence.tests_of(version, researcher)
    assert [(test.result.count, test.real) for test in tests] == [(18, False), (18, True)]


def test_a_study_stays_private_even_after_calibrating_to_it(version, answer, researcher, make_member, client_for):
    answer()
    (test,) = evidence.tests_of(version, researcher)
    calibrated = calibrate(version, test, by=researcher)
    assert evidence.tests_of(calibrated, researcher)[0].result.comparison == test.result.calibration.held_out
    outsider = client_for(make_member("outsider"))
    assert "Private" not in outsider.get(calibrated.get_absolute_url()).text
    outsider.post(reverse("distances:calibrate", args=[version.pk]), {"test": test.key})
    assert version.controller.latest() == calibrated


def test_a_code_for_missing_is_not_taken_for_a_distance(version, researcher_client):
    file = SimpleUploadedFile("m.csv", b"country,cm\nPeru,70\nGhana,-99\nJapan,80\n")
    page = researcher_client.post(
        reverse("distances:upload_measurements", args=[version.pk]), {"file": file}, follow=True
    )
    assert "-99 for Ghana is not a distance" in page.text
    assert not Measurements.objects.exists()


@pytest.mark.parametrize(
    ("cell", "rows", "message"),
    [(b"1234567890" * 110, 10_000, "larger than 20 MB"), (b"1", 500_001, "1,000,000 cells")],
)
def test_a_table_past_the_limits_is_refused(researcher_client, cell, rows, message):
    file = SimpleUploadedFile("large.csv", b"idv,pdi\n" + b"%s,%s\n" % (cell, cell) * rows)
    assert message in researcher_client.post(reverse("distances:upload_scores"), {"file": file}, follow=True).text


def test_a_notebook_can_do_what_the_pages_do(shared_data, researcher_client):
    def post(path, body, kind="application/json"):
        reply = researcher_client.post(f"/api/v1/{path}/", body, *([kind] if kind else []))
        assert reply.status_code in (200, 201), reply.text
        return reply.json()

    with (shared_data / "culture/hofstede.xls").open("rb") as file:
        table = post("score-tables", {"file": file}, None)["id"]
    with (shared_data / "culture/interpersonal_distances.txt").open("rb") as file:
        post("distance-measurements", {"file": file, "column": "personal.distance.mean"}, None)
    version = f"controller-versions/{post('controllers', {'name': 'Mine', 'rules': RULES, 'table': table})['id']}"
    assert post(f"{version}/evaluate", {"country": "DEU"})[0]["explanation"]["value"] == pytest.approx(100.7, abs=0.5)
    assert post(f"{version}/evaluate", {"country": "Ghana"})[0]["reason"] == "There is no individualism score."
    assert len(researcher_client.get(f"/api/v1/{version}/countries/").json()) == 111
    (test,) = researcher_client.get(f"/api/v1/{version}/tests/").json()
    assert test["result"]["comparison"]["verdict"] == "worse"
    calibrated = f"controller-versions/{post(f'{version}/calibrate', {'test': test['key']})['id']}"
    assert post(f"{calibrated}/evaluate", {"scores": {"IDV": 67}})[0]["explanation"]["value"] == pytest.approx(
        79.4, abs=0.1
    )
    assert researcher_client.delete(f"/api/v1/score-tables/{table}/").status_code == 400


def test_users_text_stays_text_in_plots_and_downloads(researcher_client):
    rows = "".join(f"=<a href=x>{n}</a>,{n * n}\n" for n in range(9))
    file = SimpleUploadedFile("t.csv", f"country,idv\n{rows}".encode())
    page = researcher_client.post(reverse("distances:upload_scores"), {"file": file}, follow=True).text
    assert "\\u0026lt;a href=x" in page
    assert "a href=x" not in page.replace("lt;a href=x", "")
    download = researcher_client.get(reverse("distances:countries", args=[shipped_controller().latest().pk]))
    assert b"\n'=<a href=x>0" in b"".join(download.streaming_content)


def test_the_papers_controller_keeps_the_papers_rules(researcher_client):
    api = f"/api/v1/controllers/{shipped_controller().pk}/versions/"
    reply = researcher_client.post(api, {"rules": "If idv is low then distance is far"}, "application/json")
    assert (reply.status_code, shipped_controller().versions.count()) == (400, 1)


def test_the_demos_report_is_alive_and_labelled(admin, admin_client, make_picture):
    create_demo_study(admin, [paper_set(make_picture)])
    page = admin_client.get(create_demo_controller(admin).get_absolute_url()).text
    for words in ("Fictional countries and scores", "simulated participants", "a proxy", "nothing about real people"):
        assert words in page
    assert "measurements from 12 countries" in page
