"""What admins do to many pictures at once."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from lab.errors import InputError
from lab.members.access import admin, signed_in
from lab.pictures import library
from lab.pictures.forms import FilterForm
from lab.pictures.labels import label_pictures
from lab.pictures.models import Picture, PictureSet
from lab.pictures.views import find_pictures


@admin
@require_POST
def change_selection(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """Acts on the ticked pictures, or on all that pass the page's filters."""
    picture_set, pictures = find_pictures(pk)
    pictures = FilterForm(request.GET).narrow(pictures)
    if not request.POST.get("everything"):
        ticked = [value for value in request.POST.getlist("picture") if value.isdecimal() and len(value) < 18]
        pictures = pictures.filter(pk__in=ticked)
    try:
        messages.success(request, _change(request, picture_set, pictures))
    except InputError as error:
        messages.error(request, str(error))
    page = picture_set.get_absolute_url() if picture_set else reverse("pictures:all")
    return redirect(f"{page}?{request.GET.urlencode()}".rstrip("?"))


def _change(request: HttpRequest, picture_set: PictureSet | None, pictures: QuerySet[Picture]) -> str:
    if not (count := pictures.count()):
        raise InputError("Tick some pictures first.")
    counted = f"{count:,} picture{'s' * (count > 1)}"
    match request.POST.get("action"):
        case "copy":
            target = library.find_or_create_set(request.POST.get("target", ""))
            target.pictures.add(*pictures.values_list("pk", flat=True))
            return f"Added {counted} to {target}."
        case "remove" if picture_set:
            library.remove_from_set(picture_set, pictures)
            return f"Took {counted} out of this set. “All pictures” still has them."
        case "delete":
            library.delete_pictures(pictures, by=signed_in(request))
            return f"Deleted {counted}."
    given = {field: request.POST.get(field, "").strip() for field in ("object_class", "culture", "kind")}
    if given["kind"] not in ("", *Picture.Kind.values) or not any(given.values()):
        raise InputError("Type a class or a culture, or choose a kind.")
    label_pictures(pictures, {field: value for field, value in given.items() if value})
    return f"Labelled {counted}."


@admin
@require_POST
def manifest(request: HttpRequest, pk: int) -> HttpResponse:
    from lab.pictures.manifest import apply_manifest, read_manifest

    picture_set = get_object_or_404(PictureSet, pk=pk)
    try:
        if not (files := request.FILES.getlist("table")):
            raise InputError("Choose a table first.")
        table = read_manifest(
            files[0].read(), name=files[0].name, encoding=request.POST.get("encoding", "").strip() or None
        )
        report = apply_manifest(picture_set, table)
    except InputError as error:
        messages.error(request, f"{error} Nothing was changed.")
    else:
        messages.success(request, str(report))
        for warning in report.warnings:
            messages.warning(request, warning)
    return redirect(picture_set)


@admin
@require_POST
def delete_set(request: HttpRequest, pk: int) -> HttpResponse:
    picture_set = get_object_or_404(PictureSet, pk=pk)
    try:
        library.delete_set(picture_set, by=signed_in(request))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("pictures:set", pk)
    messages.success(request, f"The set {picture_set} is deleted. “All pictures” still has its pictures.")
    return redirect("pictures:index")
