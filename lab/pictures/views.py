"""The library's pages, as any member sees them."""

from collections import defaultdict
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from lab.jobs.models import Job
from lab.members.access import member, signed_in
from lab.pictures.forms import UNLABELLED, FilterForm, PictureForm, SetForm
from lab.pictures.labels import spellings
from lab.pictures.models import Picture, PictureSet
from lab.pictures.renditions import THUMBNAIL, VIEW, respond, store_rendition

SIZES = {"thumbnail": THUMBNAIL, "view": VIEW}
PICTURES_A_PAGE, SETS_A_PAGE, COVERS = 120, 36, 4


@member
def index(request: HttpRequest) -> HttpResponse:
    form = SetForm(_admins_post(request))
    if form.is_valid():
        return redirect(form.save())
    counted = PictureSet.objects.annotate(size=Count("pictures")).order_by("name")
    page = Paginator(counted, SETS_A_PAGE).get_page(request.GET.get("page"))
    covers = _covers(list(page))
    context = {"form": form, "page": page, "cards": [(each, covers[each.pk]) for each in page]}
    return render(request, "pictures/index.html", context | {"total": Picture.objects.count()})


@member
def browse(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """One set, or the whole library."""
    picture_set, pictures = find_pictures(pk)
    form = SetForm(_admins_post(request), instance=PictureSet.objects.get(pk=pk)) if pk else None
    if form and form.is_valid():
        return redirect(form.save())
    filters = FilterForm(request.GET)
    labels = list(pictures.order_by().values_list("object_class", "culture").annotate(count=Count("pk")))
    context = {
        "set": picture_set,
        "form": form,
        "filters": filters,
        "total": sum(count for *_, count in labels),
        "facets": [
            ("object_class", "Class", _facet(labels, 0), request.GET.get("object_class")),
            ("culture", "Culture", _facet(labels, 1), request.GET.get("culture")),
        ],
        "page": Paginator(filters.narrow(pictures), PICTURES_A_PAGE).get_page(request.GET.get("page")),
        "jobs": Job.objects.visible_to(signed_in(request)).active().filter(link=request.path),
        "set_names": PictureSet.objects.values_list("name", flat=True),
    }
    return render(request, "pictures/browse.html", context | _suggestions())


@member
def picture(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(Picture.objects.select_related("made_from"), pk=pk)
    form = PictureForm(_admins_post(request), instance=shown)
    if form.is_valid():
        form.save()
        messages.success(request, "The labels are saved.")
        return redirect(shown)
    context = {"picture": shown, "form": form, "derived": shown.derived.all()[:60]}
    return render(request, "pictures/picture.html", context | _suggestions())


@member
def image(request: HttpRequest, sha256: str, size: str) -> HttpResponse:
    if size not in SIZES:
        raise Http404
    return respond(store_rendition(get_object_or_404(Picture, sha256=sha256), SIZES[size]))


def find_pictures(set_pk: int | None) -> tuple[PictureSet | None, QuerySet[Picture]]:
    if set_pk is None:
        return None, Picture.objects.all()
    picture_set = get_object_or_404(PictureSet, pk=set_pk)
    return picture_set, picture_set.pictures.all()


def _admins_post(request: HttpRequest) -> Any:
    if request.method != "POST":
        return None
    if not signed_in(request).is_admin:
        raise PermissionDenied("Only an admin can change the library.")
    return request.POST


def _covers(sets: list[PictureSet]) -> dict[int, list[Picture]]:
    place = Window(RowNumber(), partition_by=F("pictureset"), order_by="picture_id")
    first: QuerySet[Any] = PictureSet.pictures.through.objects.filter(pictureset__in=sets).annotate(place=place)
    pairs = list(first.filter(place__lte=COVERS).values_list("pictureset", "picture"))
    pictures = Picture.objects.in_bulk([picture_pk for _, picture_pk in pairs])
    covers = defaultdict(list)
    for set_pk, picture_pk in pairs:
        covers[set_pk].append(pictures[picture_pk])
    return covers


def _facet(labels: list[tuple[str, str, int]], position: int) -> list[tuple[str, str, int]]:
    """Each value of one label: for the address, for the reader, and its count."""
    counts: dict[str, int] = defaultdict(int)
    for row in labels:
        counts[str(row[position])] += row[2]
    return [(value or UNLABELLED, value or "none yet", count) for value, count in sorted(counts.items())]


def _suggestions() -> dict[str, Any]:
    return {"classes": spellings("object_class"), "cultures": spellings("culture")}
