"""The dialog in which a section's pictures are chosen from the library."""

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from lab.members.access import member
from lab.pictures.models import Picture, PictureSet
from survey.builder.access import find_study
from survey.builder.casting import lineage
from survey.definition import PairSection, PictureSection
from survey.definition.sections import MAX_STIMULI

SHOWN = 240


@member
def picker(request: HttpRequest, pk: int, key: str) -> HttpResponse:
    study = find_study(request, pk, edit=True)
    definition = study.draft
    section = definition.section.get(key)
    sets = list(PictureSet.objects.annotate(size=Count("pictures")).filter(size__gt=0).order_by("name"))
    source = request.GET.get("set") or (str(sets[0].pk) if sets else "study")
    if chosen := next((each for each in sets if str(each.pk) == source), None):
        pictures = chosen.pictures.all()
    else:
        pictures = Picture.objects.filter(sha256__in=[s.picture for s in definition.stimuli if s.picture])
    if with_sources := isinstance(section, PairSection) and section.pairing == "source":
        pictures = pictures.exclude(made_from=None)
    filters = []
    for name, label, every in (("object_class", "Class", "All classes"), ("culture", "Culture", "All cultures")):
        values = list(pictures.exclude(**{name: ""}).order_by(name).values_list(name, flat=True).distinct())
        if (wanted := request.GET.get(name)) in values:
            pictures = pictures.filter(**{name: wanted})
        filters.append((name, label, every, values, wanted))
    if isinstance(section, PictureSection):
        present = [definition.stimulus[key].picture for key in section.stimuli if key in definition.stimulus]
        pictures = pictures.exclude(sha256__in=list(filter(None, present)))
    context = {
        "study": study,
        "key": key,
        "sets": sets,
        "chosen": chosen,
        "filters": filters,
        "groups": definition.groups,
        "has_pictures": bool(definition.stimuli),
        "with_sources": with_sources,
        "pictures": [(picture, lineage(picture)) for picture in pictures.select_related("made_from")[:SHOWN]],
        "ids": list(pictures.values_list("pk", flat=True)[:MAX_STIMULI]),
    }
    return render(request, "builder/picker.html", context)
