"""The index of the series and frames that a claim passes."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar

import pandas as pd
from mathema import ir
from mathema.ir import Declined, Value
from mathema_numpy.api import Array, Columns, Frame

SHIFT = 1  # so that the labels overlap the default ones, but never line up with them
FIRST_DAY = "2024-01-29"  # a few days from here cross a week, a month and soon a leap day
_ON_DATES = {"resample", "to_period", "asfreq", "tz_localize", "between_time", "at_time", "Grouper"}
_OF_DATES = {"year", "month", "day", "quarter", "dayofweek", "day_of_week", "weekday", "dayofyear"}
_OF_DATES |= {"days", "date", "hour", "normalize", "isocalendar", "strftime", "is_month_end"}
_DURATION = re.compile(r"\d+ ?(D|d|h|H|min|s|W|days?)")


@dataclass(frozen=True)
class Labels:
    """Gives an argument the index that a variable of the claim holds, or names."""

    variable: str
    unstated: str = "default"  # for a call that is made without the variable
    KINDS: ClassVar[tuple[type, ...]] = (pd.Series, pd.DataFrame)

    @staticmethod
    def choices(names: Collection[str]) -> dict[str, str]:
        """The indices to try on code that uses these names and strings, and each in words."""
        has_window = "rolling" in names and any(map(_DURATION.fullmatch, names))
        reads_dates = "index" in names and not _OF_DATES.isdisjoint(names)
        if has_window or reads_dates or not _ON_DATES.isdisjoint(names):
            return {"dates": "an index of consecutive days"}
        return {"default": "the default index", "shifted": "a shifted one"}

    def _index(self, length: int, env: Mapping[str, Any]) -> tuple[Any, str]:
        """The index and its text; None for the default one."""
        chosen = env.get(self.variable, self.unstated)
        if isinstance(chosen, list) and len(chosen) >= length:
            labels = chosen[:length]
            if not isinstance(next(iter(chosen), None), datetime):
                return pd.Index(labels), repr(labels)
            index = pd.DatetimeIndex(labels)
            if index.tz is not None:
                moments = [each.isoformat() for each in labels]
                return index, f"pd.to_datetime({moments!r}, utc=True).tz_convert({str(index.tz)!r})"
            texts = [each.isoformat(" ").removesuffix(" 00:00:00") for each in labels]
            return index, f"pd.DatetimeIndex({texts!r})"
        if isinstance(chosen, list):
            raise ValueError(f"`{self.variable}` is shorter than a series that it should label")
        if chosen == "dates":
            days = pd.date_range(FIRST_DAY, periods=length)
            return days, f"pd.date_range({FIRST_DAY!r}, periods={length})"
        if chosen == "shifted":
            return pd.RangeIndex(SHIFT, SHIFT + length), f"range({SHIFT}, {SHIFT + length})"
        return None, ""

    def build(self, value: Any, env: Mapping[str, Any]) -> Any:
        is_labelled = isinstance(value, self.KINDS)
        index = self._index(len(value), env)[0] if is_labelled else None
        return value if index is None else value.set_axis(index)

    def show(self, value: Any, text: str, env: Mapping[str, Any]) -> str:
        index = self._index(len(value), env)[1] if text.startswith("pd.") else ""
        return f"{text[:-1]}, index={index})" if index else text

    def symbolic(self, value: Value, env: Mapping[str, Any]) -> Value:
        chosen = env[self.variable]
        if not isinstance(chosen, str) or chosen == "dates":
            raise Declined("an index of dates, or one that the claim states, is only run")
        if chosen == "default":
            return value
        first = ir.const(SHIFT)
        if isinstance(value, Frame) and value.fixed:
            tables = {name: replace(t, labels=first) for name, t in value.fixed.tables.items()}
            return replace(value, fixed=Columns(tables))
        if isinstance(value, Array) and value.memory.fixed:
            table = replace(value.memory.fixed, labels=first)
            return replace(value, memory=replace(value.memory, fixed=table))
        raise Declined("the index of this argument is not known")
