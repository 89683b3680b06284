"""Writes random games in ordinary Python, for holding every driver to the plain one."""

from random import Random

HEAD = """
import math
import numpy as np
import simkit as sk

TABLE = {1: 0, 2: 3, 3: -1, 4: 2}
NEXT = {"calm": "tense", "tense": "war", "war": "calm"}
LADDER = [5, 1, 4, 2, 8]

def clamp(value, low=-9, high=40):
    if value < low:
        return low
    return high if value > high else value

@sk.compound("lead", "tie")
def opposed(roll, bonus):
    ours, theirs = roll("ours", "d3") + bonus, roll("theirs", "d3")
    return max(ours - theirs, 0), ours == theirs

class Base(sk.Model):
    p: int = 2
    q: int = 1

    def start(self):
        return {"a": self.p, "b": 0, "f": 0.5, "flag": False, "mood": "calm", "hp": [3, self.q, 5], "bag": [],
                "gold": {"x": 1, "y": 2}, "deck": sk.Deck([0, 1, 1, 2]), "total": 0}

    def bump(self, s, amount):
        s.b += amount
        return s.b

    def done(self, s):
        return s.b > 30

    def turn_limit(self):
        return TURNS

    def measures(self):
        return {
            "a": sk.Measure("a"), "f": sk.Measure("f"), "flag": sk.Measure("flag"), "total": sk.Measure("total"),
            "rest": sk.Measure("rest", lambda s: s.b + 7 * s.turns
                + sum((i + 2) * x for i, x in enumerate([*s.hp, *s.bag]))
                + 11 * len(s.mood) + 13 * s.gold["x"] - s.gold["y"] + 17 * len(s.deck)),
        }

class Game(Base):
    def bump(self, s, amount):
        return super().bump(s, amount if amount < 3 else 1)

    def turn(self, s, roll):
        x, y, items, alias = s.a, 1, [1, s.b], s.hp
"""

NUMBERS = [
    "x", "y", "s.a", "s.b", "self.p", "self.q", "0", "1", "2", "-3", "s.hp[1]", "len(items)", "len(s.bag)", "s.turns",
    's.gold["x"]', 'roll("a", "d3")', 'roll("b", "d2")', 'roll("a", "d4-2")',
]  # fmt: skip
FORMS = {
    "N": [
        "(<N> + <N>)", "(<N> - <N>)", "(<N> * <N>)", "(<N> // (<N> or 2))", "(<N> % 3)", "-<N>", "abs(<N>)", "<N> ** 2",
        "(<N> % (abs(<N>) + 1))", "min(<N>, <N>)", "max(<N>, <N>, <N>)", "(<N> if <B> else <N>)", "(<B> + <B>)",
        "(<N> and <N>)", "(<N> or <N>)", "sum(<L>)", "len(<L>)", "max(<L>, default=0)", "LADDER[<N> % 5]",
        "min(<L>, key=lambda v: v % 3, default=<N>)", "TABLE.get(<N>, 7)", "TABLE[<N> % 4 + 1]", "s.hp[<N> % 3]",
        "s.hp[-1 - <N> % 3]", "round(<F>)", "math.floor(<F>)", "math.ceil(<N> / 2)", "int(<F>)", "clamp(<N>)",
        "(y := <N>)", "<L>.count(<N>)", "self.bump(s, <N> % 5)", "sum(v for v in <L> if v > <N>)", "len(<W>)",
        "next((v for v in <L> if v % 2), <N>)", 'roll("f", f"d{<N> % 3 + 1}")', 'roll("c", sk.dice.d(<N> % 2 + 2))',
        'roll("w", "d3", when=<B>)', 'roll("o", opposed(<N> % 3)).lead', "np.where(<B>, <N>, <N>)", "s.hp.sum()",
        "np.maximum(<N>, <N>)", "np.clip(<N>, -2, 4)", "len(set(<L>))", "math.gcd(<N>, 6)", "divmod(<N>, 4)[1]",
        "(<N>, <N>)[<B>]", "max((<N>, <N>), (<N>, 1))[1]", "(<N> & 6)", "(1 << <N> % 4)", "s.hp.argmax()",
        "(6 // z if (z := <N>) else 0)", "sum(a * b for a, b in zip(<L>, <L>))", "clamp(<N>, high=<N> % 4)",
        's.gold["x" if <B> else "y"]', "len({v % 3: v for v in <L>})", 'roll(f"n{<N> % 2}", "d2")',
        "len(str(<N>))", "sum(map(abs, <L>))", "{1: 5, y: 6}.get(<N>, 0)",
    ],
    "B": [
        "(<N> < <N>)", "(<N> >= <N>)", "(<N> == <N>)", "(<N> != <N>)", "(0 <= <N> < <N>)", "(not <N>)", "s.flag",
        "(<B> and <B>)", "(<B> or <B>)", "(<B> & <B>)", "(<B> | <B>)", "(~<B>)", "(<N> in <L>)",
        "(<N> in (1, 3, 4, 9))",
        "any(v > <N> for v in <L>)", "all(<B> for _ in range(2))", '(<W> == "war")', '(<W> in ("calm", "war"))',
        "(<F> > <N>)", "bool(<L>)", "((<N>, <N>) < (<N>, <N>))", "(<L> == <L>)", "(s.hp > <N>).any()", "<B>.any()",
        'roll("p", sk.dice.chance(0.25))', "(<N> in range(1, <N> % 6, 2))", "<W>.startswith('t')", "(<N> in TABLE)",
    ],
    "F": ["s.f", "(<N> / 2)", "(<F> * 0.5)", "(<F> + <N>)", "max(<F>, 0.0)", "math.sqrt(abs(<N>))", "(<F> // 1.5)"],
    "W": ["s.mood", '"war"', "NEXT[<W>]", "(<W> if <B> else <W>)", '["calm", "tense"][<B>]'],
    "L": [
        "items", "list(s.hp)", "list(s.bag)", "[<N>, <N>]", "[v + 1 for v in <L> if v != <N>]", "sorted(<L>)",
        "sorted(<L>, reverse=True)[:2]", "sorted(<L>, key=lambda v: v % 2)", "(<L> + <L>)[:4]", "<L>[1:]", "<L>[-2:]",
        "<L>[::-1]", "<L>[: <N> % 3]", "list(range(<N> % 4))", '[roll("l", "d2") for _ in range(<N> % 3)]',
        'roll("h", sk.dice.faces(3, <N> % 3))', "([<N>] * (<N> % 3))", "list(reversed(<L>))", "(<L> if <B> else <L>)",
        "sorted(set(<L>))",
    ],
}  # fmt: skip
LEAVES = {"N": NUMBERS, "B": ["s.flag", "(x > y)", "(s.a == 2)"], "F": ["s.f", "1.5"], "W": ["s.mood"], "L": ["items"]}
SIMPLE = [
    "x = <N> % 50", "y = clamp(<N>)", "x, y = y, x", "s.a = clamp(<N>)", "s.b += <N> % 4", "s.total += <N> % 9",
    "s.total -= <B>", "s.f = <F> % 8", "s.flag = <B>", "s.mood = <W>", "s.hp[<N> % 3] = <N> % 9", "alias[0] -= <B>",
    "s.hp = np.maximum(s.hp - <N> % 2, 0)", "items = <L>[:4]", "if len(items) < 5: items.append(<N> % 20)",
    "if len(s.bag) < 3: s.bag.append(<N> % 4)", "if s.bag: x = s.bag.pop(0)", "if items: y = items[<N> % len(items)]",
    "if 1 in s.bag: s.bag.remove(1)", 's.gold["x" if <B> else "y"] += 1', "items.sort()", "s.a = 12 // x",
    'if s.deck: s.a += roll("card", s.deck)', "if <B>: s.deck.reshuffle()", "if <B>: return",
    "x, *items = <N> % 7, 2, y",
    "if len(items) < 4: items.insert(<N> % 3, 2)", "s.hp[0], s.hp[2] = s.hp[2], s.hp[0]", "s.total += x * 10**15",
]  # fmt: skip


