"""Every speed figure in docs/speed.md, as ratios from one run: python benchmarks/run.py [SECTION ...]

Each section runs in a fresh process. Use a quiet machine.
"""

import compileall
import os
import resource
import subprocess
import sys
import time
from importlib.resources import files
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import simkit as sk

THREE_CLANS = str(files("simkit.games.factions") / "bundled" / "three-clans.toml")
SIX_GUILDS = str(Path(__file__).with_name("six-guilds.toml"))
SIDES = ("lv", "attacker_pool", "defender_pool", "attacker_clout", "defender_clout", "months_held")
LOOPS = {  # the loop, its arguments in order, the measures that it records, trials; then a tuned case and another
    "Claim": ("claims", ("lv", "pool", "clout", "coins"), ("claimed", "days"), 10**6, (25, 7, 12, 2), (14, 5, 6, 0)),
    "Takeover": ("takeovers", SIDES, ("taken", "days"), 10**6, (25, 7, 6, 15, 10, 1), (37, 5, 8, 22, 3, 2)),
    "Realm": (
        "realms",
        ("influence", "offers", "urban_share", "levies"),
        ("influence", "ruled"),
        10**6,
        (45, 12, 0.25, 1),
        (33, 20, 0.5, 2),
    ),
    "Lodge": ("lodges", ("months", "dod", "dod_step"), ("rank", "xp"), 200_000, (60, 0, 2), (36, 1, 1)),
    "War": ("wars", ("map", "rounds"), (), 200_000, (THREE_CLANS, 100), (SIX_GUILDS, 40)),
}


def timed(work, repeats=3):
    """The best time of `work(seed)`, and its last answer."""
    times = []
    for seed in range(1, repeats + 1):
        start = time.perf_counter()
        answer = work(seed)
        times.append(time.perf_counter() - start)
    return min(times), answer


