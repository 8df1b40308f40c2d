"""The builder's pages. They are drawn here, and the browser sends each edit to `edit` and then redraws."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from lab.errors import InputError
from lab.members.access import member, signed_in
from survey.builder.access import find_study
from survey.builder.checks import check_draft
from survey.builder.documents import Conflict
from survey.builder.editing import document_of, edit_draft, read_operation
from survey.builder.languages import language_names
from survey.builder.nodes import Node
from survey.builder.offers import Offers
from survey.builder.summary import count_screens, summarize
from survey.builder.translations import texts_of, untranslated
from survey.builder.wording import describe_path, tell
from survey.definition import Definition, PairSection, PictureSection
from survey.layout import pairs_of
from survey.models import Study
from survey.preview import LAST_PAGE, preview_link

DESIGN = {
    "pictures": "Pictures and groups",
    "people": "Conditions and quotas",
    "languages": "Languages",
    "hypotheses": "Hypotheses",
    "quality": "Flags and exclusion",
    "history": "History",
}
PARTS = {"welcome": "Welcome and consent", "add": "Add a section", "debriefing": "Debriefing", **DESIGN}
ROWS_A_PAGE = 60
Context = dict[str, Any]


def editor_context(request: HttpRequest, study: Study, *, part: str = "", section: str = "") -> Context:
    """What any page with controls needs."""
    definition = study.draft
    findings = check_draft(study, definition)
    return {
        "study": study,
        "can_edit": study.can_edit(signed_in(request)),
        "can_undo": study.edits.filter(member=signed_in(request), undone=False, is_undo=False).exists(),
        "definition": definition,
        "draft": Node(document_of(study, definition)),
        "language": definition.languages[0],
        "offers": Offers(definition),
        "part": part,
        "findings": [finding for finding in findings if (finding.part, finding.section) == (part, section)],
        "blocked": {(f.section or f"part:{f.part}") for f in findings if f.blocking},
    }


def is_current(request: HttpRequest, study: Study) -> bool:
    """Whether this is an open builder asking for changes, when there are none."""
    return request.headers.get("Draft-Revision") == str(study.draft_revision)


@member
@never_cache
def build(request: HttpRequest, pk: int, part: str = "", key: str = "") -> HttpResponse:
    study = find_study(request, pk)
    if is_current(request, study):
        return HttpResponse(status=204)
    if not key and (part := part or "welcome") not in PARTS:
        raise Http404
    context = editor_context(request, study, part=part, section=key)
    summary = summarize(context["definition"])
    context |= {"summary": summary, "key": key, "heading": PARTS.get(part)}
    context["design"] = [(name, label, f"part:{name}" in context["blocked"]) for name, label in DESIGN.items()]
    if part in ("welcome", "debriefing"):
        context["preview"] = preview_link(
            study, section=LAST_PAGE if part == "debriefing" else "", language=context["language"]
        )
    if line := next((line for line in summary.lines if line.section.key == key), None):
        context |= _section(request, context, key) | {"line": line, "heading": line.kind}
        context["preview"] = preview_link(study, section=key, language=context["language"])
    elif more := {"pictures": _pictures, "languages": _languages, "history": _history}.get(part):
        context |= more(request, context)
    return render(request, f"builder/parts/{part or 'section'}.html", context)


@member
@require_POST
def edit(request: HttpRequest, pk: int) -> JsonResponse:
    study = find_study(request, pk, edit=True)
    try:
        made = edit_draft(study, read_operation(request.body), by=signed_in(request))
    except Conflict as conflict:
        return JsonResponse({"message": str(conflict), "theirs": conflict.theirs}, status=409)
    except InputError as error:
        return JsonResponse({"message": str(error)}, status=400)
    page = reverse("studies:section", args=[pk, made[1]]) if made and len(made) == 2 and made[0] == "sections" else None
    return JsonResponse({"made": made, "page": page})


@member
@never_cache
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    study = find_study(request, pk)
    chosen = {name: request.GET.get(name, "") for name in ("section", "language", "condition")}
    context = {"study": study, "summary": summarize(study.draft), "chosen": chosen, "last_page": LAST_PAGE}
    context |= {"link": preview_link(study, **chosen), "desktop": request.GET.get("size") == "desktop"}
    return render(request, "builder/preview.html", context)


def _page(request: HttpRequest, rows: Any) -> Any:
    return Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page"))


def _section(request: HttpRequest, context: Context, key: str) -> Context:
    definition: Definition = context["definition"]
    section = definition.section[key]
    node = next(node for node in context["draft"]["sections"] if node.value["key"] == key)
    found: Context = {"section": node, "type": section.type}
    if not isinstance(section, PictureSection):
        return found
    labels = dict(context["offers"].groups)

    def tile(key: str) -> Context:
        stimulus = definition.stimulus.get(key)
        return {"key": key, "stimulus": stimulus, "group": labels.get(stimulus and stimulus.group, "")}

    keys = list(section.stimuli)
    if isinstance(section, PairSection) and section.pairing == "listed":
        keys += [key for pair in section.pairs for key in (pair.a, pair.b)]
        found["picking"] = True
        found["pairs"] = [(pair, tile(pair.value["a"]), tile(pair.value["b"])) for pair in node["pairs"]]
    found["page"] = _page(request, list(dict.fromkeys(keys)))
    sources = {}
    if isinstance(section, PairSection) and section.pairing == "source":
        sources = {pair.b: tile(pair.a) for pair in pairs_of(definition, section)}
    found["tiles"] = [
        tile(key)
        | {"source": sources.get(key), "node": key in section.stimuli and Node(key, [*node["stimuli"].path, key])}
        for key in found["page"]
    ]
    return found | {"screens": count_screens(definition, section)}


def _pictures(request: HttpRequest, context: Context) -> Context:
    sizes = {shelf.key: len(shelf.stimuli) for shelf in context["summary"].shelves}
    groups = [(group, sizes[group.value["key"]]) for group in context["draft"]["groups"]]
    return {"groups": groups, "page": _page(request, list(context["draft"]["stimuli"]))}


def _languages(request: HttpRequest, context: Context) -> Context:
    definition: Definition = context["definition"]
    texts, languages = texts_of(definition), definition.languages
    target = wanted if (wanted := request.GET.get("language")) in languages else languages[:2][-1]
    page = _page(request, list(texts.items()))
    return {
        "languages": [(node, len(untranslated(texts, node.value))) for node in context["draft"]["languages"]],
        "others": [(code, name) for code, name in language_names().items() if code not in languages],
        "target": target,
        "page": page,
        "rows": [(describe_path(path), definition.say(text), Node(text, path)) for path, text in page],
    }


def _history(request: HttpRequest, context: Context) -> Context:
    page = _page(request, context["study"].edits.select_related("member"))
    rows = [(edit, [tell(change) for change in edit.differences[:4]], len(edit.changes) - 4) for edit in page]
    return {"page": page, "rows": rows}
