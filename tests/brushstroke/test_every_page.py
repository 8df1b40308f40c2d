"""What must hold on every page, download and endpoint of a furnished site."""

import csv
import io
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.crawl import Markup, body_of, crawl, is_page
from tests.furniture import furnish

# Markup, an attribute's end, a script's end, a formula, LaTeX, and the templates of Django and Plotly.
HOSTILE = "=1+1\"' onx='1'><\\input{x}$%{y}{{7}}</script><img src=x id=pwn>陶"
FILE_NAME = re.compile(r"""(\w+; filename(="[^"]*"|=[\w.-]+|\*=utf-8''[\w%.~-]+))?""")

pytestmark = [pytest.mark.django_db(transaction=True, reset_sequences=True), pytest.mark.usefixtures("starter_first")]


def test_every_link_opens_and_users_text_stays_text(admin, admin_client):
    shown = set()
    for address, response, body, is_linked in crawl(admin_client, *furnish(admin, HOSTILE)):
        assert response.status_code < (400 if is_linked else 500), address
        assert response["Content-Security-Policy"].startswith("default-src")
        assert FILE_NAME.fullmatch(response.get("Content-Disposition", "")), address
        if is_page(response):
            for tag, attributes in Markup(body.decode()).elements:
                assert attributes.get("id") != "pwn", address
                assert not any(name.startswith("on") for name in attributes), (address, tag)
        elif response.get("Content-Type", "").startswith("text/csv"):
            cells = [cell for row in csv.reader(io.StringIO(body.decode("utf-8-sig"))) for cell in row]
            assert not any(cell.startswith("=") for cell in cells), address
        if b"pwn" in body:
            shown.add(address)
    assert len(shown) > 100


def test_in_a_browser_every_page_is_accessible_fits_a_phone_and_runs_no_users_text(
    admin, admin_client, live_server, page, sign_in
):
    pages = {}
    for address, response, body, _ in crawl(admin_client, *furnish(admin, HOSTILE)):
        is_whole = body.lstrip().lower().startswith(b"<!doctype html") and "Content-Disposition" not in response
        if response.status_code == 200 and is_whole and "?" not in address:
            pages.setdefault(re.sub(r"\d+", "", address), address)
    sign_in(page, live_server.url)
    page.set_viewport_size({"width": 390, "height": 800})
    faults = []
    for address in pages.values():
        page.goto(live_server.url + address, wait_until="load")
        page.wait_for_function("[...document.querySelectorAll('.js-plotly-plot')].every(plot => plot._fullLayout)")
        assert page.locator("#pwn, [onx]").count() == 0, address
        if page.evaluate("document.documentElement.scrollWidth") > 390:
            faults.append((address, "scrolls sideways"))
        found = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa"], "resultTypes": ["violations"]})
        faults += [(address, rule["id"], rule["nodes"][0]["html"][:120]) for rule in found.response["violations"]]
    assert len(pages) > 60
    assert faults == []


def test_no_page_asks_more_of_the_database_as_the_site_grows(admin, admin_client):
    def queries(addresses):
        counts = {}
        for address in addresses:
            body_of(admin_client.get(address))
            with CaptureQueriesContext(connection) as made:
                body_of(admin_client.get(address))
            counts[address] = len(made)
        return counts

    furnish(admin, "first")
    addresses = [address for address, response, _, _ in crawl(admin_client) if response.status_code == 200]
    before = queries(addresses)
    for words in ("second", "third"):
        furnish(admin, words)
    assert {address: (before[address], n) for address, n in queries(addresses).items() if n > before[address]} == {}
