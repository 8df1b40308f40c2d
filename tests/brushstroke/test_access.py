"""Walks every URL and API route as each kind of visitor."""

import re

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpResponse
from django.test import Client
from django.urls import path

from analysis.gaps.models import GapReport, Upload
from brushstroke import urls
from brushstroke.backups.rows import site_models
from lab.members.access import Rule
from lab.members.models import Member
from lab.pictures.models import Picture
from robotadmin.credentials import issue_key
from robotadmin.models import Robot
from survey.exchange.models import Import
from survey.models import Share, Study
from tests.brushstroke.routes import all_routes
from tests.crawl import body_of
from tests.furniture import furnish
from tests.survey.studies import Visitor

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
SECRET = "Unannounced work"
OF_A_STUDY = re.compile(r"/(studies|results|data|api/v1/studies)/1/")
OPEN_TO_ALL = {"/healthz", "/members/sign-in/", "/members/sign-out/", "/s/withdrawal/", "/api/v1/"}

urlpatterns = [path(address, lambda request: HttpResponse()) for address in ("forgotten/", "s/forgotten/")]
urlpatterns += urls.urlpatterns


def text_of(response):
    return body_of(response).decode(errors="replace")


def rows():
    models = [model for model in site_models() if model is not Member]
    return {(model.__name__, repr(row)) for model in models for row in model._base_manager.values_list()}


@pytest.mark.django_db(transaction=True, reset_sequences=True)
def test_no_one_gets_where_they_do_not_belong(starter_first, admin, client_for, subtests):
    furnish(owner := admin, "Vase")
    for model in (Study, Import, Upload):
        model.objects.update(name=SECRET)
    GapReport.objects.update(title=SECRET)
    study = Study.objects.get(pk=1)
    outsider, viewer = Member.objects.create(username="outsider"), Member.objects.create(username="viewer")
    Share.objects.create(study=study, member=viewer, role=Share.Role.VIEW)
    bearers = {"participant": Visitor(study).start().token, "robot": issue_key(Robot.objects.get(), by=owner)}
    routes = all_routes(sha256=Picture.objects.first().sha256, size="thumbnail", form="json")
    guarded = [route for route in routes if route.rule in (Rule.MEMBER, Rule.ADMIN)]
    of_the_study = [route for route in routes if OF_A_STUDY.match(route.path) and route.rule != Rule.BY_TOKEN]

    assert [route.pattern for route in routes if route.rule is None] == []
    assert {route.path for route in routes if route.rule == Rule.PUBLIC} == OPEN_TO_ALL
    # Or the refusals below would only show that the addresses are wrong.
    assert sum(client_for(owner).get(route.path).status_code == 200 for route in of_the_study) > 15
    before = rows()

    clients = {name: Client(headers={"Authorization": f"Bearer {key}"}) for name, key in bearers.items()}
    for name, client in {"stranger": Client(), **clients}.items():
        with subtests.test(name):
            for route in guarded:
                for method in METHODS:
                    response = client.generic(method, route.path)
                    to_sign_in = response.get("Location", "").startswith("/members/sign-in/")
                    assert to_sign_in or response.status_code == 401, (method, route.path)

    with subtests.test("a made-up token"):
        for route in routes:
            for method in METHODS if route.rule == Rule.BY_TOKEN else ():
                assert 400 <= Client().generic(method, route.path).status_code < 500, (method, route.path)

    for member in (outsider, viewer):
        client = client_for(member)
        with subtests.test(member.username):
            for route in guarded:
                for method in METHODS:
                    response, request = client.generic(method, route.path), (method, route.path)
                    assert response.status_code < 500, request
                    assert route.rule != Rule.ADMIN or response.status_code == 403, request
                    if member == outsider:
                        assert SECRET not in text_of(response), request
                        assert route not in of_the_study or response.status_code in (403, 404, 405), request
    assert client_for(viewer).get(f"/results/{study.pk}/").status_code == 200
    assert before - rows() == set()


@pytest.mark.urls(__name__)
@pytest.mark.parametrize("address", ["/forgotten/", "/s/forgotten/"])
def test_a_route_with_no_rule_is_never_served(db, client, address):
    with pytest.raises(ImproperlyConfigured, match="declares no access rule"):
        client.get(address)
