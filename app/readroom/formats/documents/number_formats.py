"""Excel's number formats. A number keeps its format's units and padding, but is never rounded and keeps its sign."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import dropwhile

# Excel spells out a currency format in the file. Libraries that give only its number mean dollars.
_BUILT_IN = {
    **dict.fromkeys((1, 59), "0"),
    **dict.fromkeys((2, 60), "0.00"),
    **dict.fromkeys((3, 37, 38, 41, 61), "#,##0"),
    **dict.fromkeys((5, 6, 42), "$#,##0"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00"),
    **dict.fromkeys((4, 39, 40, 43, 62), "#,##0.00"),
    **dict.fromkeys((9, 67), "0%"),
    **dict.fromkeys((10, 68), "0.00%"),
    **dict.fromkeys((14, 15, 16, 17, *range(27, 32), 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 81), "yyyy-mm-dd"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56, 75, 76, 78, 80), "hh:mm:ss"),
    **dict.fromkeys((22, 77), "yyyy-mm-dd hh:mm"),
    **dict.fromkeys((46, 79), "[h]:mm:ss"),
}
_TOKEN = re.compile(
    r'"[^"]*"?|\[[^\]]*\]?|[\\_*].?|general|standard|g/[^\W\d]+|am/pm|a/p|e[+-]|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[0-9]*\.?[0-9]+) *\]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_SIGN_BEFORE, _SIGN_AFTER = re.compile(r"[-−–+(△▲▼] *"), re.compile(r"^[-−–]|[-−–]$")
_LOOKS_NEGATIVE = re.compile(r"^\W*[-−–]\W*0|0[-−–]$|\(\W*0\W*\)")
_SECOND_FRACTION = re.compile(r"(?<=s)(\]?)[.,]0+", re.IGNORECASE)
_LONGEST_CODE = 1000  # Excel allows 255 characters.
_DAY_MILLISECONDS = 86_400_000
_LAST_SERIAL = 2_958_465  # 9999-12-31.
_LONGEST_TIME = 366  # Under a format with no date, a serial of more days than this is a moment, not a duration.
_EPOCH, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)


def format_code(identifier: int, custom: Mapping[int, str]) -> str:
    return custom.get(identifier) or _BUILT_IN.get(identifier, "General")


def plain_number(number: float) -> str:
    """Excel's 15 significant digits, which leave out the noise of binary fractions."""
    text = f"{number:.15g}"
    if "e" not in text:
        return text if number else "0"
    if 1e15 <= abs(number) <= 2**53:
        return f"{number:.0f}"
    return f"{Decimal(text):f}" if 1e-10 <= abs(number) < 1e21 else text.upper()


def moment_text(value: date | time | timedelta) -> str:
    if isinstance(value, timedelta):
        sign = "-" if value.days < 0 else ""
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{sign}{hours}{moment_text((datetime.min + rest).time())[2:]}"
    if isinstance(value, datetime | time) and value.microsecond:
        return str(value).rstrip("0")
    return str(value)


def _literal(token: str) -> str:
    """The text that a token shows, other than digits."""
    if token[0] == '"':
        return token.strip('"')
    if token.startswith("[$"):
        return token[2:].rstrip("]").partition("-")[0]
    if token[0] == "\\":
        return token[1:]
    return "" if token[0] in "[_*" else token


def _is_general(token: str) -> bool:
    return token.lower() in ("general", "standard", "@") or token.lower().startswith("g/")


