"""The results pages. They import the statistics when first asked for, so that the site starts quickly."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.core.signing import BadSignature
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotModified
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.safestring import mark_safe
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from analysis.results import live
from analysis.results.forms import CohortQuery, LinkForm, PlanQuery
from analysis.results.links import SMALLEST_CELL, create_link, revoke_link
from analysis.results.models import SharedLink
from lab.errors import InputError
from lab.members import keys
from lab.members.access import by_token, member, signed_in
from survey.builder.access import find_study
from survey.models import Study

TABS = {
    "study": "Hypotheses",
    "tables": "The paper's tables",
    "explore": "Explore",
    "comments": "Comments",
    "planner": "Planner",
    "publish": "Report and share",
}


def _frame(request: HttpRequest, study: Study, tab: str) -> dict[str, Any]:
    cohort = urlencode({name: request.GET[name] for name in CohortQuery.base_fields if request.GET.get(name)})
    tabs = [
        (label, reverse(f"results:{name}", args=[study.pk]) + (f"?{cohort}" if cohort else ""), name == tab)
        for name, label in TABS.items()
    ]
    return {"study": study, "tabs": tabs, "tab_name": TABS[tab], "cohort": cohort}


def _live_page(
    request: HttpRequest, study: Study, template: str, context: dict[str, Any], content: Callable[[], str], view: str
) -> HttpResponse:
    """The whole page or, for its script, the part that changes."""
    refreshing = "X-Refresh" in request.headers
    part = live.rendered(study, view, content, refreshing=refreshing)
    if refreshing:
        unchanged = live.holds(request, part.stamp)
        return HttpResponseNotModified() if unchanged else HttpResponse(part.html, headers={"X-Stamp": part.stamp})
    changes = reverse("results:changes", args=[live.SIGNER.sign(str(study.pk))])
    return render(
        request, template, context | {"content": mark_safe(part.html), "stamp": part.stamp, "changes": changes}
    )


@member
@require_GET
@never_cache
def results(request: HttpRequest, pk: int, tab: str) -> HttpResponse:
    from analysis.results.tabs import render_tab

    study = find_study(request, pk)
    return _live_page(
        request,
        study,
        "results/live.html",
        _frame(request, study, tab),
        lambda: render_tab(study, tab, request.GET),
        f"{tab}?{request.GET.urlencode()}",
    )


@by_token
@require_GET
@never_cache
def changes(request: HttpRequest, token: str) -> HttpResponse:
    """Says only whether a study's results have changed. Its token spares the two queries of a session."""
    try:
        pk = int(live.SIGNER.unsign(token))
    except BadSignature:
        raise Http404 from None
    stamp = live.stamp_of(get_object_or_404(Study.objects.only("revision", "state", "closes_at"), pk=pk))
    return HttpResponse(status=304 if live.holds(request, stamp) else 204, headers={"ETag": stamp})


@by_token
@require_GET
@never_cache
def shared(request: HttpRequest, key: str) -> HttpResponse:
    from analysis.results.tabs import render_shared

    link = get_object_or_404(SharedLink.objects.select_related("study"), key_digest=keys.digest(key))
    context, view = {"name": link.study.name}, f"shared {link.origin}"
    response = _live_page(request, link.study, "results/shared.html", context, lambda: render_shared(link), view)
    response["X-Robots-Tag"] = "noindex"
    return response


@member
@require_GET
def planner(request: HttpRequest, pk: int) -> HttpResponse:
    from analysis.results.planner import advice, design_of, example_card, make_plan, power_table

    study, query = find_study(request, pk), request.GET.copy()
    if "kind" not in query:
        with suppress(InputError):  # A draft that has too many pairs can still be planned for.
            query.update(design_of(study.draft))
    form = PlanQuery(query)
    context = _frame(request, study, "planner") | {"form": form}
    if form.is_valid():
        planned, seed = make_plan(form.cleaned_data), form.cleaned_data["seed"]
        context |= {"planned": planned, "advice": advice(planned), "table": power_table(planned)}
        context |= {"next_seed": (seed or 0) + 1, "card": None if seed is None else example_card(planned, seed)}
    return render(request, "results/planner.html", context)


@member
@require_http_methods(["GET", "POST"])
@never_cache
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    from analysis.results.collected import collect
    from analysis.results.methods import methods_paragraph

    study, who = find_study(request, pk, edit=request.method == "POST"), signed_in(request)
    context = _frame(request, study, "publish") | {"can_edit": study.can_edit(who), "smallest": SMALLEST_CELL}
    form = LinkForm(request.POST or None)
    try:
        collected = collect(study, **CohortQuery(request.GET).checked())
        context["methods"], form.initial["origin"] = methods_paragraph(collected), collected.origin
        if form.is_valid():
            context["address"] = create_link(study, by=who, request=request, **form.cleaned_data)[1]
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "results/publish.html", context | {"form": form, "links": study.shared_links.all()})


@member
@require_POST
def revoke(request: HttpRequest, pk: int, link: int) -> HttpResponse:
    revoke_link(get_object_or_404(find_study(request, pk, edit=True).shared_links, pk=link), by=signed_in(request))
    messages.success(request, "The link no longer works.")
    return redirect("results:publish", pk)


@member
@require_GET
def report(request: HttpRequest, pk: int) -> HttpResponse:
    from analysis.results.collected import collect
    from analysis.results.report import download_report

    study = find_study(request, pk)
    try:
        return download_report(collect(study, **CohortQuery(request.GET).checked()), by=signed_in(request))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("results:study", pk)
