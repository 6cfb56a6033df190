"""Try the limits under a cap on processor time and memory, and measure how work grows below them.

    python3 benches/limits.py target/release/wgr [WORD]

Runs the cases whose names hold WORD, on one thread. Exits 1 if any misses its goal.
"""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REFUSAL_SECONDS = 3
ANSWER_SECONDS = 20
MEGABYTES = 1000
# The address space is capped well above the goal, since lists reserve more than they touch.
CAPPED = f'ulimit -c 0; ulimit -t {ANSWER_SECONDS}; ulimit -v {4 << 20}; exec "$0" "$@"'
# Ten times the job may take this many times as long, unless it is too quick to time.
GROWTH = 20
TOO_QUICK_SECONDS = 0.2

# A file's text, for a size.
Source = Callable[[int], str]


def lines(head: str, line: str, tail: str = "") -> Source:
    """`line` is repeated with `@` counting from 1, and `^` one less. Elsewhere `@` is the size."""

    def source(size: int) -> str:
        body = (line.replace("@", str(i)).replace("^", str(i - 1)) for i in range(1, size + 1))
        return head.replace("@", str(size)) + "".join(body) + tail.replace("@", str(size))

    return source


TABLE = lines("table t(k: 1..@) {\n| k | v |\n", "| @ | ^ |\n", "}\nt(d@)\n")
MODIFIERS = lines("modifiers m(k: Int) {\n", '+1 "line @" if k > @\n', "}\nm(d6)\n")
INCREMENTS = lines("x = d6\n", "x += 1\n", "x\n")
NESTED = lines("a0 = [1]\n", "a@ = [a^]\n", "a@\n")
WIDE = lines("record R {\n", "f@: Int = 0\n", "}\nR(f1: d6).f1\n")
KEYS = range(24)
TANGLE = "match ({}) {{\n{}}}\n".format(
    ", ".join("d2" for _ in range(2 * len(KEYS))),
    "".join(
        "({}) => 1\n".format(", ".join("1" if j == i else "_" for j in [*KEYS, *KEYS]))
        for i in KEYS
    ),
)

# Words of the refusal, the command line, and the text of a.wgr.
REFUSALS: list[tuple[str, str, Callable[[], str]]] = [
    ("bytes in a file", "check a.wgr", lambda: INCREMENTS(1_200_000)),
    ("levels of brackets", "check a.wgr", lambda: "(" * 3_000_000 + "1" + ")" * 3_000_000),
    ("levels of brackets", "check a.wgr", lambda: "1+" * 3_900_000 + "1"),
    ("house rules on top", "check h1001.wgr", lambda: "const a = 1\n"),
    ("fields in a record", "check a.wgr", lambda: WIDE(10_001)),
    ("inside one another", "check a.wgr", lambda: NESTED(100_000)),
    ("inside one constant", "check a.wgr", lambda: "const a = [[i for i in 1..2000] for _ in 1..999]"),
    ("type can grow", "check a.wgr", lambda: "x = []\nwhile d6 > 1 { x = [x] }\nx\n"),
    ("checking one table", "check a.wgr", lambda: TANGLE),
    ("… and", "check a.wgr", lambda: "x = = 1\n" * 900_000),
    ("… and", "check a.wgr", lambda: lines("", "x += unknown_@\n")(100_000)),
    ("dice in a pool", "roll 100001d6", str),
    ("sides on a die", "roll d1000001", str),
    ("items in a list", "roll '[i for i in 1..100001].len()'", str),
    ("rules calling", "odds a.wgr", lambda: "rule f(n: Int) -> Int = if n < 0 then 0 else d2 + f(n + 1)\nf(0)\n"),
    ("steps in one roll", "roll 'x = 0; while x >= 0 { x += 1 }; x'", str),
    ("steps in one roll", "odds 'x = 0; for _ in 1..1000000000000 { x += d6 }; x'", str),
    ("steps in one roll", "odds 'x = 0; for i in 1..1000000000000 { x = i }; x'", str),
    ("steps in one roll", "odds 'x = 1; while x > 0 { x += if d3 == 1 then -1 else 1 }; x'", str),
    ("steps in one roll", "odds 'x = 1; while x > 0 { x += if d2 == 1 then -1 else 1 }; x'", str),
    ("dice in a pool", "odds 'n = 1; while n > 0 { n = (3 * n) d6.count(4+) }; n'", str),
    ("dice in a pool", "odds '1000d1000.extra(2+)'", str),
    ("rolls at a time", "roll d6 --times 100001", str),
    ("dice in all the rolls", "roll 1000d6 --times 100000", str),
    ("steps in all", "roll 'x = 0; for _ in 1..1000000 { x += 1 }; x' --times 100000", str),
    ("values in", "roll '[i for i in 1..1000]' --times 100000", str),
    ("values in", "odds '10000d6.sorted()'", str),
    ("values in", "odds '1000d6.sorted()'", str),
    ("values in", "odds '200d6.sorted() + [d1000000]' --trials 1900000", str),
    ("values in", "odds '100000d6.sorted()' --trials 1000", str),
    ("not asked for", "odds 100000d1000000", str),
    ("not asked for", "odds 100000d1000", str),
    ("not asked for", "odds '50000d6.beats(50000d6)'", str),
    ("not asked for", "odds 100000d100kh50000", str),
    ("not asked for", "odds 'x = 0; for _ in 1..100000 { x += d100 }; x'", str),
    ("limit on work", "odds 'd1000000 * d1000000' --fractions", str),
    ("limit on work", "odds 'd10000 * d10000' --fractions", str),
    ("limit on work", "odds 15000d6 --fractions", str),
    ("limit on work", "odds '100d6.sorted()' --fractions", str),
    ("limit on work", "odds '200d20.beats(200d20)' --fractions", str),
    ("limit on work", "odds '1 / (d500000 + 1000000000000)' --fractions", str),
    ("limit on work", "odds 'x = 0; for _ in 1..5000 { x += d20 }; x' --fractions", str),
    ("4,000,000,000 trials", "odds d6 --trials 4000000001", str),
    ("different outcomes", "odds 'd1000000 * d1000000' --trials 4000000000", str),
    ("cells in a sweep", "sweep 'd6 > a + b' a=1..1001 b=1..1000", str),
    ("combinations of constants", "sweep a.wgr a=1..5001", lambda: "const a = 1\nd6 > a\n"),
    ("figures in a sweep", "sweep a.wgr f a=1..1000 b=1..1000",
     lambda: "rule f(a: Int, b: Int) = (p: d6 + a, q: b, r: a, s: b, t: a)\n"),
    ("cells in a diff", "diff a.wgr h1.wgr f a=1..1000 b=1..101",
     lambda: "rule f(a: Int, b: Int) = d6 + a > b\n"),
    ("modifier lines", "impact a.wgr", lambda: MODIFIERS(2001)),
    ("outcomes in a snapshot", "test a.wgr", lambda: 'test "t" { snapshot d1000000 }\n'),
    ("chances, means", "test a.wgr",
     lambda: 'test "t" { for i in 1..100000 { expect mean(d6 + i) > 0 } }\n'),
    ("faces loaded", "test a.wgr",
     lambda: 'const a = [1 for _ in 1..9999]\ntest "t" { for _ in 1..9999 { dice a } }\n'),
]

