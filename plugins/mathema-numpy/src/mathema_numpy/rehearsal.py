"""Make each modelled call for real, as it is written, on samples of its arguments.

Constants stay as they are, and so do the class, dtype and fixed lengths of each array. The library
must accept the call, and give the class, dtype and number of axes that the model gave.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from mathema import ir
from mathema.ir import Declined, Node, Value, Vector
from mathema.libraries import Foreign, Host

from . import budgets
from .arrays import Array, Flavour
from .failures import Errors
from .sorts import Sort
from .tables import Table, size

_ELEMENTS = (2, 1, 3, 5, 7, 4, 9, 6, 11)  # out of order, and not singular as a matrix


class Sampled(Foreign):
    """A library's value that is no array, and of which a real one can be made."""

    sort: ClassVar[Sort] = Sort.ACCESSOR

    def sample(self, sampler: Sampler) -> object:
        """A real value like it."""
        raise NotImplementedError

    def is_like(self, host: Host, real: Any) -> bool:
        """Whether a real value has this one's class, and the dtypes of anything in it."""
        return isinstance(real, self.kind)


def elements(shape: Sequence[int], dtype: np.dtype[Any]) -> Any:
    """An ndarray of small positive numbers. As bools they are all true, so a mask drops nothing."""
    return np.resize(_ELEMENTS, shape).astype(dtype)


def really(
    run: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any], errors: Any = "ignore"
) -> Any:
    """What the library gives, without its warnings."""
    with warnings.catch_warnings(), np.errstate(all=errors):
        warnings.simplefilter("ignore")
        try:
            return run(*args, **kwargs)
        except BaseException as error:
            if type(error).__module__ == "pyo3_runtime":  # a panic in Rust is no `Exception`
                raise RuntimeError(str(error)) from None
            raise


def refused(error: Exception) -> Declined:
    """The answer to a call that the library did not accept."""
    return Declined(f"the library refuses such arguments ({type(error).__name__})")


@dataclass
class Sampler:
    """Makes real values. Unless it is `uniform`, lengths keep their relations: n - 1 stays so."""

    host: Host
    length: int
    uniform: bool
    fixed: list[int] = field(default_factory=list)  # the constant lengths that it has met

    def __call__(self, value: Value) -> Any:
        if type(value) is Node:
            return self._number(value)
        if isinstance(value, Array):
            real = self.array(value.read(self.host))
            return real[()] if issubclass(value.kind, np.generic) else value.flavour.make(real)
        if isinstance(value, Sampled):
            return value.sample(self)
        if isinstance(value, Foreign):
            raise Declined(f"passes a `{value.kind.__name__}` where it has no model")
        if isinstance(value, Vector):
            return self._sequence(value)
        if type(value) in (tuple, list):
            return type(value)(map(self, value))
        if type(value) is dict:
            return {key: self(each) for key, each in value.items()}
        if type(value) is slice:
            return slice(self(value.start), self(value.stop), self(value.step))
        return value.copy() if type(value) is np.ndarray else value  # the call may write to it

    def array(self, table: Table) -> Any:
        """An ndarray with a table's dtype and shape."""
        return elements(self.shape(table.shape), table.dtype)

    def shape(self, lengths: Sequence[Node]) -> list[int]:
        """Real lengths. Raises `Declined` if an array of them would be too large to make."""
        self.fixed += [each.data for each in lengths if each.op == "const"]
        shape = [max(self._whole(each, self.length), 0) for each in lengths]
        if math.prod(shape) > budgets.MAX_REHEARSED_ELEMENTS:
            raise Declined("an array is too large to try the call on")
        return shape

    def _number(self, node: Node) -> Any:
        if node.type == "int":
            return self._whole(node, 1)
        if node.type == "real":
            return float(node.data) if node.op == "const" else 1.0
        if node.type == "bool":
            return node.data if node.op == "const" else True
        raise Declined("passes a library a value that is not a number")

    def _whole(self, node: Node, otherwise: int) -> int:
        if not self.uniform and all(each.type == "int" for each in node.free):
            lengths = self.host.context.lengths
            values = {each: ir.const(self.length if each in lengths else 1) for each in node.free}
            node = ir.substitute(node, values)
        return int(node.data) if node.op == "const" else otherwise

    def _sequence(self, vector: Vector) -> Any:
        (length,) = self.shape([vector.length])
        items = vector.elements()
        if items is None:
            real = [self(vector.at(ir.fresh("int")))] * length
        else:
            real = [self(each) for each in items]
        return tuple(real) if vector.kind is tuple else real


