"""One HTML file that holds a study's results, with its styles, scripts and pictures inside it."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.core.files.storage import default_storage
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify

from analysis.results.collected import Collected
from analysis.results.display.apa import count
from analysis.results.display.blocks import Panel, Sentence, Thumbnails
from analysis.results.display.cards import make_cards
from analysis.results.display.claim_figures import evidence_figure
from analysis.results.display.files import file_panels
from analysis.results.display.paper import paper_panels
from analysis.results.display.wording import explain_groups
from analysis.results.methods import analysis_sentences, methods_paragraph
from analysis.stats.files import FileAnalysis
from analysis.stats.inquiry import Inquiry
from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member
from lab.pictures.models import Picture
from lab.pictures.renditions import THUMBNAIL, store_rendition


@cache
def _asset(name: str) -> SafeString:
    return mark_safe(Path(str(finders.find(name))).read_text(encoding="utf-8").replace("</script", r"<\/script"))


class _Embedded(dict[str, str]):
    """Thumbnails as data addresses. Only those that a figure asks for are read, and later credited."""

    def __init__(self, pictures: dict[str, Picture]) -> None:
        self.pictures = pictures

    def __contains__(self, key: object) -> bool:
        return key in self.pictures

    def __missing__(self, key: str) -> str:
        with default_storage.open(store_rendition(self.pictures[key], THUMBNAIL)) as file:
            return self.setdefault(key, f"data:image/jpeg;base64,{b64encode(file.read()).decode()}")

    def credited(self) -> list[Picture]:
        return [
            picture
            for key in self
            if (picture := self.pictures[key]).author or picture.licence or picture.further_credits
        ]


def write_report(
    title: str,
    inquiry: Inquiry,
    *,
    notes: Sequence[str],
    methods: Sentence,
    panels: Sequence[Panel],
    thumbnails: Thumbnails,
) -> str:
    outcomes = inquiry.outcomes()
    context = {
        "title": title,
        "notes": notes,
        "people": len(inquiry.answers),
        "written_at": timezone.now(),
        "methods": methods,
        "cards": make_cards(inquiry, outcomes, thumbnails),
        "evidence": evidence_figure(inquiry, outcomes),
        "glossary": explain_groups(inquiry.answers),
        "panels": panels,
        "credits": thumbnails.credited() if isinstance(thumbnails, _Embedded) else [],
        "styles": [_asset(name) for name in ("site.css", "results/results.css")],
        "scripts": [_asset(name) for name in ("plotly/plotly.min.js", "plots.js", "results/publish.js")],
        "unfold": True,
    }
    return render_to_string("results/report.html", context)


def download_report(collected: Collected, *, by: Member) -> HttpResponse:
    study, inquiry = collected.study, collected.inquiry
    html = write_report(
        study.name,
        inquiry,
        notes=collected.notes,
        methods=methods_paragraph(collected),
        panels=paper_panels(inquiry),
        thumbnails=_Embedded(collected.versions[-1].pictures()),
    )
    audit.record(by, "downloaded the report of", study.name)
    name = f"{slugify(study.name)[:60] or 'study'}-report.html"
    return HttpResponse(html, headers={"Content-Disposition": str(content_disposition_header(True, name))})


def write_file_report(analysis: FileAnalysis, source: Path, target: Path, by: str) -> None:
    if target.exists() and target.samefile(source):
        raise InputError(f"The report would overwrite {source}. Give it another name, such as report.html.")
    inquiry = analysis.inquiry
    people = f"The file holds answers from {count(analysis.started)}; the analysis is of {len(inquiry.answers):,}."
    methods = Sentence(" ".join([people, *analysis_sentences(inquiry)]))
    panels = file_panels(analysis, by)
    html = write_report(source.name, inquiry, notes=analysis.notes, methods=methods, panels=panels, thumbnails={})
    target.write_text(html, encoding="utf-8")
