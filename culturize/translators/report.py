"""What a translator's page shows of its run: losses, checkpoints and scores."""

from typing import Any

from django.urls import reverse

from culturize.translators.models import Translator
from culturize.translators.wording import Scores, describe_fid, describe_gap

LOSSES = ("generator", "discriminator", "cycle", "identity", "structure")


def run_so_far(translator: Translator) -> dict[str, Any]:
    """For the page's script, which asks again while the run goes on."""
    record = translator.record
    fresher = translator.job.detail.get("losses") if translator.job and translator.is_busy else None
    points = fresher or record.get("losses", [])
    lines = [
        {"name": name, "mode": "lines", "x": [p["step"] for p in points], "y": [p[name] for p in points]}
        for name in LOSSES
        if points and name in points[0]
    ]
    scale = {"type": "log", "dtick": "D2", "tickformat": "~g"}
    layout = {"xaxis": {"title": {"text": "Step"}}, "yaxis": scale, "height": 300}
    checks = [
        {
            "step": check["step"],
            "grid": reverse("translators:grid", args=[translator.pk, check["step"]]),
            "best": check["step"] == record["best_step"],
            "closed": sum(check["closed"]) / 2,
            "structure": sum(check["structure"]) / 2,
        }
        for check in record.get("checks", [])
    ]
    return {"losses": {"data": lines, "layout": layout}, "checks": checks}


def directions(translator: Translator) -> list[dict[str, Any]]:
    return [
        {
            "title": " → ".join(translator.cultures(bool(way))),
            "scores": scores,
            "gaps": [_gap("Whole objects", scores["whole"]), _gap("Close-ups of the decoration", scores["close_up"])],
            "fid": describe_fid(scores),
        }
        for way, scores in enumerate(translator.evaluation)
    ]


def _gap(title: str, gap: Scores | None) -> dict[str, Any]:
    """With places on the line from untranslated to real, in percent."""

    def place(share: float) -> int:
        return round(100 * min(max(share, 0), 1))

    shown = {"title": title, "sentence": describe_gap(gap), "kid": gap}
    if gap is None or gap["closed"] is None:
        return shown
    low, high = map(place, gap["interval"] or [gap["closed"]] * 2)
    return shown | {"drawn": True, "at": place(gap["closed"]), "low": low, "width": high - low}
