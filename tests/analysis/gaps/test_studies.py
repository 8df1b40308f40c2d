import itertools
from datetime import timedelta

import pytest
from django.utils import timezone

from analysis.classifiers.question import Question
from analysis.gaps.actions import create_report
from analysis.gaps.demo import add_demo_report
from analysis.gaps.jobs import keep_reports_current
from analysis.gaps.models import GapReport, Source
from lab.jobs.models import Job
from lab.pictures.models import PictureSet
from survey.models import Origin, Participation, Share
from survey.paper import paper_study
from survey.responses import store_respondents, withdraw
from survey.simulation import simulate
from survey.studies import create_study, delete_study, publish, share
from tests.analysis.classifiers.samples import QUICK


@pytest.fixture
def study(researcher, make_picture):
    vases = PictureSet.objects.create(name="vases")
    for culture, other in itertools.permutations(("Greek", "Chinese")):
        original = make_picture(into=vases, object_class="vase", culture=culture)
        make_picture(into=vases, object_class="vase", culture=other, made_from=original)
    study = create_study(
        owner=researcher, name="Vases", definition=paper_study([vases], own_cultures=["Greek"]).definition
    )
    publish(study, by=researcher)
    study.refresh_from_db()
    add_people(study, 260)
    return study


def add_people(study, people, origin=Origin.SIMULATED):
    store_respondents(study.current, simulate(study.current.layout, people, seed=people), origin=origin)


@pytest.fixture
def report(study, run_jobs):
    question = Question("(stratum)", ("Under 30", "30 and over"), target="ratings.vase_E_1.like", yes=("4", "5"))
    report = create_report(Source(study=study, origin=Origin.SIMULATED), question, QUICK, owner=study.owner)
    run_jobs()
    report.refresh_from_db()
    return report


def people_in(report):
    return sum(rows["rows"] for rows in GapReport.objects.get(pk=report.pk).result["data"]["cultures"])


def test_a_report_is_on_one_origin_and_its_models_do_not_see_background_answers(
    study, report, researcher_client, run_jobs
):
    add_people(study, 40, Origin.IMPORTED)
    researcher_client.post(f"/classifiers/{report.pk}/rerun/")
    run_jobs()
    assert people_in(report) == 260
    assert {column.split(".")[0] for column in report.result["data"]["columns"]} == {"ratings", "pairs"}
    assert "ratings.vase_E_1.like" not in report.result["data"]["columns"]
    assert report.result["mistakes"] == []
    download = researcher_client.get(f"/classifiers/{report.pk}/report.csv")
    assert b"Vases (simulated participants)" in download.getvalue()


def test_a_report_follows_its_study_as_it_grows(study, report, researcher_client, run_jobs):
    add_people(study, 3)
    assert "3 more people have answered" in researcher_client.get(report.get_absolute_url()).text
    GapReport.objects.update(updated_at=timezone.now() - timedelta(hours=2))
    keep_reports_current()
    assert "Below is the last finished run" in researcher_client.get(report.get_absolute_url()).text
    run_jobs()
    assert people_in(report) == 263

    add_people(study, 30)
    keep_reports_current()
    run_jobs()
    assert (people_in(report), Job.objects.filter(kind="classifier_report").count()) == (293, 1)


def test_people_who_answer_during_a_run_do_not_restart_it(study, report, researcher_client, run_jobs, settings):
    settings.JOB_SLICE_SECONDS = 0
    researcher_client.post(f"/classifiers/{report.pk}/rerun/")
    run_jobs(10)
    add_people(study, 5)
    run_jobs(2)
    assert (Job.objects.get(kind="classifier_report").state, people_in(report)) == ("done", 260)


@pytest.mark.parametrize(
    "url", ["/classifiers/", "/classifiers/{}/", "/classifiers/{}/report.json", "/api/v1/classifier-reports/{}/", None]
)
def test_a_withdrawal_erases_the_report_before_anyone_can_read_it(report, researcher_client, run_jobs, url):
    GapReport.objects.update(follow=False)
    withdraw(Participation.objects.first())

    if url:
        assert report.headline not in researcher_client.get(url.format(report.pk), follow=True).text
    else:
        keep_reports_current()

    assert GapReport.objects.values_list("result", "headline").get() == (None, "")
    run_jobs()
    assert people_in(report) == 259


def test_a_withdrawal_during_a_run_discards_the_models_so_far(report, researcher_client, run_jobs, settings):
    settings.JOB_SLICE_SECONDS = 0
    researcher_client.post(f"/classifiers/{report.pk}/rerun/")
    run_jobs(3)
    withdraw(Participation.objects.first())
    keep_reports_current()
    assert Job.objects.values_list("files", "checkpoint").get(kind="classifier_report") == ({}, {})


def test_a_report_is_shared_and_deleted_with_its_study(study, report, admin, admin_client):
    url = report.get_absolute_url()
    assert admin_client.get(url).status_code == 404
    assert admin_client.get(report.source.form_url).status_code == 404
    share(study, admin, Share.Role.VIEW, by=study.owner)
    assert (admin_client.get(url).status_code, admin_client.post(f"{url}delete/").status_code) == (200, 403)
    delete_study(study, by=study.owner)
    assert (GapReport.objects.count(), Job.objects.filter(kind="classifier_report").count()) == (0, 0)


def test_the_demo_queues_a_report_labelled_as_simulated(study, researcher_client):
    report = add_demo_report(study)
    assert (report.job.state, report.title) == ("queued", "Under 30 against 30 and over")
    assert report.target.endswith("?” (ratings.vase_O2E_1.like) is 4 or 5")
    assert ">Simulated<" in researcher_client.get(report.get_absolute_url()).text
