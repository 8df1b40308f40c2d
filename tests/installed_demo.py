"""Runs the demo from the Brushstroke installed in FOLDER/venv: python -m tests.installed_demo FOLDER."""

import re
import sys
from pathlib import Path

import httpx

from tests import sites


def check(folder):
    sites.BRUSHSTROKE[:] = [str(folder / "venv/bin/brushstroke")]
    with sites.Site(folder, command="demo", HF_HUB_OFFLINE="1") as site, httpx.Client(timeout=120) as client:
        assert site.python("import survey; print(survey.__file__)").startswith(str(folder))
        client.get(site.link)
        form = {"csrfmiddlewaretoken": client.cookies["csrftoken"]}
        home = client.post(site.link, data=form, follow_redirects=True).text
        questionnaire = re.search(r"http://\S+/s/\S+", site.log)[0]
        results = client.get(f"{site.url}/results/1/").text
        assert re.search(r'id="people-counted"[^>]*>392<', results)
        for page in (home, results, client.get(questionnaire).text):
            assets = set(re.findall(r'(?:src|href)="(/(?:static|pictures/images)/[^"]+)"', page))
            assert assets
            for asset in assets:
                client.get(site.url + asset).raise_for_status()
        for section in ("translators", "distances", "classifiers", "robots"):
            client.get(f"{site.url}/{section}/").raise_for_status()


if __name__ == "__main__":
    check(Path(sys.argv[1]).resolve())
