"""What an iCalendar invitation says, in a few lines."""

import re

_LABELS = {
    "SUMMARY": "Event",
    "DTSTART": "Start",
    "DTEND": "End",
    "DURATION": "Duration",
    "DUE": "Due",
    "RRULE": "Repeats",
    "LOCATION": "Location",
    "ORGANIZER": "Organizer",
    "ATTENDEE": "Attendee",
    "STATUS": "Status",
    "COMMENT": "Comment",
    "DESCRIPTION": "Description",
}
_PROPERTY = re.compile(r'^([\w-]+)((?:;(?:"[^"\n]*"|[^":\n])*+)?):(.*)$', re.MULTILINE)
_PARAMETER = re.compile(r';([\w-]+)=(?:"([^"]*)"|([^;]*))')
_TIME = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z?))?")


def invitation_text(calendar: str) -> str:
    lines = []
    components: list[str] = []
    for name, parameters, value in _PROPERTY.findall(re.sub(r"\n[ \t]", "", calendar.replace("\r", ""))):
        name = name.upper()
        if name == "BEGIN":
            components.append(value.strip().upper())
        elif name == "END":
            del components[-1:]
        elif name == "METHOD":
            lines.append(f"Calendar: {value.lower()}")
        elif name in _LABELS and value and components[-1:] in (["VEVENT"], ["VTODO"]):
            named = {key.upper(): quoted or bare for key, quoted, bare in _PARAMETER.findall(parameters)}
            lines.append(f"{_LABELS[name]}: {_value_text(name, named, value)}")
    return "\n".join(lines)


def _value_text(name: str, parameters: dict[str, str], value: str) -> str:
    if name in ("DTSTART", "DTEND", "DUE") and (time := _TIME.fullmatch(value)):
        day = "-".join(time.group(1, 2, 3))
        if not time[4]:
            return f"before {day}" if name == "DTEND" else day
        return f"{day} {time[4]}:{time[5]} {'UTC' if time[6] else parameters.get('TZID', '')}".rstrip()
    if name in ("ORGANIZER", "ATTENDEE"):
        person = f"{parameters.get('CN', '')} <{re.sub('(?i)^mailto:', '', value)}>".lstrip()
        return f"{person} ({parameters['PARTSTAT'].lower()})" if "PARTSTAT" in parameters else person
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] in "nN" else escape[1], value).rstrip()
