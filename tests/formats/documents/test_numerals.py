"""The numerals that the comparison with LibreOffice does not reach."""

from collections import Counter

import pytest

from readroom.formats.documents.numerals import numeral


@pytest.mark.parametrize(
    ("number", "name", "expected"),
    [
        (28, "lowerLetter", "bb"),
        (28, "lowerAlphabetic", "ab"),
        (1994, "upperRoman", "MCMXCIV"),
        (10**12, "upperRoman", "1000000000000"),
        (112, "ordinal", "112th"),
        (1140, "ordinalText", "One thousand one hundred fortieth"),
        (1010, "chineseCounting", "一千零一十"),
        (110, "japaneseCounting", "百十"),
        (12, "decimalFullWidth", "１２"),
        (3, "①, ②, ③, ...", "③"),
        (6, "chicago", "††"),
        (5, "none", ""),
    ],
)
def test_numerals(number, name, expected):
    assert numeral(number, name, Counter()) == expected


def test_an_unknown_format_is_decimal_and_counted():
    left_out = Counter()
    assert (numeral(7, "bahtText", left_out), left_out) == ("7", {"unusual list numeral": 1})
