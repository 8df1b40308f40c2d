from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from lab.errors import InputError
from lab.jobs import sweeper
from lab.jobs.actions import cancel_job, resume_job, start_job
from lab.jobs.kinds import JobKind
from lab.jobs.models import Job
from lab.jobs.run import AGAIN, Run
from lab.jobs.slices import claim, run_slice
from lab.members.models import AuditEntry

COUNT = JobKind("tests.count", "default", f"{__name__}.count")


def count(run):
    """One number a slice, as a row and as a file."""
    number = run.checkpoint.get("next", 0)
    run.progress(number, 3)
    run.save_file("last", str(number).encode())
    with run.commit({"next": number + 1}):
        AuditEntry.objects.create(action="counted", subject=number)
        if number == run.params.get("fail_at"):
            raise InputError("Too many sheep.")
    return AGAIN if number < 2 else None


@pytest.fixture
def job(db):
    return start_job(COUNT, owner=None, title="Count")


def counted():
    return [int(entry.subject) for entry in AuditEntry.objects.order_by("pk")]


def abandon(job):
    run = Run(claim(job.pk))
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    sweeper.sweep()
    return run


def test_a_job_runs_in_slices_and_keeps_only_its_last_file(job, run_jobs):
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.attempt, job.percent, counted()) == ("done", 3, 100, [0, 1, 2])
    with job.open_file("last") as file:
        assert file.read() == b"2"
    assert not default_storage.exists(job.files["last"].replace("3-last", "2-last"))


def test_a_message_delivered_twice_starts_one_slice(job):
    assert claim(job.pk).attempt == 1
    assert claim(job.pk) is None


def test_a_worker_that_wakes_after_its_lease_writes_nothing(job, run_jobs):
    frozen = abandon(job)
    replacement = Run(claim(job.pk))
    run_slice(frozen)
    assert counted() == []
    run_slice(replacement)
    run_jobs()
    assert counted() == [0, 1, 2]


def test_a_live_lease_is_left_alone(job):
    claim(job.pk)
    sweeper.sweep()
    assert Job.objects.get().state == "running"


def test_a_job_that_keeps_killing_its_worker_fails(job):
    for _ in range(sweeper.MAX_CRASHES):
        abandon(job)
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", sweeper.CRASH_MESSAGE)


def test_a_failure_keeps_the_last_checkpoint(db, run_jobs):
    job = start_job(COUNT, owner=None, title="Count", params={"fail_at": 1})
    run_jobs()
    job.refresh_from_db()
    assert (job.state, job.error, job.checkpoint, counted()) == ("failed", "Too many sheep.", {"next": 1}, [0])
    with job.open_file("last") as file:
        assert file.read() == b"0"


def test_a_running_job_is_cancelled_and_resumed_where_it_was(job, run_jobs):
    run_jobs(slices=1)
    running = Run(claim(job.pk))
    cancel_job(job)
    run_slice(running)
    assert (Job.objects.get().state, counted()) == ("cancelled", [0])
    resume_job(job)
    run_jobs()
    assert counted() == [0, 1, 2]


def test_only_its_owner_or_an_admin_cancels_a_job(job, researcher_client, admin_client):
    assert researcher_client.post(f"/jobs/{job.pk}/cancel/").status_code == 403
    assert researcher_client.post(f"/api/v1/jobs/{job.pk}/cancel/").status_code == 403
    assert b"Waiting for a worker" in researcher_client.get("/jobs/").content
    assert admin_client.post(f"/jobs/{job.pk}/cancel/")["HX-Refresh"] == "true"
    assert Job.objects.get().state == "cancelled"


def test_a_private_job_is_hidden_from_other_researchers(admin, researcher_client):
    job = start_job(COUNT, owner=admin, title="Secret study", private=True)
    assert researcher_client.get(f"/jobs/{job.pk}/progress/").status_code == 404
    assert researcher_client.get("/api/v1/jobs/").json()["results"] == []
