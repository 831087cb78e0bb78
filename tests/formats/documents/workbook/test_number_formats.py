import re
from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from readroom.formats.documents.number_formats import NumberFormat, format_code

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("code", "number", "expected"),
    [
        (ACCOUNTING, 1234.5, "$1,234.50"),
        (ACCOUNTING, -5, "-$5.00"),
        (ACCOUNTING, 0, "$0.00"),
        (format_code(44, {}), 3, "$3.00"),
        ('0;-0;"-"', 0, "0"),
        ("#,##0.00;[Red]#,##0.00", -250, "-250"),
        ("0.0;0.0-", -2, "-2.0"),
        ('0" (net)";(0" (net)")', -2, "-2 (net)"),
        ("-0;0", 250, "250 (shown as -250)"),
        ('0"000"', 5, "5 (shown as 5000)"),
        ('0"."00', 1234, "1234 (shown as 12.34)"),
        ('0\\.0,"万"', 12345, "12345"),
        ('"INV2024"0000', 42, "42 (shown as INV20240042)"),
        ("#,##0,", 1234567, "1234567"),
        ("[<=9999999]###-####;(###) ###-####", 5551234, "555-1234"),
        ("[<=9999999]###-####;(###) ###-####", 2125551234, "(212) 555-1234"),
        ("[<0]\\(0\\);[>5]0.0", -3, "-3"),
        ("[<0]0;[>5]0.0", 3, "3.0"),
        ("000-00", 1.5, "1.5"),
        ("0.00 s", 1.5, "1.50 s"),
        ('General" m"', 2.25, "2.25 m"),
        ("Standard", 2, "2"),
        ('0"%"', 5, "5%"),
        (".00", 0.5, "0.50"),
        ('# ?/16" in"', 1.25, "1.25 in"),
        ("0.00", 1e-30, "1E-30"),
        ("#,##0", 1e18, "1,000,000,000,000,000,000"),
        ("General", 2**53, "9007199254740992"),
        ("General", -0.0, "0"),
        ("0.00", float("inf"), "inf"),
    ],
)
def test_a_number_reads_as_stored(code, number, expected):
    assert not NumberFormat(code).is_temporal
    assert NumberFormat(code).show(float(number)) == expected


PIECES = ["0", "#", "?", ".", ",", ";", "-", "(", ")", '"kg"', "\\ ", "_)", "*x", "[Red]", "[>5]", "E+", "@", "$"]


@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), st.integers(-(10**9), 10**9))
def test_no_format_loses_a_digit_or_the_sign(code, thousandths):
    number = (thousandths * 10 + 1) / 10_000
    shown = NumberFormat(code).show(number)
    assert float(re.search(r"\d[\d,]*\.\d+", shown)[0].replace(",", "")) == abs(number)
    assert number > 0 or shown.startswith("-")


@pytest.mark.parametrize(
    ("code", "serial", "from_1904", "expected"),
    [
        ("d/m/y", 1, False, date(1900, 1, 1)),
        ("d/m/y", 59, False, date(1900, 2, 28)),
        ("d/m/y", 60, False, 60),
        ("d/m/y", 61, False, date(1900, 3, 1)),
        ("d/m/y", 0, False, 0),
        ("d/m/y", -1, False, date(1899, 12, 29)),
        ("d/m/y", 1e9, False, 1e9),
        ("d/m/y", -900_000, False, -900_000),
        ("mmm", 0, True, date(1904, 1, 1)),
        ('[$-ja-JP]ggge"年"', 45351, False, date(2024, 2, 29)),
        ("h:mm", 45351.5, False, datetime(2024, 2, 29, 12)),
        ("h:mm", 1.5, False, timedelta(hours=36)),
        ("h:mm", -0.25, True, timedelta(hours=-6)),
        ("[mm]:ss.00", 0.5, False, timedelta(hours=12)),
        ("h:mm:ss;@", 0.333333333333333, False, time(8)),
    ],
)
def test_a_serial_is_a_date_a_time_or_a_duration(code, serial, from_1904, expected):
    number_format = NumberFormat(code, from_1904)
    assert number_format.is_temporal
    assert number_format.moment(serial) == expected
