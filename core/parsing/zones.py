"""Time zones: reading a person's, and saying a moment in it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from core.parsing.normalize import phrases, read_request
from core.parsing.places import AMBIGUOUS, NAMES_BY_ZONE, ZONE_BY_ODD_OFFSET

# The names from `strftime` would follow the machine's locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)

_ANSWER = phrases(
    r"""(?:(?:(?:i'?m|i am|we're|we are|i live|i work|it'?s|it is|that'?s|use
        | (?:set |change )?(?:my |the )?(?:time ?zone|zone|tz)(?: is| to)?:?) )?
      (?:(?:currently|based|located|living) )*(?:(?:in|on|from|near) )?)
    (?P<place>.+?)(?: here| now| at the moment| right now)?"""
)
_TRIMMINGS = re.compile(r"^(?:the |us )|(?: (?:standard|daylight))?(?: time| ?zone| tz)*$")
_OFFSET = re.compile(r"(?:(?:utc|gmt) ?)?([+-]) ?(\d\d?)(?::?([0-5]\d))?")
_FIXED = re.compile(r"Etc/GMT([+-]\d+)")
_MAX_CHARS = 80


def read_zone(text: str) -> str | None:
    """The IANA name, if the whole text is a zone, a place, or a sentence that only gives one."""
    request = read_request(text)
    answer = _ANSWER.fullmatch(request.words)
    if not answer or request.question or request.words in ("+1", "-1"):  # "+1" and "-1" are votes.
        return None
    place = answer["place"].strip("`\"'“”")
    return find_zone(place) or _find_city_with_region(place)


def find_zone(name: str) -> str | None:
    """Look up a bare name: "Europe/Berlin", "london time", "PST", "UTC+2"."""
    if len(name) > _MAX_CHARS:
        return None
    if offset := _OFFSET.fullmatch(name.lower().removesuffix(" time")):
        return _at_offset(offset[1], int(offset[2]), offset[3] or "00")
    known = _known_names()
    return known.get(_normalized(name)) or known.get(_TRIMMINGS.sub("", _normalized(name)))


def time_zone(zone: str | None) -> tzinfo:
    return ZoneInfo(zone) if zone else UTC


def say_moment(moment: float, zone: str | None, now: float) -> str:
    """The moment in words, such as "10:00 today (Europe/Berlin)" or "Fri 16 Oct 17:00 (UTC)"."""
    local = datetime.fromtimestamp(moment, time_zone(zone))
    today = datetime.fromtimestamp(now, time_zone(zone)).date()
    clock, label = f"{local:%H:%M}", _label(zone)
    # Without a zone we cannot tell which day is the person's today.
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"} if zone else {}
    if day := near.get((local.date() - today).days):
        return f"{clock} {day} ({label})"
    year = "" if local.year == today.year else f" {local.year}"
    weekday, month = WEEKDAYS[local.weekday()][:3], MONTHS[local.month - 1][:3]
    return f"{weekday} {local.day} {month}{year} {clock} ({label})"


def say_now(now: float, zone: str | None) -> str:
    """The time for a prompt, such as "Tuesday 2026-10-13T09:12:00-07:00 (America/Los_Angeles)"."""
    local = datetime.fromtimestamp(now, time_zone(zone))
    return f"{WEEKDAYS[local.weekday()]} {local.isoformat(timespec='seconds')} ({zone or 'UTC'})"


def _label(zone: str | None) -> str:
    fixed = _FIXED.fullmatch(zone or "")
    return f"UTC{-int(fixed[1]):+}" if fixed else zone or "UTC"


def _at_offset(sign: str, hours: int, minutes: str) -> str | None:
    if minutes != "00":
        return ZONE_BY_ODD_OFFSET.get(f"{sign}{hours}:{minutes}")
    east = hours if sign == "+" else -hours
    if east == 0:
        return "UTC"
    # The sign in these names is reversed.
    return f"Etc/GMT{-east:+}" if -12 <= east <= 14 else None


def _find_city_with_region(place: str) -> str | None:
    """Read "Berlin, Germany" or "London (BST)", but not "Paris, Texas"."""
    parts = re.fullmatch(r"([^,(]+?) ?[,(] ?([^,()]+)\)?", place)
    city = find_zone(parts[1]) if parts else None
    if not parts or not city:
        return find_zone(place.replace(",", ""))
    if region := find_zone(parts[2]):
        seasons = [datetime(2026, month, 15, tzinfo=UTC) for month in (1, 7)]
        offsets = [
            {day.astimezone(ZoneInfo(zone)).utcoffset() for day in seasons}
            for zone in (city, region)
        ]
        return city if offsets[1] <= offsets[0] else None
    return city if _lies_in(city, _normalized(parts[2])) else None


def _lies_in(zone: str, region: str) -> bool:
    country = next((row[0] for row in _tzdata_rows("zone.tab") if row[2] == zone), "")
    names = {_normalized(row[1]) for row in _tzdata_rows("iso3166.tab") if row[0] == country}
    # Two letters are taken as a state.
    if country == "US" and re.fullmatch("usa|[a-z]{2}", region):
        return True
    return region in {country.lower(), zone.partition("/")[0].lower(), *names}


def _normalized(name: str) -> str:
    letters = re.sub("[\u0300-\u036f.']", "", unicodedata.normalize("NFKD", name.lower()))
    return re.sub(r"_|(?<=[a-z])-(?=[a-z])", " ", letters).replace(" / ", "/")


def _tzdata_rows(name: str) -> Iterator[list[str]]:
    rows = files("tzdata").joinpath("zoneinfo", name).read_text(encoding="utf-8").splitlines()
    return (row.split("\t") for row in rows if not row.startswith("#"))


@cache
def _known_names() -> dict[str, str]:
    every_zone = files("tzdata").joinpath("zones").read_text(encoding="utf-8").split()
    known = {_normalized(zone): zone for zone in every_zone if "/" in zone}
    by_country: defaultdict[str, list[str]] = defaultdict(list)
    for country, _, zone, *_ in _tzdata_rows("zone.tab"):
        by_country[country].append(zone)
        known[_normalized(zone.rpartition("/")[2])] = zone
    for country, name in _tzdata_rows("iso3166.tab"):
        if len(by_country[country]) == 1:
            known[_normalized(name)] = by_country[country][0]
    for zone, names in NAMES_BY_ZONE.items():
        known.update({name.strip(): zone for name in names.split(",")})
    return {name: zone for name, zone in known.items() if name not in AMBIGUOUS}
