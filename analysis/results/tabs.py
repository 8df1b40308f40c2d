"""The part of each results page that changes as people answer."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.http import urlencode

from analysis.results.collected import Collected, collect
from analysis.results.comments import Comments
from analysis.results.display.cards import make_cards
from analysis.results.display.claim_figures import evidence_figure
from analysis.results.display.explore import explore_panels
from analysis.results.display.paper import paper_panels
from analysis.results.display.wording import explain_groups
from analysis.results.exploring import Filters
from analysis.results.forms import CohortQuery, ExploreQuery
from analysis.results.links import SMALLEST_CELL
from analysis.results.models import SharedLink
from lab.errors import InputError
from survey.models import Origin, Study

Context = dict[str, Any]


def _hypotheses(collected: Collected, query: QueryDict) -> Context:
    inquiry = collected.inquiry
    if not inquiry.hypotheses:
        return {"panels": paper_panels(inquiry) if len(inquiry.answers) else []}
    outcomes = inquiry.outcomes()
    return {
        "cards": make_cards(inquiry, outcomes, collected.thumbnails),
        "evidence": evidence_figure(inquiry, outcomes),
        "glossary": explain_groups(inquiry.answers),
    }


def _tables(collected: Collected, query: QueryDict) -> Context:
    return {"panels": paper_panels(collected.inquiry) if len(collected.records) else []}


def _explore(collected: Collected, query: QueryDict) -> Context:
    context: Context = {}
    try:
        context["filters"] = filters = Filters(collected.inquiry, ExploreQuery(query).checked())
        context["menus"] = filters.menus()
        answers, found = filters.apply()
    except InputError as error:
        return context | {"problem": str(error)}
    by = filters.trait.label if filters.trait else ""
    return context | {
        "matching": found.n,
        "panels": explore_panels(answers, filters.question, found, by, collected.thumbnails),
    }


def _comments(collected: Collected, query: QueryDict) -> Context:
    comments = Comments(collected.records)
    return {"asked": bool(comments.columns), "page": Paginator(comments, 100).get_page(query.get("page"))}


TABS: dict[str, Callable[[Collected, QueryDict], Context]] = {
    "study": _hypotheses,
    "tables": _tables,
    "explore": _explore,
    "comments": _comments,
}


def _switches(collected: Collected, version: int | None) -> Context:
    """Links to the other origins and versions that have people."""
    people = Counter[Origin]()
    for cohort in collected.cohorts:
        people[cohort.origin] += cohort.people
    origins = [
        (f"{o.label} ({people[o]:,})", {"origin": str(o)}, o == collected.origin)
        for o in Origin
        if people[o] or o == collected.origin
    ]
    numbers = sorted({cohort.version.number for cohort in collected.cohorts if cohort.origin == collected.origin})
    versions = [("All versions", {"origin": str(collected.origin)}, version is None)]
    versions += [(f"Version {n}", {"origin": collected.origin, "version": str(n)}, n == version) for n in numbers]
    groups = [links for links, shown in ((origins, len(origins) > 1), (versions, len(numbers) > 1)) if shown]
    return {"switches": [[(label, urlencode(query), current) for label, query, current in links] for links in groups]}


def render_tab(study: Study, tab: str, query: QueryDict) -> str:
    try:
        cohort = CohortQuery(query).checked()
        collected = collect(study, **cohort)
    except InputError as error:
        return render_to_string("results/tabs/unavailable.html", {"study": study, "problem": str(error)})
    context = {"study": study, "collected": collected, "query": query, **_switches(collected, cohort["version"])}
    return render_to_string(f"results/tabs/{tab}.html", context | TABS[tab](collected, query))


def render_shared(link: SharedLink) -> str:
    """Aggregates only: no pictures, no comments, no plot of single people and no history."""
    try:
        collected = collect(link.study, link.origin)
    except InputError:
        return render_to_string("results/tabs/shared.html", {"smallest": SMALLEST_CELL})
    context: Context = {"smallest": SMALLEST_CELL}
    if len(collected.records) >= SMALLEST_CELL:
        inquiry = collected.inquiry.hiding(SMALLEST_CELL)
        context |= {
            "people": len(collected.records),
            "notes": collected.notes,
            "glossary": explain_groups(inquiry.answers),
        }
        context |= {"cards": make_cards(inquiry, inquiry.outcomes(), {}), "panels": paper_panels(inquiry)}
    return render_to_string("results/tabs/shared.html", context)
