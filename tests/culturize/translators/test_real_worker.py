import io

from tests.culturize.drawings import drawn_set
from tests.sites import Site, wait_for

STEPS = 20


def upload(api, culture):
    into = api.post("picture-sets/", json={"name": culture}).json()["id"]
    for number, image in enumerate(drawn_set(culture)):
        image.save(file := io.BytesIO(), "png")
        api.post(f"picture-sets/{into}/upload/", files={"files": (f"{number}.png", file.getvalue())})
    return into


def test_killing_the_worker_in_training_loses_at_most_one_slice_and_the_run_finishes(tmp_path):
    with Site(tmp_path, BRUSHSTROKE_SLICE_SECONDS="0") as site:  # one step a slice
        site.create_admin()
        api, worker = site.api, site.child("gpu")
        sets = {"set_a": upload(api, "European"), "set_b": upload(api, "East Asian")}
        url = "translators/{id}/".format(**api.post("translators/", json={**sets, "steps": STEPS, "size": 32}).json())

        def run():
            return api.get(url).json()

        def in_a_slice():
            seen = run()
            return seen["job"]["state"] == "running" and seen["record"].get("step", 0) >= 2 and seen["record"]

        saved = wait_for(in_a_slice, 240, "training to be under way")
        worker.kill()
        assert saved["step"] < STEPS

        steps = [saved["step"]]

        def ended():
            steps.append((seen := run())["record"]["step"])
            return seen["job"]["state"] not in ("queued", "running") and seen

        finished = wait_for(ended, 240, "the run to end")
        assert finished["job"]["state"] == "done", site.log
        assert "The gpu worker ended" in site.log
        assert steps == sorted(steps)
        assert finished["record"]["losses"][: saved["step"]] == saved["losses"]
        assert [point["step"] for point in finished["record"]["losses"]] == list(range(1, STEPS + 1))
        assert len(finished["evaluation"]) == 2
