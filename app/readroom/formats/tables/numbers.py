"""Numbers as people write them."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from readroom.formats.tables.grid import STORED

_CURRENCY = (
    r"(?:US|[ACRS]|AU|CA|HK|NZ|NT|MX)?\$|[€£¥₹₩₽₺₪₫฿₴₦元円]|kr\.?|zł|Kč|Ft|Rs\.?|Fr\."
    r"|USD|EUR|GBP|JPY|CHF|CNY|RMB|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|AED"
)
_MEASURE = r"%|[km]?g|[kcm]?m[23]?|m?[lL]|lbs?|oz|ft|mi|pcs|°[CF]|[kM]?Wh?|[kKMGT]B|ms|sec|min|hrs?|days?|(?<= )[hst]"
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(])?"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?|[.,][0-9]+)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf"(?:[.,]--?)?(?P<early>\))? ?(?P<after>{_CURRENCY}|{_MEASURE})?(?P<close>[-)])?"
)
# The second form of grouping is India's.
_DIGITS = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{group}' ])(?:[0-9]{{3}}\1)*[0-9]{{3}}"
        rf"|[1-9][0-9]?(?:{india}[0-9]{{2}})+,[0-9]{{3}})"
        rf"(?:[{mark}][0-9]+)?"
    )
    for mark, group, india in ((".", ",", ","), (",", ".", "(?!)"))
}
_SIGNS = str.maketrans("−–‒’", "---'")
_LONGEST = 60


class Number(NamedTuple):
    with_point: str | None  # In plain digits, if a point is the decimal mark. None if it cannot be.
    with_comma: str | None
    unit: str = ""

    def read(self, mark: str) -> str | None:
        return self.with_point if mark == "." else self.with_comma


def parse_number(cell: str) -> Number | None:
    if len(cell) > _LONGEST:
        return None
    is_stored = cell.startswith(STORED)
    if not cell.isascii():
        if any(unicodedata.category(character) == "No" for character in cell.removesuffix("m²")):
            return None  # Or 10² would be 102.
        cell = unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    found = _NUMBER.fullmatch(cell.removeprefix(STORED))
    if not found:
        return None
    opening, sign, before, inner, digits, power, early, after, close = found.groups("")
    signs = opening + sign + inner + early + close
    if signs not in ("", "+", "-", "()") or (before and after):
        return None
    point, comma = (_plain(digits, mark, power, after == "%", signs in ("-", "()")) for mark in ".,")
    if point is None and comma is None:
        return None
    return Number(point, point if is_stored else comma, before or after)


def _plain(digits: str, mark: str, power: str, is_percentage: bool, is_negative: bool) -> str | None:
    if not digits.isdigit():
        if not _DIGITS[mark].fullmatch(digits):
            return None
        digits = digits.replace("," if mark == "." else ".", "").replace(" ", "").replace("'", "").replace(",", ".")
    if power or is_percentage:
        digits = f"{Decimal(digits + power).scaleb(-2 if is_percentage else 0):f}"
    if "." in digits:
        digits = digits.rstrip("0").removesuffix(".") or "0"
    return "-" + digits if is_negative else digits
