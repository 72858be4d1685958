import calendar
from datetime import date
from decimal import ROUND_DOWN, Decimal

CENT = Decimal("0.01")


def equal_instalments(total: Decimal, count: int) -> list[Decimal]:
    return [(total / count).quantize(CENT)] * count


def instalments(total: Decimal, count: int) -> list[Decimal]:
    regular = (total / count).quantize(CENT, rounding=ROUND_DOWN)
    return [regular] * (count - 1) + [total - regular * (count - 1)]


def same_day_next_year(signed: date) -> date:
    return signed.replace(year=signed.year + 1)


def renewal(signed: date) -> date:
    year = signed.year + 1
    last = calendar.monthrange(year, signed.month)[1]
    return date(year, signed.month, min(signed.day, last))
