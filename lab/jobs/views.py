from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lab.errors import InputError
from lab.jobs.actions import cancel_job, resume_job
from lab.jobs.kinds import Queue
from lab.jobs.models import Job, JobQuerySet
from lab.members.access import member, signed_in


@member
def index(request: HttpRequest) -> HttpResponse:
    jobs = _visible(request).exclude(queue=Queue.INTERACTIVE)
    page = Paginator(jobs.select_related("owner"), 50).get_page(request.GET.get("page"))
    return render(request, "jobs/index.html", {"page": page})


@member
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """The polled progress bar. When the job ends, the page reloads to show what it made."""
    job = get_object_or_404(_visible(request), pk=pk)
    in_place = "in_place" in request.GET
    response = render(request, "jobs/progress.html", {"job": job, "in_place": in_place})
    if not job.is_active:
        response["HX-Trigger"] = "job-ended"
        if not in_place:
            response["HX-Refresh"] = "true"
    return response


@member
@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel_job(_controlled(request, pk))
    return progress(request, pk)


@member
@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    job = _controlled(request, pk)
    try:
        resume_job(job)
    except InputError as error:
        messages.error(request, str(error))
    return redirect(job.link or "jobs:index")


def _visible(request: HttpRequest) -> JobQuerySet:
    return Job.objects.visible_to(signed_in(request)).defer("params", "checkpoint", "detail", "result")


def _controlled(request: HttpRequest, pk: int) -> Job:
    job = get_object_or_404(_visible(request), pk=pk)
    if not job.controllable_by(signed_in(request)):
        raise PermissionDenied("Only the member who started this job, or an admin, can do this.")
    return job
