"""A translator's scores in words, for its page and for `train`."""

from typing import Any

Scores = dict[str, Any]  # an `Evaluation`, as data


def describe_evaluation(scores: Scores) -> list[str]:
    return [
        f"Whole objects: {describe_gap(scores['whole'])}",
        f"Close-ups: {describe_gap(scores['close_up'])}",
        f"Structure kept: {scores['structure']:.2f}. Figures are usually recognisable from 0.5.",
        describe_fid(scores),
    ]


def describe_gap(gap: Scores | None) -> str:
    if gap is None:
        return "too few pictures were held out to measure this."
    if gap["closed"] is None:
        return "the two sets are too alike for there to be a gap to close."
    interval = (
        "one object gives no interval"
        if not gap["interval"]
        else "95% interval {:.0%} to {:.0%}".format(*gap["interval"])
    )
    return f"{gap['closed']:.0%} of the KID gap to real pictures is closed ({interval})."


def describe_fid(scores: Scores) -> str:
    if scores["fid"] is None:
        return "FID needs at least two held-out pictures of each set."
    return (
        f"FID {scores['fid']:.0f} (untranslated: {scores['fid_untranslated']:.0f}), for {scores['sources']} translated "
        f"against {scores['targets']} real pictures, with {scores['fid_network']}. Published values use other weights "
        "and far more pictures, and are not comparable."
    )
