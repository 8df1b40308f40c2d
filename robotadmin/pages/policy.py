"""Admins' pages for where robots' distances come from."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.distances.controllers import shipped_controller
from analysis.distances.models import Version
from lab.members.access import admin, signed_in
from robotadmin.manners import current_policy, set_policy
from robotadmin.pages.forms import PolicyForm


@admin
def policy(request: HttpRequest) -> HttpResponse:
    current = current_policy()
    form = PolicyForm(request.POST or None, instance=current_policy())
    if form.is_valid():
        version = None if "deactivate" in request.POST else current.version
        set_policy(**form.cleaned_data, version=version, by=signed_in(request))
        messages.success(request, "Saved. Robots follow at their next call.")
        return redirect("robots:policy")
    shipped_controller()
    return render(
        request, "robotadmin/policy.html", {"form": form, "policy": current, "versions": Version.objects.newest()}
    )


@admin
def activate(request: HttpRequest, pk: int) -> HttpResponse:
    from analysis.distances.evidence import tests_of
    from analysis.fuzzy.coverage import check_coverage

    version, current = get_object_or_404(Version.objects.light(), pk=pk), current_policy()
    if request.method == "POST":
        set_policy(constant_cm=current.constant_cm, version=version, by=signed_in(request))
        messages.success(request, f"Robots now use {version}.")
        return redirect("robots:policy")
    tests = tests_of(version, signed_in(request))
    verdicts = {test.result.comparison.verdict for test in tests if test.real and test.result.comparison}
    context = {
        "version": version,
        "policy": current,
        "tests": tests,
        "coverage": check_coverage(version.fitted),
        "supported": "better" in verdicts and "worse" not in verdicts,
    }
    return render(request, "robotadmin/activate.html", context)
