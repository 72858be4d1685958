"""`groupby` on a key with a few whole values, and reductions across the columns of a frame."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

from mathema.ir import Declined, Value
from mathema.libraries import Host, Model
from mathema_numpy import api
from mathema_numpy.api import (
    FLOAT,
    AnyFrame,
    AnySeries,
    Array,
    Frame,
    Sampled,
    Sampler,
    Sort,
    Text,
    methods,
    models,
    new,
    table_of,
)
from pandas import DataFrame, Series
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy


@dataclass(frozen=True, eq=False, kw_only=True)
class _FrameGroups(Sampled):
    kind: type = DataFrameGroupBy
    frame: Frame
    columns: object  # as they were when it was grouped
    by: str

    def sample(self, sampler: Sampler) -> object:
        return sampler(self.frame).groupby(self.by)


@dataclass(frozen=True, eq=False, kw_only=True)
class _SeriesGroups(Sampled):
    kind: type = SeriesGroupBy
    values: Array
    keys: Array

    def sample(self, sampler: Sampler) -> object:
        return sampler(self.values).groupby(sampler(self.keys))


@models(*methods(DataFrame, "groupby"))
def _group_rows(host: Host, owner: AnyFrame, by: Text) -> Value:
    return _FrameGroups(frame=owner, columns=owner.read(host), by=by)


@models(*methods(DataFrameGroupBy, "__getitem__"))
def _column(host: Host, groups: Annotated[_FrameGroups, Sort.ACCESSOR], key: Text) -> Value:
    frame = groups.frame
    if frame.read(host) is not groups.columns:
        raise Declined("reads the groups of a frame that was changed")
    return _SeriesGroups(values=frame.column(host, key), keys=frame.column(host, groups.by))


@models(*methods(Series, "groupby"))
def _group(host: Host, series: AnySeries, by: AnySeries) -> Value:
    values, keys = (each.shared(host, each.read(host), Series) for each in (series, by))
    return _SeriesGroups(values=values, keys=keys)


def _of_each_group(name: str) -> Model:
    def run(host: Host, groups: Annotated[_SeriesGroups, Sort.ACCESSOR], /) -> Value:
        keys, values = (table_of(host, each) for each in (groups.keys, groups.values))
        return new(host, replace(api.grouped(host, keys, values, name), labels=object()), Series)

    return run


for _name in ("sum", "mean"):
    models(*methods(SeriesGroupBy, _name))(_of_each_group(_name))


def _across(name: str) -> Model:
    def run(host: Host, owner: AnyFrame, *, axis: Annotated[Value, Sort.INT]) -> Value:
        tables = [each.sound(host) for each in owner.read(host).values()]
        if axis != 1 or any(each.dtype != FLOAT for each in tables):
            raise Declined("reduces a frame other than across columns of floats")
        return new(host, api.across(host, tables, name), Series)

    return run


for _name in ("min", "max", "sum"):
    models(*methods(DataFrame, _name))(_across(_name))