# Jobs at or near a limit, which must be answered.
ANSWERS: list[tuple[str, str, Callable[[], str]]] = [
    ("largest file", "check a.wgr", lambda: INCREMENTS(1_142_000)),
    ("deepest house rule", "check h1000.wgr", lambda: "const a = 1\n"),
    ("most modifier lines", "impact a.wgr", lambda: MODIFIERS(2000)),
    ("most rolls", "roll 20d6 --times 100000", str),
    ("widest die", "odds d1000000", str),
    ("long sum", "odds '50000d6 > 175000'", str),
    ("long chain", "odds 'x = 0; while x < 1000000 { x += d6 }; x'", str),
    ("long fractions", "odds 2000d6 --fractions", str),
    ("mean of fractions", "odds '1 / d50000' --fractions", str),
    ("sampled product", "odds 'd1000000 * d1000000'", str),
    ("sampled smaller product", "odds 'd10000 * d10000'", str),
    ("sampled lists", "odds '100d6.sorted()'", str),
    ("sampled growing list", "odds 'a = [1]; for _ in 1..1500 { a += [d6] }; a[d6]' --trials 200", str),
]

# The name, the command, a usual size, and the file. Each is also run at ten times the size.
SCALING: list[tuple[str, str, int, Source]] = [
    ("increments", "odds", 10_000, INCREMENTS),
    ("table", "odds", 2000, TABLE),
    ("table of thresholds", "odds", 2000,
     lines("table t(k: 1..@) {\n| k | v |\n", "| <= @ | ^ |\n", "}\nt(d@)\n")),
    ("grid", "odds", 1000,
     lines("table t(k: 1..@, j: 1..2) {\n| k \\ j | 1 | 2 |\n", "| @ | ^ | d6 |\n", "}\nt(d@, d2)\n")),
    ("match", "odds", 2000, lines("match d@ {\n", "@ => ^\n", "}\n")),
    ("ladder", "odds", 2000, lines("ladder L(k: 1..@) {\n| k | r |\n", "| @ | w@ |\n", "}\nL(d@)\n")),
    ("enum", "odds", 2000, lines("enum E {\n| e | v |\n", "| w@ | @ |\n", "}\nw@.v + d6\n")),
    ("record", "odds", 999, WIDE),
    ("modifiers", "odds", 2000, MODIFIERS),
    ("constants", "odds", 2000, lines("const c0 = 0\n", "const c@ = c^ + 1\n", "c@ + d6\n")),
    ("rules", "odds", 2000,
     lines("x = 0\n", "rule r@(k: Int) = k + @ > d6\nif r@(0) then x = 1\n", "x\n")),
    ("names", "odds", 2000, lines("x0 = d6\n", "x@ = if x^ > 3 then 2 else 5\n", "x@\n")),
    ("loops", "odds", 1000, lines("x = 0\n", "for i@ in 1..2 { x = mod(x + i@ * d2, 3) }\n", "x\n")),
    ("early returns", "odds", 1000,
     lines("rule f(k: Int) {\n", "if k == @ then return ^\n", "0\n}\nf(d6)\n")),
    ("rolls", "odds", 2000, lines("x = 0\n", "x = mod(x + d2, 2)\n", "x\n")),
    ("sums of one roll", "odds", 2000, lines("y = d6\nx = d6\n", "x += y\n", "x\n")),
    ("explosions", "odds --trials 100", 200, lines("x = 0\n", "x += d6!\n", "x\n")),
    ("capped explosions", "odds", 1000, lines("x = 0\n", "x = min(x + d6!, 3)\n", "x\n")),
    ("matched pools", "odds", 1000, lines("x = 0\n", "x = max(x, 2d6.beats(2d6))\n", "x\n")),
    ("explained roll", "roll", 2000, lines("x = 0\n", "x += d6\n", "x\n")),
    ("tests", "test", 500, lines("rule f() = d6\n", 'test "t@" { expect mean(f()) < @ + 3 }\n')),
    ("formatting", "fmt", 2000, TABLE),
    ("sheet", "sheet", 1000, lines("", "rule r@(k: Int) = k + @ > d6\n")),
    ("warnings", "check", 2000, lines("", "x@ = d6\n", "1\n")),
]

