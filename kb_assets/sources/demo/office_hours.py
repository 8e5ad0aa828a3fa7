"""The demo's clock. It counts working minutes, so that nobody writes at night or on a holiday."""

from datetime import date, datetime, time, timedelta, timezone

_BRASILIA = timezone(timedelta(hours=-3))
_OPENS = time(8, tzinfo=_BRASILIA)
_HOLIDAYS = {(1, 1), (4, 21), (5, 1), (9, 7), (10, 12), (11, 2), (11, 15), (12, 25)}
_CALENDAR = (date(2023, 7, 3) + timedelta(days=offset) for offset in range(800))
_WORKING_DAYS = [day for day in _CALENDAR if day.weekday() < 5 and (day.month, day.day) not in _HOLIDAYS]

DAY = 10 * 60
# Tickets open over two years; the rest of the calendar lets the last ones finish.
SPAN = 500 * DAY


def moment(minute: float) -> datetime:
    day, into_day = divmod(minute, DAY)
    return datetime.combine(_WORKING_DAYS[int(day)], _OPENS) + timedelta(seconds=int(into_day * 60))