def expression(text, random, depth):
    while (start := next((at for at in range(len(text)) if text[at : at + 3] in _HOLES), -1)) >= 0:
        kind = text[start + 1]
        forms = FORMS if depth > 0 and random.random() < 0.7 else LEAVES
        text = text[:start] + expression(random.choice(forms[kind]), random, depth - 1) + text[start + 3 :]
    return text


_HOLES = {f"<{kind}>" for kind in FORMS}


def block(random, depth, in_loop=False):
    return [line for _ in range(random.randint(1, 3)) for line in statement(random, depth, in_loop)]


def statement(random, depth, in_loop):
    def under(head, is_loop=in_loop):
        return [expression(head, random, 2), *(f"    {line}" for line in block(random, depth - 1, is_loop))]

    kind = random.randrange(14) if depth else 13
    if kind < 3:
        return under("if <B>:") + under("elif <N>:") * (kind == 1) + under("else:") * (kind > 0)
    if kind == 3:
        head = random.choice(["for y in <L>[:3]:", "for x in range(<N> % 3):", "for y, x in enumerate(s.hp):"])
        return under(head, True) + under("else:") * random.randrange(2)
    if kind == 4:
        head, *body = under(f"while (n{depth} := n{depth} + 1) < 6 and roll('again', 'd3') == 1:", True)
        return [f"n{depth} = 0", head, *body, *under("else:") * random.randrange(2)]
    if kind == 5:
        subject, cases = random.choice(
            [
                ("<N>", ["0", "1 | 2", "int(y) if y < 0", "_"]),
                ("<B>", ["True", "False"]),
                ("<W>", ['"war"', "_"]),
                ("<L>", ["[]", "[x]", "[x, *_, y]"]),
                ("<N>, <B>", ["(1, _)", "(x, True)"]),
            ]
        )
        lines = [f"    {line}" for case in cases for line in under(f"case {case}:")]
        return [expression(f"match {subject}:", random, 2), *lines]
    if kind == 6 and in_loop:
        return [expression(f"if <B>: {random.choice(['break', 'continue'])}", random, 2)]
    return [expression(random.choice(SIMPLE), random, random.randint(1, 3))]


def random_game(seed):
    """A model class and its source. Some rules fail in some trials, as designers' rules do."""
    random = Random(seed)
    while True:
        body = block(random, 2) + block(random, 1) + ["s.total += x % 5 + y % 3 + len(items)"]
        source = HEAD.replace("TURNS", str(random.randint(1, 3))) + "".join(f"        {line}\n" for line in body)
        try:
            code = compile(source, f"<game {seed}>", "exec")
        except SyntaxError:  # a walrus may not stand in every place
            continue
        exec(code, names := {"__name__": "random_game"})
        return names["Game"], source
