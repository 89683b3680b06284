"""Scripted months for a lodge."""

import simkit as sk

BLANK, CLUB, HEART, JOKER = "blank", "Club", "Heart", "Joker"


def month(total, income=0, research=0, cards=(BLANK,) * 5, **others):
    """A month's rolls, as successes and raises. `total` is the five fights', or a list with each one's."""
    fights = total if isinstance(total, list) else [total // 5 + (n < total % 5) for n in range(5)]
    extra = {label.replace("_", " "): [result] for label, result in others.items()}
    return {"Income": [income], "Research": [research], "card": list(cards), "Fighting": fights, **extra}


def played(months, /, **parameters):
    """The story of these months; a number stands for a month with that total. The lodge starts with 1 Income."""
    script = {}
    for rolls in months:
        for label, results in (month(rolls) if isinstance(rolls, int) else rolls).items():
            script.setdefault(label, []).extend(results)
    return sk.replay(sk.Lodge(**{"months": len(months), "treasury": 1, **parameters}), script)


def ends(months, names, /, **parameters):
    measures = played(months, **parameters).measures
    return tuple(measures[name] for name in names.split())


def modifiers(story, label="Fighting"):
    """The modifier of each roll with this label, as the narration names its die."""

    def walk(events):
        for event in events:
            if event.label == label:
                yield int((event.text.split(")")[0].split(", ") + ["0"])[1])
            yield from walk(event.inside)

    return list(walk(event for turn in story.turns for event in turn.events))
