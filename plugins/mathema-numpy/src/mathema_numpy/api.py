"""What a plugin for another array library may use. Every other module here is private.

The README of mathema-numpy explains these names, and mathema-polars is a short example.
"""

from . import models as _numpy_models  # noqa: F401 (a series' operators are numpy's)
from .arrays import Array, Flavour, may_be_int, new, table_of, whole
from .catalogue import methods, models
from .containers import Arrays, dtype_for, text
from .dtypes import cast, within
from .equivalents import stands_for
from .frames import AnyFrame, Columns, Frame, frame_of_columns, frame_subscript
from .grouping import across, grouped
from .indexing import get, mask_of, masked, position, put
from .making import as_array, as_series, as_type, contents, copy
from .masks import present
from .models import ATTRIBUTES, to_list
from .operators import add_operators, forward, item, length, reflected, unary
from .outlines import outline
from .rehearsal import Sampled, Sampler
from .rows import call as call_by_row
from .rows import reduced as reduced_by_row
from .second_lift import lookup
from .selecting import clipped_series, filled, is_there, keeps_dtype, looked_into, selected, tested
from .sorts import (
    AnySeries,
    ArrayLike,
    Dtype,
    Key,
    Real,
    Scalar,
    Several,
    Sort,
    Text,
    Truth,
    Whole,
)
from .tables import BOOL, FLOAT, INT, ZERO, Cell, Table, combine, minus

__all__ = [
    # Registering models, and the sorts of argument that they list.
    "lookup", "methods", "models", "stands_for",
    "Sort", "AnyFrame", "AnySeries", "ArrayLike", "Dtype", "Key", "Real", "Scalar", "Several",
    "Text", "Truth", "Whole",
    # Handing a claim's vectors to a function.
    "Arrays", "dtype_for", "text",
    # A library's values.
    "Array", "Flavour", "Frame", "Columns", "Sampled", "Sampler", "ATTRIBUTES",
    # Contents.
    "Table", "Cell", "BOOL", "FLOAT", "INT", "ZERO", "table_of", "contents", "new", "as_series",
    "whole",
    "cast", "within", "combine", "minus", "may_be_int", "outline",
    # Models that libraries share.
    "add_operators", "forward", "reflected",
    "unary", "length", "item", "to_list", "as_array", "as_type", "copy",
    "get", "put", "frame_subscript", "tested", "looked_into",
    # Parts of models.
    "call_by_row", "position", "mask_of", "masked", "present", "selected", "filled", "is_there",
    "clipped_series", "keeps_dtype", "frame_of_columns", "reduced_by_row", "grouped", "across",
]  # fmt: skip