def one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def race(name, case, compiled, trials=None):
    import loops

    loop, parameters, measures, usual_trials, *_ = LOOPS[name]
    arguments, trials = case, trials or usual_trials
    if name == "War":
        arrays, first = loops.read_map(case[0])
        arguments, measures = (case[1], *arrays), (f"survives.{first}", "rounds")

    def by_loop(function, rng, count):
        out = np.zeros((count, 2), np.int16)
        function(rng, out, *arguments)
        return out

    def by_simkit(seed, count=trials):
        model = getattr(sk, name)(**dict(zip(parameters, case, strict=True)))
        result = sk.simulate(model, count, seed, workers=1, progress=False)
        return np.array([result.mean(measure) for measure in measures])

    by_loop(compiled[loop], np.random.default_rng(0), 10), by_simkit(0, 1000)
    plain, _ = timed(lambda seed: by_loop(getattr(loops, loop), Random(seed), trials // 500))
    theirs, out = timed(lambda seed: by_loop(compiled[loop], np.random.default_rng(seed), trials))
    ours, means = timed(by_simkit)
    errors = (abs(means - out.mean(axis=0)) / np.maximum(out.std(axis=0) * (2 / trials) ** 0.5, 1e-9)).max()
    shown = ", ".join(Path(value).stem if isinstance(value, str) else str(value) for value in case)
    print(
        f"{name}({shown}): {ours / trials * 1e9:.0f} ns a trial, {theirs / ours:.1f}x the compiled loop, "
        f"{500 * plain / ours:.0f}x plain Python; answers {errors:.1f} standard errors apart"
    )


def against_loops():
    import loops

    one_core()
    compiled = loops.compiled()
    for name, (*_, tuned, other) in LOOPS.items():
        race(name, tuned, compiled)
        race(name, other, compiled)
    with TemporaryDirectory() as folder:
        race("War", (wide_map(Path(folder, "12-factions-200-nodes.toml")), 40), compiled, 10_000)


def designers_games():
    """The time includes reading the rules, as a designer's first run does."""
    import shapes

    one_core()
    for kind in shapes.GAMES:
        name, trials = next(iter(kind().measures())), 1_000_000
        plain, _ = timed(lambda seed, kind=kind: shapes.plain_loop(kind(), 5000, seed))
        ours, _ = timed(lambda _, k=kind, n=trials, m=name: sk.simulate(k(), n, workers=1, progress=False).mean(m), 1)
        print(f"{kind.__name__}: {ours / trials * 1e9:.0f} ns a trial, {plain / 5000 / (ours / trials):.0f}x its loop")


def wide_map(path, factions=12, columns=20, rows=10):
    """A square grid, cut into a block for each faction."""
    lines = [
        f"[factions.F{n}]\nstrength = {6 + n % 5}\nbonds = {{ F{(n + 1) % factions} = 4 }}" for n in range(factions)
    ]
    for x, y in product(range(columns), range(rows)):
        links = [f"N{x + 1}x{y}"] * (x + 1 < columns) + [f"N{x}x{y + 1}"] * (y + 1 < rows)
        owner = x * 4 // columns + 4 * (y * (factions // 4) // rows)
        lines.append(f"[nodes.N{x}x{y}]\nowner = 'F{owner}'\nresources = {1 + x * y % 3}\nlinks = {links}")
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)


def against_icepool():
    import pandas  # noqa: F401  (imports are not timed)
    import with_icepool

    one_core()
    sk.sweep, sk.Takeover  # noqa: B018
    for pools, grid in [
        ((7, 6), {"lv": range(5, 45, 5), "months_held": range(3), "attacker_clout": (0, 10, 20)}),
        ((4, 9), {"lv": range(3, 34, 6), "months_held": range(2), "attacker_clout": (5, 17, 29)}),
    ]:
        exact_race(with_icepool.takeover, pools, grid)


def exact_race(takeover, pools, grid):
    theirs, answers = timed(lambda _: [takeover(*pools, *point) for point in product(*grid.values())], 1)
    model = sk.Takeover(attacker_pool=pools[0], defender_pool=pools[1])
    ours, table = timed(lambda _: sk.sweep(model, grid, "exact", workers=1), 1)
    gap = abs(table[table.measure != "rolls"]["mean"].to_numpy() - np.ravel(answers)).max()
    print(f"pools {pools}, {len(answers)} points: {ours * 1e3:.0f} ms, {theirs / ours:.0f}x icepool; within {gap:.0e}")


def start_up():
    def whole_process(*command):
        return timed(lambda _: subprocess.run(command, check=True, capture_output=True), 7)[0]

    compileall.compile_dir(Path(sk.__file__).parent, quiet=1)  # as installing does, and has done for pandas
    pandas = whole_process(sys.executable, "-c", "import pandas")
    for model in ("takeover", "claim", "realm", "lodge", "war"):
        ours = whole_process(Path(sys.executable).with_name("simkit"), "run", model)
        print(f"simkit run {model}: {ours:.2f} s, {ours / pandas:.2f}x the time of importing pandas")


def cores():
    for model, trials in [(sk.Takeover(), 100_000_000), (sk.Lodge(), 5_000_000)]:
        one, two = (
            timed(lambda _, w=w, m=model, n=trials: sk.simulate(m, n, 0, w, progress=False), 1)[0] for w in (1, 2)
        )
        print(f"{model!r}, {trials:,} trials: {one:.1f} s on one core, {one / two:.2f}x as fast on two")


def small_points():
    one_core()
    pools = {"attacker_pool": range(3, 13), "defender_pool": range(4, 9)}
    small_sweep(sk.Takeover(), {"lv": range(1, 41), **pools, "attacker_clout": range(0, 25, 5)})
    small_sweep(sk.Claim(), {"lv": range(1, 41), "pool": range(3, 13), "clout": range(25)})


def small_sweep(model, grid):
    quiet = {"workers": 1, "progress": False}
    points = [model.replace(dict(zip(grid, point, strict=True))) for point in list(product(*grid.values()))[::503]]
    for trials in (100, 1000, 10_000):
        sweep, _ = timed(lambda seed, n=trials: sk.sweep(model, grid, "simulate", trials=n, seed=seed, **quiet), 2)
        # The grid's games differ in length, so the batch is timed at a spread of its points.
        size = 10_000 * trials
        batch = np.mean([timed(lambda _, p=p, n=size: sk.simulate(p, min(n, 10**7), **quiet), 1)[0] for p in points])
        batch *= max(1, size / 10**7)
        print(f"{model!r}, 10,000 points of {trials:,} trials: {sweep:.2f} s, {sweep / batch:.1f}x one batch")


def solving():
    one_core()
    seconds, _ = timed(lambda _: [sk.solve(sk.Lodge()).mean("rank")], 1)
    print(f"solve(Lodge()), 60 months: {seconds:.1f} s")


def memory():
    for model, small in [(sk.Takeover(), 10**6), (sk.Lodge(), 10**6), (sk.War(), 10**6)]:
        peaks = []
        for trials in (small, (100 if isinstance(model, sk.Takeover) else 10) * small):
            command = [sys.executable, __file__, "--peak", type(model).__name__, str(trials)]
            peaks.append(
                f"{subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()} MB at {trials:,}"
            )
        print(f"{model!r}: peak {' and '.join(peaks)} trials")


def peak(name, trials):
    sk.simulate(getattr(sk, name)(), int(trials), workers=1, progress=False)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10))


SECTIONS = {
    "loops": against_loops,
    "own-games": designers_games,
    "icepool": against_icepool,
    "start-up": start_up,
    "cores": cores,
    "points": small_points,
    "solve": solving,
    "memory": memory,
}

if __name__ == "__main__":
    asked = sys.argv[1:]
    if asked[:1] == ["--peak"]:
        peak(*asked[1:])
    elif set(asked) - set(SECTIONS):
        sys.exit(f"The sections are: {', '.join(SECTIONS)}")
    elif len(asked) == 1:
        SECTIONS[asked[0]]()
    else:
        for section in asked or SECTIONS:
            print(f"\n{section}", flush=True)
            subprocess.run([sys.executable, __file__, section], check=True)
