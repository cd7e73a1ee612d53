"""What `inspect` prints: how a model was trained, its weights, and the reasons for one answer."""

from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from rich.table import Table
from rich.text import Text

from rosenblatt.engine.settings import Settings
from rosenblatt.features.transform import Feature
from rosenblatt.model.explanation import (
    Contribution,
    Explanation,
    class_weights,
    features_of,
    influence,
    strongest,
)
from rosenblatt.model.model import Model
from rosenblatt.tracing import spell
from rosenblatt.views.console import count, out, safe, say, table
from rosenblatt.views.report import show_training

USUAL_TOP = 20
_CLASSES_SIDE_BY_SIDE = 4
_MOST_CLASSES = 40
_WORDS_FOR_A_CLASS = 12
_MOST_WEIGHTS_IN_JSON = 1_000_000
_ROOM_FOR_WORKING = 64
_BAR = 10


def number(value: float, signed: bool = False) -> str:
    """
    >>> number(0.000123456), number(2.5, signed=True), number(-0.0, signed=True)
    ('0.0001235', '+2.5', '0')
    """
    return ("+" if signed and value > 0 else "") + spell(float(value))


def called(name: str, target: str | None) -> str:
    """A class such as 1 means little without its column.

    >>> called("1", "Survived"), called("spam", "kind"), called("F", "label")
    ('Survived = 1', 'spam', 'F')
    """
    named = target not in (None, "label") and not str(target).isdigit()
    return f"{target} = {name}" if named and (len(name) < 4 or name.isdigit()) else name


def show_model(model: Model, path: Path, top: int | None, chosen: int | None) -> None:
    """`chosen` is the position of the one class to show."""
    show_training(model, path)
    say(_learner(model.report.settings))
    out.print()
    classes = len(model.classes.names)
    if model.encoding.kind == "glyphs" and top is None:
        from rosenblatt.views.glyphs import show_weight_maps

        first = list(range(_MOST_CLASSES)) if classes > _MOST_CLASSES else None
        show_weight_maps(model, first if chosen is None else [chosen])
        _say_if_classes_are_cut(classes if chosen is None else 1)
        return
    features = features_of(model)
    words = np.array([feature.kind in ("word", "gram") for feature in features])
    sizes = influence(model.weights, model.deviation, chosen)
    ranked = strongest(sizes)
    if not words.all():
        _show_weights(model, features, ranked[~words[ranked]], sizes, top or USUAL_TOP, chosen)
    if words.any():
        if not words.all():
            out.print()
        _show_words(model, features, np.flatnonzero(words), top or _WORDS_FOR_A_CLASS, chosen)


def _learner(settings: dict[str, Any]) -> str:
    usual = asdict(Settings())
    changed = {key: value for key, value in settings.items() if value != usual.get(key)}
    changed.pop("variant", None)
    how = ", ".join(f"{key}={value}" for key, value in changed.items()) or "the default settings"
    return f"It was learnt by the {settings['variant']} perceptron, with {how}."


def _show_weights(
    model: Model,
    features: list[Feature],
    ranked: np.ndarray,
    sizes: np.ndarray,
    top: int,
    chosen: int | None,
) -> None:
    names, shown = model.classes.names, ranked[:top]
    weights = np.column_stack([model.weights[:, shown], model.bias])
    if chosen is not None or len(names) == 2:
        chosen = 1 if chosen is None else chosen
        name = called(names[chosen], model.report.target)
        rivals = names[1 - chosen] if len(names) == 2 else "the average class"
        say(f"A positive weight speaks for {name}, a negative one for {rivals}.")
        headings, cells = ["weight"], _numbers(class_weights(weights, [chosen]))
    elif len(names) <= _CLASSES_SIDE_BY_SIDE:
        say("Each class has its own weights, shown less their mean. The highest sum wins.")
        headings, cells = names, _numbers(class_weights(weights, slice(None)))
    else:
        say("Each class has its own weights, shown less their mean. --class LABEL lists one's.")
        headings, relative = ["most for", "most against"], class_weights(weights, slice(None)).T
        cells = [
            [f"{safe(names[at])} {number(row[at], True)}" for at in (row.argmax(), row.argmin())]
            for row in relative
        ]
    listed = table(left=["input"], right=[*headings, "influence"])
    listed.add_column(no_wrap=True)
    for at, row in zip(shown, cells, strict=False):
        name = features[at].name + " (a day)" * (features[at].kind == "date")
        listed.add_row(safe(name), *row, number(sizes[at]), _bar(sizes[at], sizes[shown[0]]))
    if len(headings) == 1 or headings is names:
        listed.add_row("(bias)", *cells[-1])
    _print_with_bars(listed)
    say(
        "A weight is per unit of its input. Influence is how far one standard deviation of the "
        "input moves the score.",
        "dim",
    )
    if len(ranked) > top:
        say(f"These are the strongest {top:,} of {len(ranked):,}; --top N shows more.", "dim")


def _print_with_bars(listed: Table) -> None:
    """A narrow terminal loses the bars, and then folds names rather than numbers."""
    if out.measure(listed, options=out.options.update_width(10_000)).maximum > out.width:
        listed.columns.pop()
        for column in listed.columns[1:]:
            column.no_wrap = max(map(len, map(str, [column.header, *column.cells]))) <= 12
    out.print("", listed, "", sep="\n")


def _numbers(weights: np.ndarray) -> list[list[str]]:
    return [[number(weight, signed=True) for weight in row] for row in weights.T]