class _Section:
    """One of the parts of a format that semicolons divide."""

    def __init__(self, tokens: list[str]) -> None:
        conditions = [match for match in map(_CONDITION.fullmatch, tokens) if match]
        self.condition = (_COMPARISONS[conditions[0][1]], float(conditions[0][2])) if conditions else None
        places = [index for index, token in enumerate(tokens) if token in _DIGITS or _is_general(token)]
        self.has_digits = bool(places)
        self.shows_zero = any(tokens[index] not in ("?", "#") for index in places)
        start, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
        if places and tokens[start - 1 : start] == ["."]:
            start -= 1
        body, after = tokens[start:end], tokens[end:]
        self._thousands = 0
        while after[:1] in ([","], ["."]):
            self._thousands += after.pop(0) == ","
        if "/" in body or (after[:1] == ["/"] and "".join(after[1:2]).isdigit()):
            after = list(dropwhile(lambda token: token.isdigit() or token == "/", after))  # A fixed denominator.
        self.prefix = "".join(map(_literal, tokens[:start])).lstrip()
        self.suffix = "".join(map(_literal, after)).rstrip()
        self._percent = "%" in tokens
        whole, _, fraction = "".join(token for token in body if len(token) == 1).partition(".")
        self._is_decimal = all(token in (*_DIGITS, ",", ".") for token in body)
        self._width = whole.count("0") if self._is_decimal else 0
        self._decimals = fraction.count("0") if self._is_decimal else 0
        self._grouped = self._is_decimal and "," in whole
        is_code = not self._is_decimal and not any(token.lower() in (".", "/", "e+", "e-") for token in body)
        self._code = body if is_code and not any(map(_is_general, body)) else []
        self._layout = f"{',' if self._grouped else ''}.{self._decimals}f"
        self.is_bare = not self.prefix and not self.suffix
        self._misleads = self._is_misleading()

    def _is_misleading(self) -> bool:
        """Whether the format's own text would pass for digits of the number, its point or its sign."""
        inner = "".join(map(_literal, self._code))
        has_false_digits = self.prefix[-1:].isdigit() or self.suffix[:1].isdigit() or self.suffix[:2] in (",0", ".0")
        looks_negative = not inner and _LOOKS_NEGATIVE.search(f"{self.prefix}0{self.suffix}") is not None
        return has_false_digits or looks_negative or inner.count(".") == 1

    def drop_sign(self) -> None:
        """Brackets and the like give way to a leading minus, which no reader can miss."""
        if self.has_digits:
            self.prefix, self.suffix = _SIGN_BEFORE.sub("", self.prefix), _SIGN_AFTER.sub("", self.suffix).rstrip()
            if self.suffix.count(")") > self.suffix.count("("):
                self.suffix = self.suffix.replace(")", "", 1)
            self._misleads = self._is_misleading()

    def show(self, size: float) -> str:
        """A number that is not negative."""
        if self._thousands:
            scaled = plain_number(size / 1000 ** min(self._thousands, 9))
            unit = f" ({self.prefix}{scaled}{self.suffix})" if self.suffix and not self._code else ""
            return f"{'' if self._misleads else self.prefix}{plain_number(size)}{unit}"
        text = f"{self.prefix}{self._digits(size * 100 if self._percent else size)}{self.suffix}"
        return f"{plain_number(size)} (shown as {text})" if self._misleads else text

    def _digits(self, size: float) -> str:
        if self._width <= 1 and size < 1e9 and self._decimals < 7 and not self._code:
            text = format(size, self._layout)
            if float(text.replace(",", "")) == size:
                return text
        text = plain_number(size)
        whole, _, fraction = text.partition(".")
        if not whole.isdigit() or "E" in fraction:
            return text
        if self._code:
            return text if fraction else self._filled_code(whole)
        whole = f"{int(whole):0{self._width or 1},}" if self._grouped else whole.zfill(self._width)
        fraction = fraction.ljust(self._decimals, "0")
        return f"{whole}.{fraction}" if fraction else whole

    def _filled_code(self, digits: str) -> str:
        """Digits set into a pattern like 000-00-0000, from the right."""
        pieces, rest = [], list(digits)
        for token in reversed(self._code):
            if token not in _DIGITS:
                pieces.append(_literal(token))
            elif rest:
                pieces.append(rest.pop())
            elif token == "0":
                pieces.append("0")
        return "".join([*rest, *reversed(pieces)]).strip()