# A question about one row of a stat sheet: its rows, and the seconds and megabytes that it may take.
SHEET_GOALS = [(10_000, 0.5, 200), (100_000, 5.0, 2000)]
SHEET_QUESTION = """enum Unit from "a.csv" { save = 7, traits: Tags }
u = unit_77
(u.shots d6).count(>= u.save) + u.range + u.traits.rapid + (if u.side == side_2 then u.c1 else 0)
"""


def stat_sheet(rows: int) -> str:
    """Twenty columns, of the kinds that a designer keeps."""
    plain = range(1, 14)
    header = "Side,Unit,Range,Shots,Save,Traits,Notes," + ",".join(f"C{c}" for c in plain)
    body = (
        f"Side {i % 5},Unit {i},{i % 48} cm,D6+{i % 3},{f'{2 + i % 5}+' if i % 9 else '-'},"
        f'"Trait {chr(65 + i % 26)}, Rapid {i % 4}",See page {i},'
        + ",".join(str(i * c % 997) for c in plain)
        for i in range(1, rows + 1)
    )
    return "\n".join([header, *body])


@dataclass
class Run:
    status: int
    seconds: float
    megabytes: int
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.megabytes:5} MB"


def run(wgr: Path, folder: Path, command: str, source: str) -> Run:
    (folder / "a.wgr").write_text(source)
    with (folder / "output").open("w+", errors="replace") as output:
        child = subprocess.Popen(
            ["sh", "-c", CAPPED, wgr, *shlex.split(command)],
            cwd=folder,
            env={**os.environ, "RAYON_NUM_THREADS": "1"},
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        seconds = usage.ru_utime + usage.ru_stime
        return Run(child.returncode, seconds, usage.ru_maxrss >> 10, output.read(1 << 20))


def report(holds: bool, result: Run, what: str, megabytes: int = MEGABYTES) -> bool:
    holds = holds and result.megabytes <= megabytes
    print(f"{'ok  ' if holds else 'MISS'} {result}  {what}", flush=True)
    if not holds:
        print(f"     exit {result.status}: {result.output.partition(chr(10))[0][:100]}")
    return holds


def main(wgr: Path, word: str, folder: Path) -> bool:
    for layer in range(1, 1002):
        base = f"h{layer - 1}" if layer > 1 else "a"
        (folder / f"h{layer}.wgr").write_text(f'extends "{base}.wgr"\nconst c{layer} = 1\n')
    held = []
    for words, command, text in REFUSALS:
        if word in (what := f"refused: {words}: {command}"):
            result = run(wgr, folder, command, text())
            is_refused = result.status > 0 and words in result.output
            held.append(report(is_refused and result.seconds <= REFUSAL_SECONDS, result, what))
    for name, command, text in ANSWERS:
        if word in (what := f"answered: {name}"):
            result = run(wgr, folder, command, text())
            held.append(report(result.status == 0, result, what))
    for name, command, size, source in SCALING:
        if word in (what := f"scaling: {name}"):
            usual, large = (run(wgr, folder, f"{command} a.wgr", source(n)) for n in (size, 10 * size))
            is_linear = large.seconds <= max(GROWTH * usual.seconds, TOO_QUICK_SECONDS)
            held.append(report(large.status == 0 and is_linear, large, f"{what}, from{usual}"))
    for rows, seconds, megabytes in SHEET_GOALS:
        if word in (what := f"spreadsheet: {rows} rows"):
            (folder / "a.csv").write_text(stat_sheet(rows))
            result = run(wgr, folder, "odds a.wgr", SHEET_QUESTION)
            is_quick = result.status == 0 and result.seconds <= seconds
            held.append(report(is_quick, result, what, megabytes))
    return all(held)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(sys.argv[1]).resolve(), " ".join(sys.argv[2:]), Path(scratch)))
