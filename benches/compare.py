"""Time wgr beside icepool on the same work, and check that the answers agree.

    benches/compare [WORKLOAD ...]

That builds wgr, installs icepool, and runs this with the path of wgr first.
wgr is timed as a whole process on one thread, best of up to five runs; icepool
once, without start-up or import.
Exits 1 if an answer differs or a ratio is under its goal.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
RUNS = 5
TIMEOUT_S = 30


class Workload(NamedTuple):
    figure: str  # the key of icepool's answer that equals the chance of `yes`
    goal: int  # times icepool's speed, by default
    fractions_goal: int  # the same with --fractions


WORKLOADS = {
    "sum": Workload("p_ge_5300", 1000, 100),
    "keep": Workload("p_ge_450", 60, 12),
    "pairs": Workload("p", 55, 10),
    "volley": Workload("p_ge_330", 200, 50),
    "matched": Workload("p_10", 50, 10),
    "risk": Workload("p", 80, 10),
    "attrition": Workload("a_alone", 60, 4),
    "tug": Workload("p", 1500, 150),
    "sweep": Workload("sum", 12, 5),
    "faces": Workload("p", 10, 10),
    "cancel": Workload("p", 10, 10),
    "top": Workload("p", 10, 10),
}


def question(name: str) -> list[str]:
    path = str(HERE / "workloads" / f"{name}.wgr")
    if name == "sweep":
        return ["sweep", path, "wins", "a_dice=all", "a_value=all", "b_dice=all", "b_value=all"]
    return ["odds", path]


def chance_of_yes(answer: dict[str, Any], key: str) -> Fraction:
    """The chance of `yes`, summed over the cells if there are several."""
    cells = answer.get("cells", [answer])
    if any(cell["method"] != "exact" for cell in cells):
        raise ValueError("the answer was sampled")
    chances = (o[key] for cell in cells for o in cell["outcomes"] if o["value"] is True)
    return sum(map(Fraction, chances), Fraction(0))


def best_time(command: list[str]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
        if sum(times) > 2:
            break
    return min(times)


def measure(command: list[str], expected: Fraction, exact: bool) -> float:
    """The seconds that `command` takes, once its answer is known to be right."""
    run = subprocess.run(command, capture_output=True, check=True, timeout=TIMEOUT_S)
    found = chance_of_yes(json.loads(run.stdout), "fraction" if exact else "p")
    if abs(found - expected) > (0 if exact else expected / 10**9):
        raise ValueError(f"answered {float(found)}, not {float(expected)}")
    return best_time(command)


def main(wgr: str, names: list[str]) -> int:
    sys.set_int_max_str_digits(0)
    os.environ["RAYON_NUM_THREADS"] = "1"
    short = []
    print(f"{'workload':22}{'icepool s':>10}{'wgr s':>10}{'ratio':>9}{'goal':>7}")
    for name in names or WORKLOADS:
        work = WORKLOADS[name]
        peer = json.loads(subprocess.check_output([sys.executable, HERE / "icepool_peer.py", name]))
        expected = Fraction(peer["answer"][work.figure])
        for flags, goal in (([], work.goal), (["--fractions"], work.fractions_goal)):
            label = " ".join([name, *flags])
            command = [wgr, *question(name), *flags, "--format", "json"]
            try:
                seconds = measure(command, expected, exact=bool(flags))
            except (subprocess.SubprocessError, LookupError, ValueError) as error:
                print(f"{label:22}{type(error).__name__}: {error}")
                short.append(f"{label} failed")
                continue
            ratio = peer["seconds"] / seconds
            print(f"{label:22}{peer['seconds']:10.3f}{seconds:10.4f}{ratio:9.1f}{goal:7}")
            if ratio < goal:
                short.append(f"{label} {ratio:.1f}/{goal}")
    print("short: " + ", ".join(short) if short else "every goal is met")
    return 1 if short else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], sys.argv[2:]))
