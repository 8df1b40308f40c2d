from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from culturize.scenes import batches, editing
from culturize.scenes.forms import BatchForm
from culturize.scenes.models import Batch, Piece, Room
from culturize.scenes.serializers import RoomPieceSerializer
from lab.errors import InputError
from lab.members.access import admin, member, signed_in
from lab.pictures.models import Picture
from lab.pictures.renditions import Recipe, respond, store_rendition

LARGE = Recipe(4096, 4096, format="jpeg", quality=92)


@member
def index(request: HttpRequest) -> HttpResponse:
    counted = Batch.objects.select_related("job").annotate(size=Count("rooms"), pairs=Count("rooms__pasted"))
    page = Paginator(counted.order_by("-pk"), 30).get_page(request.GET.get("page"))
    return render(request, "scenes/index.html", {"page": page})


@admin
def new(request: HttpRequest) -> HttpResponse:
    posted = request.method == "POST"
    form = BatchForm(request.POST if posted else None, request.FILES, offer=request.GET.get("direction", ""))
    if form.is_valid():
        try:
            rules = form.rules()
            batches.check_rules(rules)
            pictures, refused = batches.receive_rooms(form.uploads)
            for reason in refused:
                messages.warning(request, reason)
            pictures += chosen.pictures.all() if (chosen := form.cleaned_data["rooms"]) else []
            name = form.cleaned_data["name"]
            return redirect(batches.start_batch(owner=signed_in(request), pictures=pictures, rules=rules, name=name))
        except InputError as error:
            form.add_error(None, str(error))
    return render(request, "scenes/new.html", {"form": form})


@member
def batch(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Batch.objects.select_related("job", "results"), pk=pk)
    suggestions = Count("pieces", filter=Q(pieces__state=Piece.State.SUGGESTED))
    rooms = found.rooms.select_related("picture", "translated", "pasted").annotate(suggestions=suggestions)
    context = {
        "batch": found,
        "rules": found.rules.select_related("translator"),
        "page": Paginator(rooms.order_by("pk"), 24).get_page(request.GET.get("page")),
        "pairs": found.rooms.filter(left_out=False).exclude(translated=None).exclude(pasted=None).count(),
    }
    return render(request, f"scenes/{'rooms' if 'HX-Request' in request.headers else 'batch'}.html", context)


@admin
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    batches.delete_batch(get_object_or_404(Batch, pk=pk), by=signed_in(request))
    return redirect("scenes:index")


@member
def room(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(
        Room.objects.select_related("batch__job", "job", "picture", "translated", "pasted"), pk=pk
    )
    others = found.batch.rooms
    job = found.job if found.drawn_revision else found.batch.job
    context = {
        "room": found,
        "job": job if job and job.state != "done" else None,
        "previous": others.filter(pk__lt=pk).last(),
        "next": others.filter(pk__gt=pk).first(),
        "classes": list(found.batch.rules.values_list("object_class", flat=True)),
        "pieces": RoomPieceSerializer(found.pieces.select_related("job", "real_picture"), many=True).data,
        "versions": [
            ("translated", "Translated (GCult)", found.translated),
            ("pasted", "Pasted (PCult)", found.pasted),
        ],
    }
    return render(request, "scenes/room.html", context)


@admin
@require_POST
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    """Draws the room again, or keeps or leaves out its pair and moves on."""
    found = get_object_or_404(Room, pk=pk)
    if (decision := request.POST.get("decision")) in ("keep", "leave out"):
        batches.leave_out(found, decision == "leave out")
        return redirect(found.batch.rooms.filter(pk__gt=pk).first() or found.batch)
    editing.redraw(found, by=signed_in(request))
    return redirect(found)


@member
def large(request: HttpRequest, sha256: str) -> HttpResponse:
    return respond(store_rendition(get_object_or_404(Picture, sha256=sha256), LARGE))


@member
def download(request: HttpRequest, pk: int, version: str) -> HttpResponseBase:
    """The lossless file. It is our own, so it holds no metadata."""
    found = get_object_or_404(Room, pk=pk)
    if not (picture := {"translated": found.translated, "pasted": found.pasted}.get(version)):
        raise Http404
    return FileResponse(default_storage.open(picture.original_name), as_attachment=True, filename=picture.name)
