"""Runs the benchmarks. A module offers them as `BENCHMARKS = {name: function}`, and imports heavy things late.

A function returns a Comparison or a list of them.
"""

import argparse
import json
import pkgutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib import import_module

import benchmarks
from benchmarks.timing import Comparison, Unavailable

#: These have no peer, and are run as `python -m benchmarks.NAME`.
STANDALONE = ("crowd", "pages")

Benchmark = Callable[[], Comparison | list[Comparison]]


def discover() -> dict[str, Benchmark]:
    found: dict[str, Benchmark] = {}
    for module in pkgutil.iter_modules(benchmarks.__path__):
        if not (module.ispkg or module.name.startswith("_") or module.name in STANDALONE):
            found |= getattr(import_module(f"benchmarks.{module.name}"), "BENCHMARKS", {})
    return found


def main() -> int:
    known = discover()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Times Brushstroke beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"a name or its first part: {', '.join(known)}")
    parser.add_argument("--json", action="store_true", help="print the results as one JSON list")
    options = parser.parse_args()
    chosen: dict[str, Benchmark] = {} if options.names else known
    for wanted in options.names:
        matches = {name: run for name, run in known.items() if f"{name}.".startswith(f"{wanted}.")}
        if not matches:
            parser.exit(2, f"No benchmark is named {wanted}. The names are: {', '.join(known)}.\n")
        chosen |= matches

    results, missed = [], False
    for name, run in chosen.items():
        print(f"Running {name}", file=sys.stderr)
        try:
            with redirect_stdout(sys.stderr):
                outcome = run()
        except Unavailable as reason:
            print(f"{name} did not run. {reason}", file=sys.stderr)
            missed = True
            continue
        for result in outcome if isinstance(outcome, list) else [outcome]:
            results.append({**asdict(result), "ratio": result.ratio})
            figures = f"ours {result.ours:.4g}, baseline {result.baseline:.4g} {result.unit}"
            line = f"{result.name:<28}{result.ratio:7.2f}×  {figures}  {result.notes or ''}"
            print(line.rstrip(), file=sys.stderr if options.json else sys.stdout, flush=True)
    if options.json:
        print(json.dumps(results, allow_nan=False))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
