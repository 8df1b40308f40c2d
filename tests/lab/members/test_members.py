import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from lab.members.links import first_admin_link
from lab.members.models import AuditEntry, Link, Member, Token
from tests.sites import PASSWORD


def link_in(response):
    return re.search(r'value="http://testserver(/members/link/[^"]+)"', response.text)[1]


def join(path, username):
    return Client().post(path, {"username": username, "password1": PASSWORD, "password2": PASSWORD})


def sign_in(username, password=PASSWORD):
    return Client().post("/members/sign-in/", {"username": username, "password": password}).status_code


def test_the_first_admins_link_works_once(db, client):
    replaced, path = first_admin_link(), first_admin_link()
    assert client.get(replaced).status_code == 404
    assert client.get(path).status_code == 200
    assert join(path, "first").status_code == 302
    assert join(path, "second").status_code == 404
    assert list(Member.objects.values_list("username", "is_admin")) == [("first", True)]
    assert first_admin_link() is None


def test_an_invited_researcher_joins_under_a_free_name(admin_client):
    path = link_in(admin_client.post("/members/", {"note": "a colleague"}))
    assert "That name is taken." in join(path, "ADMIN").text
    join(path, "colleague")
    assert not Member.objects.get(username="colleague").is_admin
    assert sign_in("Colleague") == 302
    assert [entry.action for entry in AuditEntry.objects.all()] == ["joined", "invited a researcher"]


def test_an_old_invitation_has_expired(admin_client):
    path = link_in(admin_client.post("/members/", {"note": "a colleague"}))
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert join(path, "late").status_code == 404


def test_guessing_locks_one_name_and_a_reset_unlocks_it(admin_client, researcher):
    assert [sign_in("researcher", "a guess") for _ in range(8)] == [200] * 7 + [429]
    assert (sign_in("researcher"), sign_in("RESEARCHER"), sign_in("admin")) == (429, 429, 302)

    path = link_in(admin_client.post(f"/members/{researcher.pk}/", {"action": "reset"}))
    Client().post(path, {"new_password1": "another long one", "new_password2": "another long one"})
    assert (sign_in("researcher"), sign_in("researcher", "another long one")) == (200, 302)


@pytest.fixture
def bearer(researcher_client):
    page = researcher_client.post("/members/me/", {"name": "notebook"}).text
    key = re.search(r'id="new-token" readonly value="([^"]+)"', page)[1]
    assert key not in str(Token.objects.values())
    return Client(headers={"Authorization": f"Bearer {key}"})


def test_a_token_works_until_it_is_revoked(bearer, researcher_client):
    assert bearer.get("/api/v1/pictures/").status_code == 200
    researcher_client.post(f"/members/me/tokens/{Token.objects.get().pk}/revoke/")
    refused = bearer.get("/api/v1/pictures/")
    assert (refused.status_code, refused.json()["error"]["code"]) == (401, "not_signed_in")


def test_a_disabled_member_is_out_at_once(bearer, researcher, researcher_client, admin_client):
    admin_client.post(f"/members/{researcher.pk}/", {"action": "disable"})
    assert researcher_client.get("/pictures/").status_code == 302
    assert bearer.get("/api/v1/pictures/").status_code == 401
    assert sign_in("researcher") == 200


@pytest.mark.parametrize("action", ["disable", "demote"])
def test_the_last_admin_stays(admin, admin_client, action):
    assert "is the only admin" in admin_client.post(f"/members/{admin.pk}/", {"action": action}, follow=True).text
    assert Member.objects.filter(is_admin=True, is_active=True).count() == 1
