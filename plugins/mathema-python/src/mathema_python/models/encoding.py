"""Pure functions of text and ints that have no formula, and bytes that were made from text."""

from __future__ import annotations

import binascii
import unicodedata
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from mathema import ir
from mathema.ir import Declined, Node, Unlifted, Value, apply

from .. import strings, unknowns
from ..classes import name_of
from ..concrete import run_pure
from ..machine import Machine
from ..sorts import STR, Family, not_understood, one_of
from ..values import Unknown, is_plain
from .catalogue import model

_BYTES = one_of(bytes, Family.OPAQUE)
_CODECS = {"utf8": "[\ud800-\udfff]", "ascii": "[^\x00-\x7f]"}  # what each cannot encode
_FORMS = ("NFC", "NFD", "NFKC", "NFKD")


@dataclass(frozen=True)
class _Encoded:
    """Bytes that are the UTF-8 of a text."""

    text: Node
    is_ascii: bool


def _codec(name: Value) -> str:
    codec = name.lower().replace("utf-8", "utf8") if type(name) is str else ""
    if codec not in _CODECS:
        raise Declined("this encoding is not lifted")
    return codec


@model(str.encode, text=STR, encoding=STR, errors=STR)
def _encode(
    m: Machine, text: Value, /, encoding: Value = "utf8", errors: Value = "strict"
) -> Value:
    codec = _codec(encoding)
    if type(errors) is not str or errors not in ("strict", "ignore"):
        raise Declined("this handling of errors is not lifted")
    if type(text) is str:
        return run_pure(m, str.encode, text, codec, errors)
    if errors == "ignore":
        text = strings.operate(m, "sub", text, _CODECS[codec], "")
    elif text.op != "str.decimal":
        is_refused = strings.operate(m, "search", text, _CODECS[codec])
        m.require(apply("not", is_refused), Unlifted, "may be unable to encode its text")
    value = Unknown("looks into bytes made from symbolic text", bytes)
    m.memo[value] = _Encoded(ir.node(text), codec == "ascii")
    return value


def _encoded(m: Machine, data: Value) -> _Encoded:
    found = m.memo.get(data) if type(data) is Unknown else None
    if type(found) is not _Encoded:
        raise not_understood("reading {} as bytes", data)
    return found


@model(bytes.decode, data=_BYTES, encoding=STR)
def _decode(m: Machine, data: Value, /, encoding: Value = "utf8") -> Value:
    codec = _codec(encoding)
    if type(data) is bytes:
        return run_pure(m, bytes.decode, data, codec)
    if codec == "ascii" and not _encoded(m, data).is_ascii:
        raise Declined("decodes bytes that may not be ASCII")
    return _encoded(m, data).text


def _checksum(function: Callable[[bytes], int], m: Machine, data: Value, /) -> Value:
    if type(data) is bytes:
        return run_pure(m, function, data)

    def run(text: str) -> int:
        return function(text.encode(errors="replace"))

    found = unknowns.required(m, name_of(function), run, [_encoded(m, data).text], "int")
    return apply("mod", found, 2**32)


for _function in (zlib.crc32, zlib.adler32, binascii.crc32):
    model(_function, data=_BYTES)(partial(_checksum, _function))


@model(unicodedata.normalize, form=STR, text=STR)
def _normalize(m: Machine, form: Value, text: Value, /) -> Value:
    if is_plain((form, text)):
        return run_pure(m, unicodedata.normalize, form, text)
    if type(form) is not str or form not in _FORMS:
        raise Declined("this form of Unicode is not fixed")
    normalize: Any = unicodedata.normalize
    run = partial(normalize, form)
    return unknowns.required(m, f"unicodedata.normalize({form!r}, _)", run, [text], "str")
