import ssl
import subprocess

import httpx

from tests.services import free_port, program, succeeds
from tests.sites import PASSWORD, ROOT, Site, wait_for


def test_the_shipped_proxy_serves_the_site_over_tls_and_the_deployment_check_is_clean(tmp_path):
    url = f"https://localhost:{(tls_port := free_port())}"
    site = Site(tmp_path, "--no-workers", BRUSHSTROKE_URL=url)
    site.port = free_port()
    # Only these differ from a real host: a certificate that is trusted by this test alone, and no port 80.
    local = "{\n\tskip_install_trust\n\tauto_https disable_redirects\n\tdefault_bind 127.0.0.1\n"
    (tmp_path / "Caddyfile").write_text((ROOT / "Caddyfile").read_text().replace("{\n", local, 1))
    variables = {"DOMAIN": f"localhost:{tls_port}", "UPSTREAM": f"127.0.0.1:{site.port}", "HOME": str(tmp_path)}
    with (
        site,
        subprocess.Popen([program("caddy"), "run"], cwd=tmp_path, env=variables, stderr=subprocess.PIPE) as caddy,
    ):
        try:
            site.create_admin()
            root = wait_for(lambda: next(tmp_path.rglob("root.crt"), None), what="the proxy's certificate")
            with httpx.Client(base_url=url, verify=ssl.create_default_context(cafile=root), trust_env=False) as client:
                wait_for(lambda: succeeds(lambda: client.get("/members/sign-in/").raise_for_status()))
                form = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
                home = client.post("/members/sign-in/", data=form, headers={"Origin": url}, follow_redirects=True)
                assert "From photographs to a result" in home.text
                assert "max-age" in home.headers["Strict-Transport-Security"]
                assert [cookie.secure for cookie in client.cookies.jar] == [True, True]
                assert site.command("check", "--deploy", "--fail-level", "WARNING").returncode == 0
                site.stop()
                assert client.get("/s/a-secret-token").status_code == 502
        finally:
            caddy.terminate()
        assert b"a-secret-token" not in caddy.stderr.read()


def test_compose_accepts_the_compose_file():
    command = [program("docker-compose"), "--file", ROOT / "compose.yaml", "--profile", "gpu", "config", "--services"]
    services = subprocess.check_output(command, env={"DOMAIN": "lab.example.org", "POSTGRES_PASSWORD": "x"}, text=True)
    assert {"web", "worker", "gpu-worker", "postgres", "redis", "proxy"} < set(services.split())
