from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from brushstroke.guide import journeys
from brushstroke.guide.forms import JourneyForm, MinutesForm
from brushstroke.guide.models import Journey
from brushstroke.guide.progress import Progress
from brushstroke.guide.templatetags.guide import FOLLOWING
from culturize.engine.settings import FEWEST
from lab.errors import InputError
from lab.members.access import admin, signed_in
from lab.pages import action


@admin
def index(request: HttpRequest) -> HttpResponse:
    form = JourneyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(journeys.begin(owner=signed_in(request), **form.cleaned_data))
    earlier = Journey.objects.filter(owner=signed_in(request))[:20]
    return render(request, "guide/index.html", {"form": form, "journeys": earlier})


@admin
def journey(request: HttpRequest, pk: int) -> HttpResponse:
    """Opening it also puts its steps at the top of the pages that it leads to."""
    found = _own_journey(request, pk)
    if not found.study_id and request.session.get(FOLLOWING) != pk:
        request.session[FOLLOWING] = pk
    context = {"journey": found, "progress": Progress(found), "minutes": MinutesForm(), "fewest": FEWEST}
    return render(request, "guide/journey.html", context)


@admin
@action
def advance(request: HttpRequest, pk: int) -> HttpResponse:
    found = _own_journey(request, pk)
    rows = Journey.objects.filter(pk=pk)
    match request.POST.get("step"):
        case "curate":
            rows.update(curated=True)
        case "train":
            if not (form := MinutesForm(request.POST)).is_valid():
                raise InputError("Give the minutes of training as a number, up to a day's worth.")
            journeys.train(found, minutes=form.cleaned_data["minutes"])
            return redirect(found.translator or found)
        case "rooms":
            rows.update(rooms_finished=True)
        case "study":
            if missing := journeys.draft_study(found):
                messages.info(request, f"The study has less than the paper's. {' '.join(missing)}")
            request.session.pop(FOLLOWING, None)
        case "leave":
            request.session.pop(FOLLOWING, None)
            return redirect("guide:index")
    return redirect(found)


def _own_journey(request: HttpRequest, pk: int) -> Journey:
    return get_object_or_404(Journey.objects.select_related("translator__job"), pk=pk, owner=signed_in(request))
