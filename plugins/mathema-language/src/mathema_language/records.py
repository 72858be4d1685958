"""Records, each kind by way of a JSON Schema. A point holds data, not the object itself."""

from __future__ import annotations

import dataclasses
import enum
import json
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Any

import referencing
from hypothesis import strategies
from hypothesis_jsonschema import from_schema
from jsonschema import Draft7Validator, validators
from mathema.claims import Region
from mathema.errors import ClaimError

from .domains import Drawn

Schema = dict[str, Any]
Maker = Callable[[Any], Any]
_SCALARS: dict[Any, str] = {str: "string", int: "integer", bool: "boolean", type(None): "null"}
_ARRAYS: dict[Any, type] = {list: list, abc.Sequence: list, set: set, frozenset: frozenset}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_BOUNDS |= {"min_length": "minLength", "max_length": "maxLength"}
_FORMATS = {"uuid": strategies.uuids().map(str)}


def records(region: Region) -> Drawn:
    """The domain of a dataclass, a TypedDict, a pydantic model or a JSON Schema."""
    source = region.language
    try:
        schema, make = (source, _same) if isinstance(source, dict) else _Types(region).read(source)
        kind = validators.validator_for(schema, Draft7Validator)
        kind.check_schema(schema)
        strategy = from_schema(schema, custom_formats=_FORMATS)
        strategy.validate()
    except ClaimError:
        raise
    except Exception as error:  # the libraries have errors of their own for a bad schema
        reason = str(error).partition("\n")[0][:200]
        raise ClaimError(f"no records can be drawn for `{region.name}`: {reason}") from None
    # With a registry of its own, a validator never fetches a schema that this one refers to.
    validator = kind(schema, registry=referencing.Registry(), format_checker=kind.FORMAT_CHECKER)

    def accepts(value: Any) -> bool:
        try:
            data = _as_data(value) if isinstance(source, type) else value
            if validator.is_valid(data):
                make(data)
                return True
        except Exception:  # the class's own checks rule this record out
            pass
        return False

    return Drawn(region, strategy, accepts, make)


def _same(data: Any) -> Any:
    return data


def _as_data(value: Any) -> Any:
    """A record that a function returned, as the data that it could be made from."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, round_trip=True)
    if dataclasses.is_dataclass(value):
        value = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
    if isinstance(value, dict):
        return {key: _as_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_as_data(each) for each in value]
    return value.name if isinstance(value, enum.Enum) else value


def _closed(schema: Any) -> Any:
    """A model's schema without the extra keys that the model would ignore."""
    if isinstance(schema, list):
        return [_closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: _closed(each) for key, each in schema.items()}
    is_object = schema.get("type") == "object" and "properties" in schema
    if isinstance(inner.get("prefixItems"), list):  # as the draft that the generator reads has it
        inner["items"] = inner.pop("prefixItems")
    return {"additionalProperties": False, **inner} if is_object else inner


