"""Text to tokens in their ASCII spelling, each with its offset in the text as it was written."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from mathema.errors import ClaimError

from . import limits
from .symbols import ASCII, fold

RESERVED_CLAUSES = ("for", "let", "assuming")
CLAUSES = (*RESERVED_CLAUSES, "after")
CLOSERS = {"(": ")]", "[": "])", "{": "}"}  # an interval may close with either

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵏᵐˣ"
_DIGITS = "[0-9]+(?:_[0-9]+)*"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b-\u200f\u2060\ufeff\u00ad]+)
    |(?P<number>0[xX][0-9a-fA-F]+(?:_[0-9a-fA-F]+)*
        |(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+−]?{_DIGITS})?[jJ]?)
    |(?P<raised>[{_RAISED}]+)
    |(?P<quote>r?["“”„]|['‘’′″])
    |(?P<word>[^\W\d{_RAISED}](?:[^\W{_RAISED}]|[\u0300-\u036f])*)
    |\\mathbb\s*\{{\s*(?P<blackboard>[RZNC])\s*\}}
    |(?P<symbol>\\[A-Za-z]+|\\[{{}},;!]|=:=|!==|[=!<>~]=|[=-]>|\*\*|//|!!|.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTES = {'"': '"', "'": "'", "“": '”“"', "”": '”"', "„": "“”", "‘": "’'", "’": "’'"}
_PRIMES = re.compile("['’′″]+")
_ESCAPE = re.compile(r"""\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[\\"'ntr])""")
_KINDS = {
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">=", "~="], "COMPARE"),
    **dict.fromkeys(["*", "/", "//", "%", "@"], "TIMES"),
}
_INFIX_WORDS = {
    **{word: word for word in ["in", "and", "or", "be", "subset", "within", "relative"]},
    **{word: word for word in ["if", "else", "step"]},
    **dict.fromkeys(["propagates", "raises", "drops"], "POLICY"),
}
# The only methods that a claim can call. Each is pure and takes no argument.
METHODS = ("keys", "values", "items", "weekday", "isoweekday", "toordinal", "total_seconds", "date")
_NO_ARGUMENTS = re.compile(r"\s*\(\s*\)")
# What follows the keyword `always`, and could not follow a variable of that name.
_RELATION_START = re.compile(
    rf"""\s+(?!(?:not\s+in|{"|".join(_INFIX_WORDS)})\b(?!\())(?:[\w"'(\[|√¬]|[-+.]\S)""", re.I
)
_OPERAND_ENDS = {"NAME", "NUMBER", "STRING", "LOWER", "POLICY", ")", "]", "}", "!", "relative"}


class Lexeme(NamedTuple):
    """A token. Its `kind` is a terminal declared in the grammar, or else its own text."""

    kind: str
    text: str
    at: int


def tokenize(text: str) -> list[Lexeme]:
    """The tokens of a claim, with its brackets known to balance."""
    tokens = _Scanner(text).scan()
    commas = list(_outer_commas(tokens, text))
    for start in (0, *(i + 1 for i in commas)):
        if _starts_after_clause(tokens[start : start + 3]):
            tokens[start] = tokens[start]._replace(kind="after", text="after")
    has_clauses = bool(tokens) and tokens[0].kind in CLAUSES
    for i in commas:
        before_clause = i + 1 < len(tokens) and tokens[i + 1].kind in CLAUSES
        if before_clause or (has_clauses and i == commas[-1]):
            tokens[i] = tokens[i]._replace(kind="THEN")
    return tokens


def _starts_after_clause(tokens: list[Lexeme]) -> bool:
    """`after` is a keyword only before a call, so a variable can still have that name."""
    kinds = [token.kind for token in tokens]
    return kinds == ["NAME", "NAME", "("] and tokens[0].text.lower() == "after"


def _outer_commas(tokens: list[Lexeme], text: str) -> Iterator[int]:
    opened: list[Lexeme] = []
    for i, token in enumerate(tokens):
        if token.kind in CLOSERS:
            opened.append(token)
            if len(opened) > limits.NESTING:
                cause = f"brackets nest deeper than the limit of {limits.NESTING}"
                raise ClaimError(cause, text, token.at)
        elif token.kind in (")", "]", "}"):
            if not opened:
                raise ClaimError(f"this `{token.text}` closes nothing", text, token.at)
            if token.kind not in CLOSERS[(opener := opened.pop()).kind]:
                raise ClaimError(f"`{token.text}` cannot close `{opener.text}`", text, token.at)
        elif token.kind == "," and not opened:
            yield i
    if opened:
        raise ClaimError(f"this `{opened[-1].text}` is never closed", text, opened[-1].at)