def _bar(size: float, greatest: float) -> str:
    return "█" * round(_BAR * abs(size / greatest)) if greatest else ""


def _show_words(
    model: Model, features: list[Feature], words: np.ndarray, top: int, chosen: int | None
) -> None:
    names = model.classes.names
    classes = list(range(len(names))[:_MOST_CLASSES]) if chosen is None else [chosen]
    listed = table(left=["class", "words and their weights"], right=[])
    for index, weights in zip(classes, class_weights(model.weights, classes), strict=True):
        spoken_for = words[weights[words] > 0]
        best = spoken_for[strongest((weights * model.deviation)[spoken_for], top)]
        terms = [f"{features[at].name} ({weights[at]:+.2g})" for at in best]
        listed.add_row(safe(names[index]), safe(", ".join(terms)))
    say(f"The strongest of {len(words):,} words and pairs, by weight and by how often they occur:")
    out.print("", listed, sep="\n")
    _say_if_classes_are_cut(len(names) if chosen is None else 1)


def _say_if_classes_are_cut(classes: int) -> None:
    if classes > _MOST_CLASSES:
        say(f"These are {_MOST_CLASSES} of {classes:,} classes; --class LABEL shows any.", "dim")


def model_json(model: Model, top: int | None, chosen: int | None) -> dict[str, Any]:
    """Every feature, strongest first, up to a million weights unless `top` says otherwise."""
    names, features = model.classes.names, features_of(model)
    classes = [chosen] if chosen is not None else [1] if len(names) == 2 else range(len(names))
    sizes = influence(model.weights, model.deviation, chosen)
    shown = strongest(sizes, top or _MOST_WEIGHTS_IN_JSON // len(classes))
    labels = [names[index] for index in classes]
    weights = class_weights(model.weights[:, shown], list(classes)).T.tolist()
    return {
        "training": asdict(model.report),
        "bias": dict(zip(labels, class_weights(model.bias, list(classes)).tolist(), strict=True)),
        "inputs": [
            {
                "name": features[at].name,
                "kind": features[at].kind,
                "weights": dict(zip(labels, row, strict=True)),
                "influence": float(sizes[at]),
                "mean": float(model.mean[at]),
                "deviation": float(model.deviation[at]),
            }
            for at, row in zip(shown.tolist(), weights, strict=True)
        ],
    }


def show_explanation(model: Model, found: Explanation, top: int | None) -> None:
    favoured, rival = (model.classes.names[at] for at in (found.favoured, found.rival))
    answer = safe(called(found.prediction, model.report.target))
    verdict = f", with a score of {number(found.score)}"
    verdict += "." if len(model.bias) == 1 else f" over the runner-up, {safe(rival)}."
    say(Text.assemble(f"{safe(found.place)}: ", (answer, "bold"), verdict))
    if model.encoding.kind == "glyphs" and top is None:
        from rosenblatt.views.glyphs import show_contributions

        show_contributions(model, found.values, found.favoured, found.rival)
        return
    say(f"A positive contribution speaks for {favoured}, a negative one for {rival}.")
    shown, rest = found.contributions[: top or USUAL_TOP], found.contributions[top or USUAL_TOP :]
    centred = any(each.origin for each in found.contributions)
    listed = table(left=["input"], right=["value", *["mean"] * centred, "weight", "contribution"])
    listed.add_column(no_wrap=True)
    for each in shown:
        listed.add_row(
            safe(each.feature.name),
            "missing" if each.missing else _value(each, each.value, 10),
            *[_value(each, each.origin, 6) if each.origin else ""] * centred,
            number(each.weight, signed=True),
            f"{each.amount:+z.{_decimals(found)}f}",
            Text(_bar(each.amount, shown[0].amount), "blue" if each.amount > 0 else "red"),
        )
    totals = {count(len(rest), "more input"): sum(each.amount for each in rest)} if rest else {}
    totals |= {"(bias, at the means)" if centred else "(bias)": found.start, "score": found.score}
    for name, amount in totals.items():
        cells = name, *[""] * (2 + centred), f"{amount:+z.{_decimals(found)}f}"
        listed.add_row(*cells, style="bold" if name == "score" else None)
    if out.width < _ROOM_FOR_WORKING:
        del listed.columns[2:-2]
    _print_with_bars(listed)
    rule = "weight × (value − mean), where a mean is shown" if centred else "weight × value"
    if out.width < _ROOM_FOR_WORKING:
        rule = "worked out in full on a wider terminal"
    say(f"A contribution is {rule}. Inputs that are 0 add nothing, and are left out.", "dim")


def _decimals(found: Explanation) -> int:
    """Enough for four digits of the greatest amount, and the same for all so that they add up."""
    amounts = [found.start, *(each.amount for each in found.contributions[:1])]
    return max(0, 3 - int(np.floor(np.log10(max(map(abs, amounts)) or 1))))


def _value(of: Contribution, value: float, digits: int) -> str:
    if of.feature.kind == "date":
        moment = datetime(1970, 1, 1) + timedelta(minutes=round(value * 1440))
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
    return spell(float(value), digits)


def explanation_json(model: Model, found: Explanation) -> dict[str, Any]:
    return {
        "place": found.place,
        "prediction": found.prediction,
        "score": found.score,
        "for": model.classes.names[found.favoured],
        "against": model.classes.names[found.rival],
        "start": found.start,
        "contributions": [
            {
                "name": each.feature.name,
                "value": None if each.missing else each.value,
                "origin": each.origin,
                "weight": each.weight,
                "contribution": each.amount,
            }
            for each in found.contributions
        ],
    }
