import json
from dataclasses import asdict

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from analysis.classifiers.experiment import compare_cultures
from analysis.gaps.actions import add_upload
from analysis.gaps.models import GapReport, Upload
from lab.errors import InputError
from lab.jobs.actions import cancel_job, resume_job
from lab.jobs.models import Job
from lab.tables import read_table
from tests.analysis.classifiers.samples import ASK, QUICK, as_csv, as_table, dishes

FORM = {
    "culture": "land", "culture_a": "north", "culture_b": "south", "target": "liked", "seed": 0, "train_rows": 1000,
    "trees": 20, "forest_tuning": "out-of-bag",
}  # fmt: skip
QUESTION = {"culture": "land", "cultures": ["north", "south"], "target": "liked", "trees": 20}
API = "/api/v1/classifier-reports/"


def test_a_report_fills_in_slice_by_slice_and_ends_as_the_librarys(report, researcher_client, run_jobs, settings):
    settings.JOB_SLICE_SECONDS = 0
    url = report.get_absolute_url()
    assert "Training the first model" in researcher_client.get(url).text

    run_jobs(1)
    page = researcher_client.get(url)
    assert (len(page.context["result"].results), page.context["result"].verdict) == (1, None)
    poll = {"since": page.context["stamp"]}
    assert researcher_client.get(url, poll).status_code == 204

    run_jobs(3)
    assert "Culture changes what a model learns here" in researcher_client.get(url, poll).text
    cancel_job(report.job)
    resume_job(report.job)
    run_jobs()

    report.refresh_from_db()
    assert report.result == json.loads(json.dumps(asdict(compare_cultures(as_table(dishes()), ASK, QUICK))))
    assert (report.job.state, report.job.attempt, report.job.files) == ("done", 12, {})


def test_a_bad_question_or_file_is_explained_and_queues_nothing(upload, researcher_client):
    page = researcher_client.post(f"/classifiers/new/?table={upload.pk}", FORM | {"target": "colour"})
    assert "has 3 values, not two" in page.text
    page = researcher_client.post("/classifiers/", {"file": SimpleUploadedFile("cut.zip", b"PK\x03\x04 cut")})
    assert "cut.zip is cut short" in page.text
    refusal = researcher_client.post(API, QUESTION | {"table": upload.pk, "target": "salt"}, "application/json")
    assert (refusal.status_code, 'no column "salt"' in refusal.json()["error"]["message"]) == (400, True)
    assert (Job.objects.count(), GapReport.objects.count(), Upload.objects.count()) == (0, 0, 1)


def test_a_file_past_the_size_limit_is_refused(researcher):
    file = SimpleUploadedFile("huge.csv", b"")
    file.size = 200_000_001
    with pytest.raises(InputError, match="over the limit of 200 MB"):
        add_upload(file, owner=researcher)


def test_the_api_takes_a_table_and_gives_the_report_and_its_downloads(researcher_client, run_jobs):
    hostile = "=1+1 <b>north"
    file = SimpleUploadedFile("dishes.csv", as_csv(dishes(lands=(hostile, "south"))))
    table = researcher_client.post("/api/v1/classifier-tables/", {"file": file}).json()
    assert [column["kind"] for column in table["columns"]] == ["category", "number", "number", "category", "category"]
    question = QUESTION | {"table": table["id"], "cultures": [hostile, "south"]}
    made = researcher_client.post(API, question, "application/json")
    url = f"{API}{made.json()['id']}/"
    assert (made.status_code, researcher_client.get(f"{url}download/csv/").status_code) == (201, 400)

    run_jobs()

    found = researcher_client.get(url).json()
    assert (found["job"]["state"], found["result"]["verdict"]["finding"]) == ("done", "gap")
    assert researcher_client.get(API).json()["results"][0]["headline"] == found["result"]["verdict"]["headline"]
    files = {form: researcher_client.get(f"{url}download/{form}/").getvalue() for form in ("json", "csv", "xlsx")}
    assert json.loads(files["json"]) == found["result"]
    assert b",'=1+1 <b>north," in files["csv"]
    scores = read_table(files["xlsx"], sheet="Scores")
    assert scores["AUC"].numbers()[0] == pytest.approx(found["result"]["results"][0]["scores"][0]["auc"]["value"])
    page = researcher_client.get(f"/classifiers/{found['id']}/")
    assert "<b>north" not in page.text + json.dumps([page.context[f"{name}_figure"] for name in ("gap", "transfer")])


def test_nobody_else_sees_a_members_table_or_report_not_even_an_admin(report, admin_client):
    pk, table = report.pk, report.upload_id
    for url in (
        f"/classifiers/{pk}/",
        f"/classifiers/{pk}/report.json",
        f"/classifiers/new/?table={table}",
        f"{API}{pk}/",
    ):
        assert admin_client.get(url).status_code == 404
    for url in (f"/classifiers/{pk}/delete/", f"/classifiers/{pk}/rerun/", f"/classifiers/tables/{table}/delete/"):
        assert admin_client.post(url).status_code == 404
    assert admin_client.post(API, QUESTION | {"table": table}, "application/json").status_code == 404
    assert "dishes" not in admin_client.get("/classifiers/").text + admin_client.get("/api/v1/jobs/").text


def test_deleting_a_table_leaves_no_report_job_or_file(
    report, researcher_client, run_jobs, settings, django_capture_on_commit_callbacks
):
    settings.JOB_SLICE_SECONDS = 0
    run_jobs(1)
    files = [report.upload.file, *Job.objects.get().files.values()]
    with django_capture_on_commit_callbacks(execute=True):
        researcher_client.post(f"/classifiers/tables/{report.upload_id}/delete/")
    assert (GapReport.objects.count(), Job.objects.count()) == (0, 0)
    assert [default_storage.exists(name) for name in files] == [False, False]


def test_changing_the_question_starts_from_the_old_one(report, researcher_client):
    form = researcher_client.get(f"{report.source.form_url}&like={report.pk}").context["form"]
    assert [form[name].value() for name in ("culture_b", "target", "trees")] == ["south", "liked", 20]
