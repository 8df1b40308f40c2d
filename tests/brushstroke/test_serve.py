import re
import stat
import subprocess
import sys

import httpx
import psutil

from tests.sites import Site, wait_for


def answers(url):
    try:
        return httpx.get(f"{url}/healthz").json() == {"status": "ok"}
    except httpx.TransportError:
        return False


def alive(processes):
    return [process for process in processes if process.is_running() and process.status() != psutil.STATUS_ZOMBIE]


def test_serve_needs_no_configuration_restarts_what_dies_and_stops_it_all(tmp_path):
    # A researcher's own files, in the folder from which they start the site.
    (tmp_path / "analysis.py").write_text("raise SystemExit('the wrong analysis')")
    with Site(tmp_path) as site:
        assert site.url.startswith("http://127.0.0.1:")
        assert stat.S_IMODE((tmp_path / "data").stat().st_mode) == 0o700
        assert "Create the first admin" in httpx.get(site.link).text
        assert stat.S_IMODE((tmp_path / "data/secret_key").stat().st_mode) == 0o600
        assert httpx.get(f"{site.url}/nowhere/").status_code == 404
        assert httpx.get(site.url, headers={"Host": "elsewhere.example"}).status_code == 400
        assert httpx.post(f"{site.url}/members/sign-in/", content=iter([b"a=b"])).status_code == 411

        refused = site.command("serve", "--port", site.port, check=False)
        assert refused.returncode == 1
        assert re.fullmatch(r".*port \d+: Address already in use.*\n", refused.stderr)

        for name in ("brushstroke.web", "gpu"):
            killed = site.child(name)
            killed.kill()
            wait_for(lambda name=name, killed=killed: site.child(name).pid != killed.pid)
        wait_for(lambda: answers(site.url))
        family = psutil.Process(site.process.pid).children(recursive=True)
    assert site.process.returncode == 0
    assert len(family) >= 5
    wait_for(lambda: not alive(family), what="every process to end")
    assert "the wrong analysis" not in site.log


def test_nothing_outlives_a_killed_supervisor(tmp_path):
    site = Site(tmp_path, "--no-workers").start()
    family = psutil.Process(site.process.pid).children(recursive=True)
    site.process.kill()
    site.process.wait()
    wait_for(lambda: not alive(family), what="the web server to end")
    assert not answers(site.url)


def test_the_web_process_can_load_every_page_without_torch():
    """A view may import inside its body, so this follows imports wherever they stand."""
    import grimp

    packages = ("analysis", "brushstroke", "culturize", "lab", "robotadmin", "survey")
    graph = grimp.build_graph(
        *packages, include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    assert graph.find_shortest_chain("lab.pictures.features", "torch")
    for module in ("brushstroke.urls", *(m for m in graph.modules if m.endswith((".urls", "_urls", ".api")))):
        assert graph.find_shortest_chain(module, "torch") is None


def test_starting_the_web_process_loads_nothing_heavy():
    heavy = ("torch", "pandas", "scipy", "sklearn", "statsmodels", "plotly")
    code = f"import sys, brushstroke.wsgi; print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_running_web_process_has_no_torch(site):
    site.api.get("schema/")
    mapped = [area.path for process in site.child("brushstroke.web").children() for area in process.memory_maps()]
    assert any("granian" in path for path in mapped)
    assert not any("torch" in path for path in mapped)
