from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from culturize.collectors.collecting import can_retry, harvests_of, retry_collection, start_collection
from culturize.collectors.forms import CollectForm
from culturize.collectors.models import Collection, Ranking
from lab.members.access import admin, member, signed_in
from lab.pages import action
from lab.pictures.models import PictureSet


@admin
def index(request: HttpRequest) -> HttpResponse:
    form = CollectForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(start_collection(owner=signed_in(request), **form.cleaned_data))
    collections = Collection.objects.select_related("job").defer("harvests")
    page = Paginator(collections, 30).get_page(request.GET.get("page"))
    return render(request, "collectors/index.html", {"form": form, "page": page})


@member
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.objects.select_related("job", "picture_set"), pk=pk)
    context = {
        "collection": collection,
        "harvests": harvests_of(collection),
        "can_retry": can_retry(collection),
        "latest": collection.picture_set.pictures.order_by("-pk")[:12],
    }
    return render(request, f"collectors/{'sources' if 'HX-Request' in request.headers else 'detail'}.html", context)


@admin
@action
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection, pk=pk)
    retry_collection(collection, owner=signed_in(request))
    return redirect(collection)


@member
def curate(request: HttpRequest, pk: int) -> HttpResponse:
    picture_set = get_object_or_404(PictureSet, pk=pk)
    ranking = Ranking.objects.select_related("job").filter(picture_set=picture_set).only("job").first()
    return render(request, "collectors/curate.html", {"picture_set": picture_set, "job": ranking and ranking.job})
