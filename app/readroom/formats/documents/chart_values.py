"""A chart's stored numbers as text: every digit is kept, and dates and percentages read as such."""

import re
from datetime import datetime, timedelta
from decimal import Decimal

_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


def value_text(stored: str, format_code: str, from_1904: bool) -> str:
    try:
        number = Decimal(f"{float(stored):.15g}")
    except ValueError:
        return stored
    if not number.is_finite():
        return stored
    code = _LITERALS.sub("", format_code).lower().replace("general", "")
    if "%" in code:
        return f"{(number * 100).normalize():f}%"
    if re.search("[ymdhs]", code) and 0 <= number < 2_900_000:
        moment = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        moment += timedelta(seconds=round(number * 86400))
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    return f"{number:f}"
