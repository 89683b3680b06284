"""The solving driver. The rules run once per distinct position; chances then flow along the links that they gave."""

from collections.abc import Collection, Iterator

import numpy as np

from simkit.engine.grouping import added_up, ranges
from simkit.engine.positions import Positions, columns_of
from simkit.engine.program import Program, Snapshot, joined
from simkit.engine.split import Budget, Overflow, split
from simkit.errors import TooLarge
from simkit.model import Array
from simkit.model.state import arrays, fields, tallies

NEGLIGIBLE = 1e-16
_STEP_WORK = 3000
_MOST_FLOWING = 250_000
_MOST_ROWS = 2_000_000
_MOST_POSITIONS = 1_200_000
_MOST_LINKS = 6_000_000


class _Links:
    """Where one phase leads. Position p has the links `first[p]` to `first[p] + count[p]`; none means not yet run."""

    def __init__(self, gains: list[Array]) -> None:
        self.first = self.count = np.zeros(0, np.intp)
        self.target = np.zeros(0, np.int32)
        self.chance = np.zeros(0)
        self.gains = gains


class Chain:
    """The positions of a program and the links between them, found as chance reaches them.

    The tallies in `carried` travel beside the positions, so rules never run again for another tally value. With
    `carried=None` all tallies are part of the position, as `walk` needs. `alike` names, for each point, the point
    whose positions it shares (see `Program.sharing`).
    """

    def __init__(
        self, program: Program, carried: Collection[str] | None, budget: Budget, alike: Array | None = None
    ) -> None:
        self.program, self.budget = program, budget
        start = program.start(np.arange(program.points))
        self._carried = {name: arrays(start)[name] for name in tallies(start) if name in (carried or ())}
        identity = arrays(start) if carried is None else fields(start)
        self.positions = [Positions(start, identity) for _ in program.phase_names]
        self._links = [_Links([column[:0] for column in columns_of(self._carried)]) for _ in program.phase_names]
        self._done = np.zeros(0, bool)
        self._at_once = 1 << 14
        self.truncated = np.zeros(program.points, bool)
        """By point: whether a folded tail or a negligible chance was left out, so that 0 may not mean never."""
        self.starts = self.positions[0].number(start, np.arange(program.points) if alike is None else alike)

    def done(self) -> Array:
        """For each position at the start of a turn, whether the game is over."""
        positions = self.positions[0]
        if len(self._done) < len(positions):
            new = np.arange(len(self._done), len(positions))
            game = self.program.at(positions.point[new])
            self._done = np.append(self._done, self.program.done(game, positions.state(new, {}), len(new)))
        return self._done

    def explored(self, phase: int) -> Array:
        """The positions from which this phase has been run."""
        return self._links[phase].count.nonzero()[0]

    def flow(self, every_turn: bool = False) -> Iterator[Snapshot]:
        """The chance of each ending, which comes last. With `every_turn`, the rows still in play come first."""
        rows = [self.starts, *columns_of(self._carried)]
        mass, ended = np.ones(len(self.starts)), []
        for turn in range(self.program.last_turn + 1):
            done = self.done().take(rows[0])
            if turn == self.program.last_turn:
                ended.append(self._snapshot(rows, mass, turn, ~done & self.program.open_ended))
                break
            if done.any():
                ended.append(self._snapshot([column[done] for column in rows], mass[done], turn, False))
                rows, mass = [column[~done] for column in rows], mass[~done]
            if every_turn and len(mass):
                playing = self._snapshot(rows, mass, turn, False)
                playing.over = False
                yield playing
            rows, mass = self._turn(rows, mass, NEGLIGIBLE)
            if not len(mass):
                break
        if ended:
            yield joined(ended)

    def survey(self, starts: Array, negligible: float) -> None:
        """Run the rules from every position that these starts reach with more than a negligible chance."""
        rows, mass = added_up([starts], None)
        for _ in range(self.program.last_turn):
            playing = ~self.done().take(rows[0])
            known = sum(map(len, self.positions))
            rows, mass = self._turn([rows[0][playing]], mass[playing], negligible)
            if not len(mass) or (known == sum(map(len, self.positions)) and self._is_closed()):
                return

    def _is_closed(self) -> bool:
        explored = sum(np.count_nonzero(links.count) for links in self._links)
        return bool(explored + self.done().sum() == sum(map(len, self.positions)))

    def _turn(self, rows: list[Array], mass: Array, negligible: float) -> tuple[list[Array], Array]:
        for phase in range(len(self.positions)):
            if len(mass) and mass.min() < negligible:
                kept = mass >= negligible
                self.truncated[self.positions[phase].point.take(rows[0][~kept])] = True
                rows, mass = [column[kept] for column in rows], mass[kept]
            if len(mass):
                rows, mass = self._step(phase, rows, mass)
        return rows, mass

    def _snapshot(self, rows: list[Array], mass: Array, turn: int, unfinished: Array | bool) -> Snapshot:
        state, gains = self.positions[0].values(rows[0]), iter(rows[1:])
        for name, start in self._carried.items():
            entries = [next(gains) for _ in range(start[..., 0].size)]
            state[name] = np.array(entries).reshape(*start.shape[:-1], len(mass))
        point = self.positions[0].point.take(rows[0])
        return Snapshot(state, point, np.full(len(mass), turn), np.full(len(mass), unfinished), weight=mass)

    def _step(self, phase: int, rows: list[Array], mass: Array) -> tuple[list[Array], Array]:
        links = self._links[phase]
        if unseen := len(self.positions[phase]) - len(links.count):
            blank = np.zeros(unseen, np.intp)
            links.first, links.count = np.append(links.first, blank), np.append(links.count, blank)
        count = links.count.take(rows[0])
        if not count.all():
            self._explore(phase, added_up([rows[0][count == 0]], None)[0][0].astype(np.intp))
            count = links.count.take(rows[0])
        total = int(count.sum())
        self.budget.spend(_STEP_WORK + total * (1 + len(rows)))
        pieces = []
        stride = max(1, len(mass) * _MOST_FLOWING // total)
        for low in range(0, len(mass), stride):
            part = slice(low, low + stride)
            times = count[part]
            link = ranges(links.first.take(rows[0][part]), times)
            columns = [links.target.take(link, mode="wrap")]
            for had, gain in zip(rows[1:], links.gains, strict=True):
                columns.append(gain.take(link, mode="wrap"))
                columns[-1] += had[part].repeat(times)
            pieces.append(added_up(columns, mass[part].repeat(times) * links.chance.take(link, mode="wrap")))
            if sum(len(piece[1]) for piece in pieces) > _MOST_ROWS:
                raise TooLarge("it has too many distinct positions")
        if len(pieces) == 1:
            return pieces[0]
        columns = [np.concatenate(parts) for parts in zip(*(piece[0] for piece in pieces), strict=True)]
        return added_up(columns, np.concatenate([piece[1] for piece in pieces]))

    def _explore(self, phase: int, numbers: Array) -> None:
        here, there = self.positions[phase], self.positions[(phase + 1) % len(self.positions)]
        links, found = self._links[phase], []
        held = len(links.target)
        while len(numbers):
            batch = numbers[: self._at_once]
            blank = {n: np.zeros((*a.shape[:-1], len(batch)), a.dtype) for n, a in self._carried.items()}
            point = here.point.take(batch)
            try:
                leaves = split(self.program, phase, here.state(batch, blank), point, self.budget)
            except Overflow:
                if len(batch) == 1:
                    raise
                self._at_once = max(1, len(batch) // 4)
                continue
            numbers = numbers[len(batch) :]
            self.truncated[point[leaves.folded]] = True
            known = len(there)
            target = there.number(leaves.state, point.take(leaves.origin))
            self.budget.spend(30 * (len(there) - known))
            gains = columns_of({name: arrays(leaves.state)[name] for name in self._carried})
            (origin, *columns), chance = added_up([leaves.origin, target.astype(np.int32), *gains], leaves.chance)
            count = np.bincount(origin, minlength=len(batch))
            links.first[batch], links.count[batch] = held + count.cumsum() - count, count
            held += len(chance)
            found.append([chance, *columns])
            if len(there) > _MOST_POSITIONS or held > _MOST_LINKS:
                raise TooLarge("it has too many distinct positions")
        merged = zip([links.chance, links.target, *links.gains], *found, strict=True)
        links.chance, links.target, *links.gains = map(np.concatenate, merged)