class _Scanner:
    """Whether an operand has just ended tells a prime from a quote, and `be` from a name."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[Lexeme] = []
        self.after_operand = False
        self.at = self.end = 0

    def scan(self) -> list[Lexeme]:
        while match := _TOKEN.match(self.text, self.end):
            self.at, self.end = match.span()
            self.read(match)
        return self.tokens

    def read(self, match: re.Match[str]) -> None:
        group = str(match.lastgroup)
        if group != "space":
            getattr(self, "word" if group == "blackboard" else group)(match[group])

    def emit(self, kind: str, text: str) -> None:
        self.tokens.append(Lexeme(kind, text, self.at))
        if kind not in ("|", "not"):  # these stand on either side of an operand
            self.after_operand = kind in _OPERAND_ENDS

    def error(self, cause: str) -> ClaimError:
        return ClaimError(cause, self.text, self.at)

    def number(self, written: str) -> None:
        text = written.lower().replace("_", "").replace("−", "-")
        if text.startswith("0x") and len(text) <= limits.DIGITS:
            text = str(int(text, 16))
        if len(text) > limits.DIGITS:
            raise self.error(f"this number is longer than the limit of {limits.DIGITS} digits")
        if abs(int(text.rstrip("j").partition("e")[2] or 0)) > limits.EXPONENT:
            raise self.error(f"this number's exponent is past the limit of ±{limits.EXPONENT}")
        self.emit("NUMBER", text)

    def raised(self, written: str) -> None:
        self.emit("RAISE", written)
        for match in _TOKEN.finditer(fold(written)):
            self.read(match)
        self.emit("LOWER", written)

    def word(self, written: str) -> None:
        name = fold(written)
        lower = name.lower()
        if not name.isidentifier():
            raise self.error(f"`{written}` is not a name or a number")
        if name.startswith("__"):
            raise self.error(f"a claim cannot use a name that starts with `__`, as `{name}` does")
        if lower in (*RESERVED_CLAUSES, "not") or name in ("in", "and", "or"):
            self.emit(lower, lower)
        elif self.after_operand and lower in _INFIX_WORDS:
            self.emit(_INFIX_WORDS[lower], lower)
        elif lower == "always" and self.starts_item() and self.is_before(_RELATION_START):
            self.emit(lower, lower)
        elif name in METHODS and self.follows(".") and self.is_before(_NO_ARGUMENTS):
            self.emit("METHOD", name)
        else:
            self.emit("NAME", name)

    def follows(self, kind: str) -> bool:
        return bool(self.tokens) and self.tokens[-1].kind == kind

    def starts_item(self) -> bool:
        return not self.tokens or self.follows(",")

    def is_before(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.text, self.end) is not None

    def symbol(self, written: str) -> None:
        if written == "\\{":  # `R\{0}` takes a set away; elsewhere this is LaTeX's brace
            plain = "\\ {" if self.after_operand else "{"
        else:
            plain = ASCII.get(written, fold(written) if "！" <= written <= "～" else written)
        for part in plain.split():
            if part.isidentifier():
                self.word(part)
            elif part == "√" and self.text[self.end :].lstrip().startswith(("(", "{")):
                self.emit("ROOT", part)  # `√(x)^2` squares the root, as `sqrt(x)^2` does
            else:
                self.emit(_KINDS.get(part, part), part)

    def quote(self, written: str) -> None:
        if self.after_operand and (primes := _PRIMES.match(self.text, self.at)):
            self.end = primes.end()
            self.emit("PRIMES", "'" * (len(primes[0]) + primes[0].count("″")))
        elif written[-1] not in _QUOTES:
            raise self.error(f"did not expect `{written}` here")
        else:
            self.string(_QUOTES[written[-1]], raw=written[0] == "r")

    def string(self, closers: str, raw: bool) -> None:
        pattern = re.compile(rf"((?:[^\\{closers}]|\\.)*)[{closers}]", re.DOTALL)
        if not (match := pattern.match(self.text, self.end)):
            raise self.error("this string is never closed")
        self.end = match.end()
        self.emit("STRING", match[1] if raw else _ESCAPE.sub(self.unescape, match[1]))

    def unescape(self, match: re.Match[str]) -> str:
        letter, digits = match[1][0], match[1][1:]
        if not digits:
            return {"n": "\n", "t": "\t", "r": "\r"}.get(letter, letter)
        if int(digits, 16) > sys.maxunicode:
            raise self.error(f"`{match[0]}` is not a character")
        return chr(int(digits, 16))
