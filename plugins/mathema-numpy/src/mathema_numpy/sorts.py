"""The kinds of value that a model can list as understood, and names for the usual lists.

A model annotates each parameter with one of the names below, or with an `Annotated[..., Sort]`.
A parameter whose default is `None` also takes `None`. Each sort is a set of exact classes: a
subclass, a `Decimal` or an enum's member is of no sort, and so is declined.
"""

from __future__ import annotations

from enum import Flag, auto
from typing import Annotated

from mathema.ir import Value


class Sort(Flag):
    """What an argument is in the running program, whether or not its value is known."""

    NONE = auto()
    BOOL = auto()
    INT = auto()
    FLOAT = auto()
    TEXT = auto()
    LIST = auto()  # or a range, which the lifter hands over as a list
    TUPLE = auto()
    DICT = auto()
    SLICE = auto()
    ELLIPSIS = auto()
    DTYPE = auto()  # a dtype, or a class
    UFUNC = auto()
    NUMPY_BOOL = auto()
    NUMPY_INT = auto()  # an int64
    NARROW_INT = auto()  # any other, which may wrap around when a library counts with it
    NUMPY_FLOAT = auto()
    ARRAY = auto()
    SERIES = auto()
    FRAME = auto()
    ACCESSOR = auto()  # what another model made, such as `series.iloc` or a rolling window
    JOINER = auto()  # `np.r_`

    NUMPY_SCALAR = NUMPY_BOOL | NUMPY_INT | NARROW_INT | NUMPY_FLOAT
    WHOLE = INT | NUMPY_INT
    SCALAR = BOOL | INT | FLOAT | NUMPY_SCALAR
    SEQUENCE = LIST | TUPLE
    TRUTH = BOOL | NUMPY_BOOL
    VECTOR = SEQUENCE | ARRAY | SERIES
    NUMERIC = SCALAR | VECTOR


Truth = Annotated[Value, Sort.BOOL]
Whole = Annotated[Value, Sort.WHOLE]
Real = Annotated[Value, Sort.WHOLE | Sort.FLOAT | Sort.NUMPY_FLOAT]
Scalar = Annotated[Value, Sort.SCALAR]
Text = Annotated[str, Sort.TEXT]
Dtype = Annotated[Value, Sort.DTYPE | Sort.TEXT]
Shape = Annotated[Value, Sort.WHOLE | Sort.SEQUENCE]
Several = Annotated[Value, Sort.SEQUENCE]
ArrayLike = Annotated[Value, Sort.NUMERIC]  # anything that numpy makes an array of
Plain = Annotated[Value, Sort.SCALAR | Sort.SEQUENCE | Sort.ARRAY]  # no series takes the call over
Ndarray = Annotated[Value, Sort.ARRAY]
AnySeries = Annotated[Value, Sort.SERIES]
Owner = Annotated[Value, Sort.NUMPY_SCALAR | Sort.ARRAY | Sort.SERIES]  # of a method
Key = Annotated[
    Value,
    Sort.WHOLE | Sort.TRUTH | Sort.SLICE | Sort.NONE | Sort.ELLIPSIS | Sort.VECTOR,
]
# The row's own signature then says which keywords there are.
RowArgument = Annotated[Value, Sort.NUMERIC | Sort.NONE | Sort.TEXT | Sort.DTYPE]
