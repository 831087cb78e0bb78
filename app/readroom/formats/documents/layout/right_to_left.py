"""Hebrew, Arabic and their kin, from the order in which they are seen to the order in which they are read."""

import re
import unicodedata

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# One letter for each bidirectional class that matters: left, right, digit, separator in a number, unit of a number.
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "D", "AN": "D", "CS": "S", "ES": "S", "ET": "U"}
_NUMBER = "U*D+(?:SD+)*U*"
_LEFT_RUN = re.compile(f"(?:{_NUMBER})?L(?:[^R]*L)?(?:[S ]?{_NUMBER})?|{_NUMBER}")
_RIGHT_RUN = re.compile("R(?:[^L]*R)?")
_OPENING = re.compile(r"(?<!\S)[)\]}»](?=\w)")
_CLOSING = re.compile(r"(?<=\S)[(\[{«](?!\w)")
_MIRRORED = dict(zip("()[]{}«»", ")(][}{»«", strict=True))


def reads_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def in_logical_order(units: list[str]) -> str:
    """`units` are the glyphs or words of a line, and its spaces, from left to right."""
    classes = "".join(map(_class_of, units))
    whole_line = reads_right_to_left("".join(units)) or classes.strip("DSUN ")[-1:] == classes.strip("DSUN ")[:1] == "R"
    spans = [(0, len(units))] if whole_line else [run.span() for run in _RIGHT_RUN.finditer(classes)]
    units = list(units)
    for start, end in spans:
        for run in _LEFT_RUN.finditer(classes, start, end):
            units[run.start() : run.end()] = reversed(units[run.start() : run.end()])
        units[start:end] = reversed(units[start:end])
    # Some programs store a bracket's shape and some its meaning, so only the spaces around it tell which it is.
    text = _OPENING.sub(lambda bracket: _MIRRORED[bracket[0]], "".join(units))
    return _CLOSING.sub(lambda bracket: _MIRRORED[bracket[0]], text)


def _class_of(unit: str) -> str:
    if unit == " ":
        return " "
    classes = {_CLASSES.get(unicodedata.bidirectional(character)) for character in unit}
    return next((name for name in "RLDUS" if name in classes), "N")
