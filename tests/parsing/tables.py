"""Cases as plain lines, and the moment at which most of them are said. All are model-labelled."""

from datetime import datetime
from zoneinfo import ZoneInfo

BERLIN = "Europe/Berlin"


def cases(table):
    """One case a line, its columns split at `=>`."""
    rows = [[cell.strip() for cell in line.split("=>")] for line in table.strip().splitlines()]
    return [row[0] if len(row) == 1 else tuple(row) for row in rows]


def moment(iso, zone=BERLIN):
    """A time with no year is in 2026, and one with no offset is in `zone`."""
    parsed = datetime.fromisoformat(iso if iso[4] == "-" else f"2026-{iso}")
    return parsed.replace(tzinfo=parsed.tzinfo or ZoneInfo(zone)).timestamp()


NOW = moment("06-10 10:20")  # a Wednesday