class Rehearsal:
    """One call. It is made before the model runs, which may change the arguments."""

    def __init__(self, host: Host, args: Sequence[Value], kwargs: Mapping[str, Value]) -> None:
        self._host, self._arguments = host, (tuple(args), dict(kwargs))
        self._first = Sampler(host, budgets.REHEARSED_LENGTHS[0], uniform=False)
        self._first_samples = self._first(self._arguments)

    def confirm(self, run: Callable[..., Any], result: Value, declared: Errors) -> None:
        """Raises `Declined` unless the library gives something like a model's result."""
        shape = result.read(self._host).shape if isinstance(result, Array) else ()
        objections = []
        for sampler, (args, kwargs) in self._attempts(shape):
            sampler.shape(shape)
            try:
                real = really(run, args, kwargs)
            except Exception as error:  # each library has errors of its own
                # A subscript may be out of range in the sample alone.
                if type(error) in declared and isinstance(error, LookupError):
                    return
                objections.append(refused(error))
                continue
            if self._is_like(result, real) and self._leaves_alike(args):
                return
            objections.append(Declined(f"gives a `{type(real).__name__}` that has no model"))
        raise objections[0]

    def _attempts(self, shape: Sequence[Node]) -> Iterator[tuple[Sampler, Any]]:
        """A premise may tie lengths together, or to a constant, which the first cannot know."""
        yield self._first, self._first_samples
        self._first.shape([size(shape)])
        fixed = [each for each in self._first.fixed if each > 1]
        for length in dict.fromkeys([budgets.REHEARSED_LENGTHS[1], *fixed]):
            sampler = Sampler(self._host, length, uniform=True)
            yield sampler, sampler(self._arguments)

    def _leaves_alike(self, samples: Sequence[Any]) -> bool:
        """A method may change the dtype of its owner."""
        owners = [each for each in self._arguments[0][:1] if isinstance(each, Array | Sampled)]
        return all(map(self._is_like, owners, samples))

    def _is_like(self, result: Value, real: Any) -> bool:
        if isinstance(result, Array):
            return type(real) is result.kind and holds_alike(result.read(self._host), real)
        if isinstance(result, Sampled):
            return result.is_like(self._host, real)
        if isinstance(result, Foreign | Vector):
            return isinstance(real, result.kind)
        if type(result) is tuple:
            same_length = type(real) is tuple and len(real) == len(result)
            return same_length and all(map(self._is_like, result, real))
        if type(result) in (Node, bool, int, float):
            # A float64 is held as a plain number, of which the lifter assumes no more than of both.
            kind = result.type if type(result) is Node else type(result).__name__
            return type(real) in _NUMBER_CLASSES.get(kind, ())
        # Anything else is the lifter's own choice between results, or is not looked into.
        return result is not None or real is None


_NUMBER_CLASSES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "float": (float, np.float64),
    "real": (float, np.float64),
}


def holds_alike(table: Table, real: Any) -> bool:
    """Whether a real array or series has a table's dtype and number of axes."""
    flavour = Flavour.known.get(type(real)) or Flavour.known[np.ndarray]
    return len(real.shape) == len(table.shape) and bool(flavour.dtype(real) == table.dtype)