class NumberFormat:
    def __init__(self, code: str = "General", dates_from_1904: bool = False) -> None:
        self.code = code
        self._from_1904 = dates_from_1904
        parts: list[list[str]] = [[]]
        for token in _TOKEN.findall(code[:_LONGEST_CODE]):
            if token == ";":
                parts.append([])
            else:
                parts[-1].append(token)
        self._text = _Section(parts[-1]) if "@" in parts[-1] else None
        if self._text and len(parts) > 1:
            parts.pop()
        self._read_date_parts("".join(next(filter(None, parts), [])))
        self._sections = [_Section([] if self.is_temporal else tokens) for tokens in parts[:3]]
        self._has_conditions = any(section.condition for section in self._sections)
        for index, section in enumerate(self._sections):
            is_for_negatives = section.condition[0](-1e300, section.condition[1]) if section.condition else index == 1
            if is_for_negatives and (not self._has_conditions or (section.condition and section.condition[1] <= 0)):
                section.drop_sign()
        self.alters_text = bool(self._text and (self._text.prefix or self._text.suffix))
        self.is_general = code.lower() in ("general", "@", "")

    def _read_date_parts(self, code: str) -> None:
        tokens = set(_TOKEN.findall(_SECOND_FRACTION.sub(r"\1", code).lower()))
        self._is_duration = any(map(_ELAPSED.fullmatch, tokens))
        self.has_time = self._is_duration or bool(tokens & {"h", "s", "am/pm", "a/p"})
        self.has_date = bool(tokens & {"y", "d"}) or ("m" in tokens and not self.has_time)
        self.has_date = self.has_date or bool(tokens & {"e", "a"})  # East Asian eras and weekdays.
        is_number = any(token in _DIGITS or _is_general(token) for token in tokens)
        self.is_temporal = (self.has_time or self.has_date) and not is_number

    def moment(self, serial: float) -> float | date | datetime | time | timedelta:
        """What a number is under a date or time format. One that is no date stays a number."""
        if not abs(serial) <= _LAST_SERIAL:
            return serial
        span = timedelta(0, 0, 0, round(serial * _DAY_MILLISECONDS))
        if self._is_duration:
            return span
        if self.has_time and span.days == 0 and not (self.has_date and self._from_1904):
            return (_EPOCH + span).time()
        if not self.has_date and serial < _LONGEST_TIME:
            return span
        if self._from_1904:
            epoch = _EPOCH_1904
        elif span.days in (0, 60):  # Excel's 0 January and 29 February 1900.
            return serial
        else:
            epoch = _EPOCH + timedelta(1) if 0 < span.days < 60 else _EPOCH
        try:
            moment = epoch + span
        except OverflowError:
            return serial
        return moment if self.has_time or span.seconds or span.microseconds else moment.date()

    def show(self, number: float) -> str:
        if self.is_general or not math.isfinite(number):
            return plain_number(number)
        section = self._section_for(number)
        if not section.has_digits or not (number or section.shows_zero):
            label = section.prefix.strip()
            if not section.has_digits and any(map(str.isalnum, label)):
                return f"{plain_number(number)} (shown as {label})"
            section = self._sections[0]
            if not section.has_digits:
                return plain_number(number)
        if number >= 0:
            return section.show(abs(number))
        if section is not self._sections[0] and section.is_bare:
            return plain_number(number)
        return "-" + section.show(-number)

    def _section_for(self, number: float) -> _Section:
        sections = self._sections
        if self._has_conditions:
            for section in sections:
                if section.condition is None or section.condition[0](number, section.condition[1]):
                    return section
            return sections[-1]
        if number < 0 and len(sections) > 1:
            return sections[1]
        return sections[2] if number == 0 and len(sections) > 2 else sections[0]

    def show_text(self, text: str) -> str:
        return f"{self._text.prefix}{text}{self._text.suffix}" if self._text else text
