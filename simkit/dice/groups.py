"""One group of dice in notation, such as `4d6r1dl1`: its letters, its die and its words."""

import re
from dataclasses import dataclass, field

import numpy as np

from simkit.dice.die import Array, Die
from simkit.dice.keeping import Effort, kept, kept_ranks
from simkit.dice.rerolls import exploded, face_value, rerolled
from simkit.dice.scanner import COMPARISON, COMPARISONS, Scanner, number
from simkit.dice.standard import MAX_DICE, MAX_SIDES, d
from simkit.errors import InputError

_FUDGE = Die([-1, 0, 1], [1, 1, 1], "dF")
_D66 = Die([10 * tens + units for tens in range(1, 7) for units in range(1, 7)], np.ones(36), "d66")

_DICE = r"(\d*) ?d ?(\d+|%|f)"
_TARGET = rf"(?P<target>(?P<sign>{COMPARISON})(?P<signed>-?\d+)| ?(?P<face>\d+))"
_REROLL = rf" ?(?P<kind>ro|rr|r){_TARGET}"
_EXPLODE = rf" ?(?P<kind>!!|!|explode|compound){_TARGET}?"
_COUNT = rf" ?cs{_TARGET}"
_END = "highest|lowest|best|worst"
_CUTS = (
    rf" ?(?P<verb>keep|drop)(?: the)? ?(?P<many>\d+) ?(?P<end>{_END})?",
    rf" ?(?P<verb>keep|drop)(?: the)? ?(?P<end>{_END}) ?(?P<many>\d*)",
    r" ?(?P<verb>k|d(?=[hl]))(?P<end>[hl]?)(?: ?(?P<many>\d+))?",
    r"(?P<verb>d)(?P<end>)(?P<many>\d+)",  # with a space before it, this is a die that lacks its plus sign
)


@dataclass(frozen=True)
class _Target:
    """The faces that a modifier picks out."""

    sign: str
    face: int

    def __call__(self, faces: Array) -> Array:
        return COMPARISONS[self.sign][0](faces, self.face).astype(np.int64)

    def __str__(self) -> str:
        face = self.face + {">": 1, "<": -1}.get(self.sign, 0)
        return f"{face}" + {">": " or more", "<": " or less"}.get(self.sign[0], "")


def _target(found: re.Match[str]) -> _Target:
    return _Target(found["sign"] or "=", number(found["signed"] or found["face"]))


@dataclass
class Group:
    """Dice of one kind. They are rerolled, then exploded, then kept or dropped, and then added or counted."""

    count: int
    single: Die
    kind: str
    rerolls: list[_Target] = field(default_factory=list)
    once: bool = False
    explodes_on: int | None = None
    compounds: bool = False
    cuts: list[slice] = field(default_factory=list)
    cut_words: list[str] = field(default_factory=list)
    success: _Target | None = None

    def die(self, effort: Effort) -> Die:
        single, explodes_on, score = self.single, self.explodes_on, self.success or face_value
        if self.rerolls:
            single = rerolled(single, np.any([bad(single.values) for bad in self.rerolls], axis=0), self.once)
        if explodes_on is not None and self.compounds:
            single, explodes_on = exploded(single, explodes_on), None
        if self.cuts:
            return kept(single, self.count, self.cuts, score, explodes_on, effort)
        if explodes_on is not None:
            single = exploded(single, explodes_on, score)
        elif self.success:
            single = single.read_as(score(single.values))
        return single if self.count == 1 else single.times(self.count)

    def words(self) -> str:
        dice = self.kind.format("a die" if self.count == 1 else f"{self.count} dice")
        steps = []
        if self.rerolls:
            often = "once, and the new face stands" if self.once else "until it shows something else"
            steps.append(f"a die that shows {' or '.join(map(str, self.rerolls))} is rerolled {often}")
        if self.explodes_on is not None:
            face = f"{self.explodes_on}{' or more' * (self.explodes_on < int(self.single.values[-1]))}"
            effect = "rolls again and adds to the same die" if self.compounds else "adds a further die"
            steps.append(f"each {face} {effect}, without limit")
        if self.cuts:
            steps.append(", then ".join(self.cut_words))
        if self.success:
            dice = f"the count of faces that show {self.success} on {dice}"
        elif self.count != 1:
            dice = f"the total of {dice}"
        return f"{dice} ({'; '.join(steps)})" if steps else dice