class _Types:
    """Reads an annotation as a schema, and a way to make its objects from that schema's data."""

    def __init__(self, region: Region) -> None:
        self._limit, self._open = region.limit, list[Any]()

    def read(self, hint: Any) -> tuple[Schema, Maker]:
        hint = getattr(hint, "__supertype__", hint)
        kind, args = typing.get_origin(hint) or hint, typing.get_args(hint)
        if kind is typing.Annotated:
            schema, make = self.read(args[0])
            return schema | _bounds(schema, args[1:]), make
        if getattr(kind, "_name", "") in ("Required", "NotRequired", "ReadOnly"):
            return self.read(args[0])
        if kind in _SCALARS:
            return {"type": _SCALARS[kind]}, _same
        if kind is float:
            return {"type": "number", "minimum": -self._limit, "maximum": self._limit}, float
        if kind is Any:
            return {}, _same
        if kind is typing.Literal and all(type(each) in _SCALARS for each in args):
            return {"enum": list(args)}, _same
        if isinstance(kind, enum.EnumMeta):
            return {"enum": list(kind.__members__)}, kind.__getitem__
        if kind in (typing.Union, types.UnionType):
            return self._union(args)
        if kind in _ARRAYS or (kind is tuple and (not args or ... in args)):
            items, make = self.read(args[0] if args else Any)
            container = _ARRAYS.get(kind, tuple)
            return {"type": "array", "items": items}, lambda data: container(map(make, data))
        if kind is tuple:
            schemas, makers = zip(*map(self.read, args), strict=True)
            schema = {"type": "array", "items": list(schemas)}
            schema |= {"minItems": len(args), "maxItems": len(args)}
            return schema, lambda data: tuple(m(x) for m, x in zip(makers, data, strict=True))
        if kind in (dict, abc.Mapping) and (not args or args[0] is str):
            values, make = self.read(args[1] if args else Any)
            schema = {"type": "object", "additionalProperties": values}
            return schema, lambda data: {key: make(each) for key, each in data.items()}
        if hasattr(kind, "model_json_schema"):
            return self._model(kind)
        return self._record(kind)

    def _model(self, cls: Any) -> tuple[Schema, Maker]:
        schema = _closed(cls.model_json_schema())
        if self._open and "$defs" in schema:
            raise ClaimError(f"`{cls.__name__}` holds other models, so it cannot be a field here")
        return schema, lambda data: cls.model_validate_json(json.dumps(data))

    def _union(self, options: tuple[Any, ...]) -> tuple[Schema, Maker]:
        parts = [self.read(each) for each in options]
        tests = [(Draft7Validator(schema).is_valid, make) for schema, make in parts]
        schema = {"anyOf": [schema for schema, _ in parts]}
        return schema, lambda data: next(make for fits, make in tests if fits(data))(data)

    def _record(self, cls: Any) -> tuple[Schema, Maker]:
        name = getattr(cls, "__name__", cls)
        if cls in self._open:
            raise ClaimError(f"`{name}` contains itself, so no records of it can be drawn")
        if not (dataclasses.is_dataclass(cls) or hasattr(cls, "__required_keys__")):
            raise ClaimError(f"`{name}` is not a dataclass, a TypedDict, a model or plain data")
        try:
            hints = typing.get_type_hints(cls, include_extras=True)
        except NameError as error:  # such as a name imported only for the type checker
            raise ClaimError(f"the fields of `{name}` cannot be read: {error}") from None
        if dataclasses.is_dataclass(cls):
            fields = [each for each in dataclasses.fields(cls) if each.init]
            hints = {each.name: hints[each.name] for each in fields}
            required = [each.name for each in fields if each.default is each.default_factory]
        else:
            required = [key for key, hint in hints.items() if _is_required(cls, key, hint)]
        self._open.append(cls)
        parts = {key: self.read(hint) for key, hint in hints.items()}
        self._open.pop()
        schema = {"type": "object", "required": required, "additionalProperties": False}
        schema["properties"] = {key: part[0] for key, part in parts.items()}
        return schema, lambda data: cls(**{k: parts[k][1](data[k]) for k in parts if k in data})


def _is_required(cls: Any, key: str, hint: Any) -> bool:
    """The class itself misses a mark that is written in a postponed annotation."""
    mark = getattr(typing.get_origin(hint), "_name", "")
    return mark == "Required" or (mark != "NotRequired" and key in cls.__required_keys__)


def _bounds(schema: Schema, marks: tuple[Any, ...]) -> Schema:
    """What marks such as those of `annotated_types` allow."""
    found: Schema = {}
    for mark in marks:
        for each in getattr(mark, "metadata", [mark]):
            stated = ((key, getattr(each, name, None)) for name, key in _BOUNDS.items())
            found |= {key: value for key, value in stated if value is not None}
    unit = "Items" if schema.get("type") == "array" else "Length"
    return {key.replace("Length", unit): value for key, value in found.items()}
