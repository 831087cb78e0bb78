"""The ways in which lists and notes are numbered, under the names that Word gives them."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from string import ascii_lowercase, ascii_uppercase

_LARGEST_SPELLED = 9999  # Letters and Roman numerals grow with the number itself.
_ROMAN = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"), (40, "XL"), (10, "X"),
    (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
_HEBREW = tuple(
    zip(
        (400, 300, 200, *range(100, 19, -10), 19, 18, 17, 16, 15, *range(10, 0, -1)),
        (*"תשרקצפעסנמלכ", "יט", "יח", "יז", "טז", "טו", *"יטחזוהדגבא"),
        strict=True,
    )
)
_SMALL = (
    "", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "thirteen",
    "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    "one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
    "twelve": "twelfth", "y": "ieth",
}  # fmt: skip
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_CHINESE = "〇一二三四五六七八九"


def _additive(values: tuple[tuple[int, str], ...], number: int) -> str:
    text = ""
    for value, sign in values:
        times, number = divmod(number, value)
        text += sign * times
    return text


def _repeated(letters: str, number: int) -> str:
    """After z come aa, bb and cc."""
    rounds, index = divmod(number - 1, len(letters))
    return letters[index] * (rounds + 1)


def _odometer(letters: str, number: int) -> str:
    """After z come aa, ab and ac."""
    rest, index = divmod(number - 1, len(letters))
    return (_odometer(letters, rest) if rest else "") + letters[index]


def _cyclic(letters: str, number: int) -> str:
    return letters[(number - 1) % len(letters)]


def _listed(signs: str, number: int) -> str:
    return signs[number - 1] if number <= len(signs) else str(number)


def _digits(digits: str, number: int) -> str:
    return "".join(digits[int(digit)] for digit in str(number))


def _from(first: str, count: int) -> str:
    return "".join(chr(ord(first) + offset) for offset in range(count))


def _counting(digits: str, units: str, number: int, *, zero: str = "", bare_units: str = "") -> str:
    """East Asian counting, like 二十一. `bare_units` need no 一 before them, and `zero` stands for a gap."""
    text, gap = "", False
    for digit, unit in zip(map(int, f"{number:04}"), (*units, ""), strict=True):
        if digit:
            is_bare = digit == 1 and unit and unit in bare_units and not (text and zero)
            text += (zero if gap else "") + ("" if is_bare else digits[digit]) + unit
        gap = bool(text) and not digit
    return text


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _words(number: int) -> str:
    for value, name in ((1000, "thousand"), (100, "hundred")):
        if number >= value:
            return f"{_words(number // value)} {name} {_words(number % value)}".strip()
    return _SMALL[number] if number < 20 else f"{_TENS[number // 10 - 2]}-{_SMALL[number % 10]}".strip("-")


def _ordinal_words(number: int) -> str:
    words = _words(number)
    for ending, ordinal in _ORDINAL_ENDINGS.items():
        if words.endswith(ending):
            return words.removesuffix(ending) + ordinal
    return words + "th"


_chinese = partial(_counting, _CHINESE, "千百十", zero="零", bare_units="十")
_WRITERS: dict[str, Callable[[int], str]] = {
    "decimal decimalHalfWidth": str,
    "hex": "{:X}".format,
    "numberInDash": "- {} -".format,
    "upperRoman": partial(_additive, _ROMAN),
    "lowerRoman": lambda number: _additive(_ROMAN, number).lower(),
    "upperLetter": partial(_repeated, ascii_uppercase),
    "lowerLetter": partial(_repeated, ascii_lowercase),
    "upperAlphabetic": partial(_odometer, ascii_uppercase),  # These two are OpenDocument's.
    "lowerAlphabetic": partial(_odometer, ascii_lowercase),
    "ordinal": _ordinal,
    "cardinalText": lambda number: _words(number).capitalize(),
    "ordinalText": lambda number: _ordinal_words(number).capitalize(),
    "chicago": partial(_repeated, "*†‡§"),
    "russianLower": partial(_repeated, _RUSSIAN),
    "russianUpper": partial(_repeated, _RUSSIAN.upper()),
    "hebrew1": partial(_additive, _HEBREW),
    "hebrew2": partial(_repeated, "אבגדהוזחטיכלמנסעפצקרשת"),
    "arabicAlpha": partial(_repeated, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_repeated, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    "hindiNumbers": partial(_digits, _from("०", 10)),
    "thaiNumbers": partial(_digits, _from("๐", 10)),
    "thaiLetters": partial(_repeated, "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
    "decimalFullWidth decimalFullWidth2": partial(_digits, _from("０", 10)),
    "decimalEnclosedCircle decimalEnclosedCircleChinese": partial(_listed, _from("①", 20)),
    "decimalEnclosedParen": partial(_listed, _from("⑴", 20)),
    "decimalEnclosedFullstop": partial(_listed, _from("⒈", 20)),
    "ideographEnclosedCircle": partial(_listed, _from("㈠", 10)),
    "ideographTraditional": partial(_listed, "甲乙丙丁戊己庚辛壬癸"),
    "ideographZodiac": partial(_listed, "子丑寅卯辰巳午未申酉戌亥"),
    "ideographDigital taiwaneseDigital koreanDigital2 japaneseDigitalTenThousand": partial(_digits, _CHINESE),
    "chineseCounting chineseCountingThousand taiwaneseCounting taiwaneseCountingThousand": _chinese,
    "japaneseCounting": partial(_counting, _CHINESE, "千百十", bare_units="千百十"),
    "chineseLegalSimplified": partial(_counting, "零壹贰叁肆伍陆柒捌玖", "仟佰拾", zero="零"),
    "ideographLegalTraditional": partial(_counting, "零壹貳參肆伍陸柒捌玖", "仟佰拾", zero="零"),
    "koreanCounting": partial(_counting, "영일이삼사오육칠팔구", "천백십", bare_units="천백십"),
    "koreanDigital": partial(_digits, "영일이삼사오육칠팔구"),
    "ganada": partial(_cyclic, "가나다라마바사아자차카타파하"),
    "chosung": partial(_cyclic, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "aiueo": partial(_cyclic, _from("ｱ", 44) + "ｦﾝ"),
    "aiueoFullWidth": partial(
        _cyclic, "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
    ),
    "irohaFullWidth": partial(
        _cyclic, "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
    ),
}
_FORMATS = {name: write for names, write in _WRITERS.items() for name in names.split()}
# OpenDocument, and Word in its newer formats, name a format by its first numbers.
_BY_FIRST_NUMBER = {
    "1": "decimal", "01": "decimalZero", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman",
    "1st": "ordinal", "One": "cardinalText", "First": "ordinalText", "*": "chicago", "а": "russianLower",
    "А": "russianUpper", "א": "hebrew1", "أ": "arabicAlpha", "१": "hindiNumbers", "ก": "thaiLetters",
    "１": "decimalFullWidth", "①": "decimalEnclosedCircle", "甲": "ideographTraditional", "子": "ideographZodiac",
    "一": "chineseCounting", "壹": "chineseLegalSimplified", "일": "koreanCounting", "가": "ganada", "ㄱ": "chosung",
    "ｱ": "aiueo", "ア": "aiueoFullWidth", "イ": "irohaFullWidth",
}  # fmt: skip
_ZERO_PADDED = {"decimalZero": 2, "001": 3, "0001": 4, "00001": 5}


def numeral(number: int, format_name: str, left_out: Counter[str]) -> str:
    """A format's name may also be a sample, like "a" or "①, ②, ③, ..."."""
    first = format_name.partition(",")[0]
    name = _BY_FIRST_NUMBER.get(first, first)
    if name in ("", "none"):
        return ""
    if name in _ZERO_PADDED:
        return str(number).zfill(_ZERO_PADDED[name])
    if name not in _FORMATS:
        left_out["unusual list numeral"] += 1
        return str(number)
    return _FORMATS[name](number) if 0 < number <= _LARGEST_SPELLED else str(number)