def read_group(text: Scanner) -> Group | None:
    """The dice that come next in the text, if any do."""
    start = text.at
    if not (found := text.take(_DICE)):
        return None
    count, sides = number(found[1] or "1"), found[2].replace("%", "100")
    if count > MAX_DICE or (sides != "f" and not 1 <= number(sides) <= MAX_SIDES):
        raise InputError(f"It rolls {found[0]}. Use up to {MAX_DICE} dice of 1 to {MAX_SIDES:,} sides.")
    if sides == "f":
        group = Group(count, _FUDGE, "{} with the Fudge faces -1, 0 and 1")
    elif sides == "66" and not found[1]:
        group = Group(count, _D66, "two dice with 6 sides read as tens and units (11 to 66)")
    else:
        group = Group(count, d(int(sides)), f"{{}} with {int(sides)} side{'s' * (int(sides) > 1)}")
    while _read_reroll(text, group) or _read_explosion(text, group, start):
        pass
    cuts_from = text.at
    while _read_cut(text, group):
        pass
    if counted := text.take(_COUNT):
        group.success = _target(counted)
    if late := text.take(_REROLL) or text.take(_EXPLODE):
        if late.start() == cuts_from or (group.explodes_on is not None and late.re.pattern == _EXPLODE):
            raise InputError("Dice explode in one way only. Write one ! or one !!.")
        ordered = late[0].strip() + text.text[cuts_from : late.start()]
        raise text.ambiguous(cuts_from, late.end(), {ordered: "to roll again before keeping and counting"})
    return group


def _strict_refused(text: Scanner, found: re.Match[str]) -> _Target:
    """Some rollers read < and > in a reroll or an explosion as <= and >=."""
    target = _target(found)
    if target.sign in ("<", ">"):
        both = (_Target(f"{target.sign}=", target.face + shift) for shift in (0, 1 if target.sign == ">" else -1))
        raise text.ambiguous(*found.span("target"), {f"{one.sign}{one.face}": f"for {one}" for one in both})
    return target


def _read_reroll(text: Scanner, group: Group) -> bool:
    if not (found := text.take(_REROLL)):
        return False
    target, once = _strict_refused(text, found), found["kind"] == "ro"
    if group.rerolls and once != group.once:
        raise InputError("It mixes two kinds of reroll. Use r (until the face is gone) or ro (once) throughout.")
    if not target(group.single.values).any():
        raise InputError(f"It rerolls {target}, which these dice never show. Name one of their faces.")
    group.rerolls.append(target)
    group.once = once
    return True


def _read_explosion(text: Scanner, group: Group, start: int) -> bool:
    if group.explodes_on is not None or not (found := text.take(_EXPLODE)):
        return False
    if group.single is _FUDGE:
        raise InputError("Fudge dice have no top face that explodes. Leave out the '!'.")
    top = int(group.single.values[-1])
    group.compounds = found["kind"] in ("!!", "compound")
    if found["sign"] and "!" in found["kind"] and not re.match(" ?[a-z]", text.text[text.at :]):
        dice, test = text.text[start : found.start("target")], found["target"]
        spellings = {f"({dice}){test}": "to compare the total", f"{dice}cs{test}": "to count such dice"}
        if "<" not in test:
            word = "compound" if group.compounds else "explode"
            spellings[f"{dice.rstrip('! ')} {word}>={found['signed']}"] = "to roll such dice again"
        raise text.ambiguous(start, text.at, spellings)
    target = _strict_refused(text, found) if found["target"] else _Target("=", top)
    if target.sign != ">=" and (target.sign == "<=" or target.face != top):
        raise InputError(f"Only the highest faces can explode. Write ! for {top}, or explode>={top - 1} for more.")
    group.explodes_on = target.face
    return True


def _read_cut(text: Scanner, group: Group) -> bool:
    if not (found := next(filter(None, map(text.take, _CUTS)), None)):
        return False
    keeps, many = found["verb"][0] == "k", number(found["many"] or "1")
    highest = found["end"][0] in "hb" if found["end"] else keeps
    left, verb = len(kept_ranks(group.count, group.cuts)), "keep" if keeps else "drop"
    if not 0 < (many if keeps else left - many) <= left:
        raise InputError(f"It would {verb} {many} of {left} dice. At least one must be kept, and at most all.")
    if keeps:
        group.cuts.append(slice(many) if highest else slice(-many, None))
    else:
        group.cuts.append(slice(many, None) if highest else slice(-many or None))
    group.cut_words.append(f"{verb} the {'highest' if highest else 'lowest'}{f' {many}' * (many != 1)}")
    return True
