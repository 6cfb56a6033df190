"""Exact dice workloads solved with icepool, the reference peer for wgr.

    python icepool_peer.py --list        the workload names, one a line
    python icepool_peer.py NAME          one JSON object: name, seconds, answer

"seconds" is compute time inside the process: no start-up, import or printing.
Every figure in "answer" is an exact fraction in lowest terms. icepool caches
sums and pool evaluations globally, so time each workload in a fresh process.

Written against icepool 2.1.3.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

import icepool
from icepool import Die, MultisetEvaluator, Order, Pool, Reroll, Vector, d, d6

Answer = dict[str, Fraction]


def sum_(dice: int, at_least: int) -> Answer:
    """The total of many d20."""
    return {f"p_ge_{at_least}": (dice @ d(20)).probability(">=", at_least)}


def keep(dice: int, kept: int, at_least: int) -> Answer:
    """The sum of the highest `kept` of many d10."""
    total = d(10).highest(dice, kept)
    return {f"p_ge_{at_least}": total.probability(">=", at_least), "mean": total.mean()}


# sixes + floor(fives / 2) == floor((2 * sixes + fives) / 2), so one integer
# score per die is enough. This is far faster than summing (sixes, fives) Vectors.
HALF_HITS = Die([0, 0, 0, 0, 1, 2])


@cache
def hits(dice: int) -> Die[int]:
    """Number of 6s plus half the number of 5s, rounded down."""
    return (dice @ HALF_HITS) // 2


def pairs(attacker: int, defender: int) -> Answer:
    """P(the attacker scores more hits than the defender)."""
    return {"p": (hits(attacker) > hits(defender)).probability(True)}


def volley(shots: int, at_least: int) -> Answer:
    """Hit, wound, save, damage. Shots are independent: build one, then sum."""
    hit = d6.reroll([1], depth=1) >= 3
    unsaved = hit & (d6 >= 4) & (d6 < 5)
    total = shots @ unsaved.if_else(d(3), 0).simplify()
    return {f"p_ge_{at_least}": total.probability(">=", at_least), "mean": total.mean()}


def matched(dice: int) -> Answer:
    """Two sorted pools compared pair by pair, ties to the defender."""
    won = d6.pool(dice).sort_pair(">", d6.pool(dice)).size()
    answer = {f"p_{k}": won.probability(k) for k in (0, dice // 2, dice)}
    return answer | {"mean": won.mean()}


def risk(attackers: int, defenders: int) -> Answer:
    """A Risk battle to the end; every attacking army may fight."""

    @cache
    def losses(a_dice: int, d_dice: int) -> Die[Vector[int]]:
        n = min(a_dice, d_dice)
        won = d6.pool(a_dice).highest(n).sort_pair(">", d6.pool(d_dice).highest(n)).size()
        return won.map(lambda w: Vector((n - w, w))).simplify()

    @cache
    def wins(a: int, b: int) -> Die[bool]:
        if a == 0 or b == 0:
            return Die([b == 0])
        return losses(min(3, a), min(2, b)).map(lambda la, lb: wins(a - la, b - lb), star=True).simplify()

    # The chain has no cycles, so memoised recursion applies. It is much faster
    # than repeat='inf', whose elimination does not exploit that.
    return {"p": wins(attackers, defenders).probability(True)}


def attrition(bases_a: int, bases_b: int) -> Answer:
    """Simultaneous casualties until a side is gone."""
    kill_a, kill_b = Die([0, 0, 1]), Die([0, 0, 0, 0, 0, 1])  # 5+ and 6

    @cache
    def kills(a_dice: int, b_dice: int) -> Die[tuple[int, int]]:
        # A round with no kills changes nothing: reroll it, and no cycle is left.
        return icepool.map(
            lambda x, y: (x, y) if x or y else Reroll, a_dice @ kill_a, b_dice @ kill_b
        )

    @cache
    def result(a: int, b: int) -> Die[str]:
        if a == 0 or b == 0:
            return Die(["a_alone" if a else "b_alone" if b else "both_die"])
        return (
            kills(min(a, 10), min(b, 10))
            .map(lambda by_a, by_b: result(max(a - by_b, 0), max(b - by_a, 0)), star=True)
            .simplify()
        )

    end = result(bases_a, bases_b)
    return {k: end.probability(k) for k in ("a_alone", "both_die", "b_alone")}


def tug(win: int, lose: int) -> Answer:
    """A truly cyclic chain over (position, fatigue A, fatigue B)."""
    swing = d6 - d6

    @cache
    def push(fatigue_gap: int) -> Die[int]:
        return (swing + fatigue_gap).map(lambda m: (m >= 2) - (m <= -2)).simplify()

    def step(p: int, fa: int, fb: int) -> Die[tuple[int, int, int]] | tuple[int, int, int]:
        if p in (win, lose):
            return p, fa, fb
        return push(fb - fa).map(
            {
                1: (p + 1, fa, min(fb + 1, 3)),
                -1: (p - 1, min(fa + 1, 3), fb),
                0: (p, max(fa - 1, 0), max(fb - 1, 0)),
            }
        )

    end = Die([(0, 0, 0)]).map(step, star=True, repeat="inf")
    return {"p": end.marginals[0].probability(win)}


def sweep(max_dice: int) -> Answer:
    """Hits then a cohesion test, summed over a grid of dice and values."""

    @cache
    def test(target: int) -> Die[int]:
        return (d6 - target).clip(0, None)

    @cache
    def loss(enemy_dice: int, value: int) -> Die[int]:
        return hits(enemy_dice).map(lambda h: test(max(1, value - h)) if h else 0)

    sides = [(n, v) for n in range(1, max_dice + 1) for v in range(2, 9)]
    cells = (
        (loss(a_dice, d_value) > loss(d_dice, a_value)).probability(True)
        for a_dice, a_value in sides
        for d_dice, d_value in sides
    )
    return {"sum": sum(cells, Fraction(0))}


class BestFace(MultisetEvaluator[int, int]):
    """The highest face that the first pool shows more often than the second, or 0."""

    def initial_state(self, *_: object, **__: object) -> int:
        return 0

    def next_state(self, state: Any, order: Order, outcome: int, /, *counts: int) -> int:
        ours, theirs = counts
        return max(int(state), outcome) if ours > theirs else int(state)


def faces(dice: int, at_least: int) -> Answer:
    """Two pools compared face by face."""
    best = BestFace().evaluate(d6.pool(dice), d6.pool(dice))
    return {"p": best.probability(">=", at_least)}


class Lead(MultisetEvaluator[int, int]):
    """Which pool has the highest die once equal dice have cancelled: 1, -1 or 0."""

    def initial_state(self, *_: object, **__: object) -> int:
        return 0

    def next_state(self, state: Any, order: Order, outcome: int, /, *counts: int) -> int:
        # Either order is allowed, so that icepool can take the faster.
        ours, theirs = counts
        lead = (ours > theirs) - (ours < theirs)
        return (lead or int(state)) if order == Order.Ascending else (int(state) or lead)


def cancel(ours: dict[int, int], theirs: dict[int, int]) -> Answer:
    """Pools of unlike dice, each given as a count for each number of sides."""
    pools = (Pool({d(sides): dice for sides, dice in side.items()}) for side in (ours, theirs))
    return {"p": Lead().evaluate(*pools).probability(1)}


class TopScore(MultisetEvaluator[int, int]):
    """The sum of the dice that show the highest face thrown."""

    def initial_state(self, *_: object, **__: object) -> int:
        return 0

    def next_state(self, state: Any, order: Order, outcome: int, /, *counts: int) -> int:
        score = outcome * counts[0]
        return (score or int(state)) if order == Order.Ascending else (int(state) or score)


def top(dice: int, at_least: int) -> Answer:
    """The top-scoring dice of many d10."""
    return {"p": TopScore().evaluate(d(10).pool(dice)).probability(">=", at_least)}


# The first nine are sized so that icepool takes between 0.2 s and 30 s, and the rest as on a table.
WORKLOADS: dict[str, Callable[[], Answer]] = {
    "sum": partial(sum_, dice=500, at_least=5300),
    "keep": partial(keep, dice=200, kept=50, at_least=450),
    "pairs": partial(pairs, attacker=600, defender=500),
    "volley": partial(volley, shots=600, at_least=330),
    "matched": partial(matched, dice=20),
    "risk": partial(risk, attackers=200, defenders=200),
    "attrition": partial(attrition, bases_a=20, bases_b=20),
    "tug": partial(tug, win=15, lose=-10),
    "sweep": partial(sweep, max_dice=24),
    "faces": partial(faces, dice=11, at_least=5),
    "cancel": partial(cancel, ours={6: 4, 8: 3, 10: 2, 12: 1}, theirs={6: 3, 8: 3, 10: 2, 12: 2}),
    "top": partial(top, dice=40, at_least=50),
}


def main(args: list[str]) -> int:
    if args == ["--list"]:
        print("\n".join(WORKLOADS))
        return 0
    if len(args) != 1 or args[0] not in WORKLOADS:
        print("usage: icepool_peer.py --list | NAME", file=sys.stderr)
        return 2
    sys.setrecursionlimit(20_000)  # `@` and the memoised chains recurse once per step
    sys.set_int_max_str_digits(0)  # exact answers run to thousands of digits
    workload = WORKLOADS[args[0]]
    start = time.perf_counter()
    answer = workload()
    seconds = time.perf_counter() - start
    figures = {label: str(value) for label, value in answer.items()}
    print(json.dumps({"name": args[0], "seconds": seconds, "answer": figures}))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
