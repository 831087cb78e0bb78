"""Dates and times as people write them."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from typing import NamedTuple

# English, German, French, Spanish, Italian, Portuguese and Dutch. Any start of three letters or more will do.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |[^\W\d]+, )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_NAME = r"(?P<name>[^\W\d]{3,10})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? +(?:at )?|:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?(?P<offset>[-+]\d\d(?::?\d\d)?)?)?"
)
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME)
    for form in (
        r"(?P<year>\d{4})(?:[-/年년]|\.) ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)[日일.]?",
        rf"(?P<first>\d\d?)(?P<mark>[-/])(?P<next>\d\d?)(?P=mark){_YEAR}",
        # With points the day comes first everywhere. A short year needs the full form, or 1.2.10 would be a date.
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}[-/ ]?(?:de |of )?{_NAME},?[-/ ]?(?:de )?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
    )
]
_LONGEST = 60
_CENTURY_PIVOT = 50
_SERIAL_EPOCH = datetime(1899, 12, 30)
_LIKELY_SERIALS = (20_000, 60_000)  # 1954 to 2064.


class Moment(NamedTuple):
    day_first: str | None  # In ISO form, if the day comes before the month. None if it cannot.
    month_first: str | None
    has_offset: bool = False  # It was moved to UTC.
    has_short_year: bool = False

    def read(self, order: str) -> str | None:
        return self.day_first if order == "dmy" else self.month_first


def parse_moment(cell: str) -> Moment | None:
    if len(cell) > _LONGEST:
        return None
    cell = unicodedata.normalize("NFKC", cell).lower()
    for form in _FORMS:
        if found := form.fullmatch(cell):
            parts = found.groupdict("")
            if "first" in parts:
                first, second = int(parts["first"]), int(parts["next"])
                readings = _iso(parts, second, first), _iso(parts, first, second)
            else:
                month = _MONTHS.get(parts["name"], 0) if "name" in parts else int(parts["month"])
                readings = (only := _iso(parts, month, int(parts["day"]))), only
            if any(readings):
                return Moment(*readings, bool(parts["offset"].strip("+-0:")), len(parts["year"]) == 2)
    return None


def _iso(parts: dict[str, str], month: int, day: int) -> str | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    try:
        if not parts["hour"]:
            return date(year, month, day).isoformat()
        hour = int(parts["hour"])
        if parts["half"]:
            hour = hour % 12 + (12 if parts["half"] == "p" else 0)
        microsecond = int(parts["fraction"][:6].ljust(6, "0"))
        moment = datetime(year, month, day, hour, int(parts["minute"]), int(parts["second"] or 0), microsecond)
        if offset := parts["offset"].replace(":", ""):
            moment -= timedelta(hours=int(offset[:3]), minutes=int(offset[0] + (offset[3:] or "0")))
    except (ValueError, OverflowError):
        return None
    return str(moment)


def parse_numbered_day(number: str) -> str | None:
    """20260131, or a spreadsheet's count of days."""
    if re.fullmatch(r"(?:19|20)\d{6}", number):
        moment = parse_moment(f"{number[:4]}-{number[4:6]}-{number[6:]}")
        return moment.day_first if moment else None
    if not _LIKELY_SERIALS[0] < float(number) < _LIKELY_SERIALS[1]:
        return None
    return str(_SERIAL_EPOCH + timedelta(seconds=round(float(number) * 86400))).removesuffix(" 00:00:00")
