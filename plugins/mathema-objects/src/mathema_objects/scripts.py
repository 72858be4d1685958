"""A sequence of calls on one object: as text, as a stored witness, and as a driver."""

from __future__ import annotations

import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, NamedTuple

from mathema.claims import Point
from mathema.plain_data import literal, portable

from .generating import generate
from .invariant import Clauses, with_head
from .steps import Action

MAX_REPEATS = 1100  # of one call, which is enough to pass a limit of 1,000 or 1,024


class Move(NamedTuple):
    """One call, made some number of times."""

    action: Action
    point: Point
    times: int = 1


Script = Sequence[Move]  # the first move is the constructor's


def subject_name(cls: type) -> str:
    """What a script calls its object."""
    name = re.split(r"(?<=[a-z])(?=[A-Z])", cls.__name__)[-1].lower()
    is_free = name != cls.__name__ and name not in ("list", "zip", "range")
    return name if is_free and name.isidentifier() and not keyword.iskeyword(name) else "it"


def script_text(cls: type, script: Script) -> str:
    """Python that can be pasted, on one line."""
    name, statements = subject_name(cls), []
    for position, (action, point, times) in enumerate(script):
        arguments = [literal(each) for each in action.arguments(point)]
        text = action.step.text(name if position else cls.__qualname__.split(">.")[-1], arguments)
        if not position:
            statements.append(f"{name} = {text}")
        elif times > 2 and not re.search(r"^del | =$", action.step.name):
            statements.append(f"[{text} for _ in range({times})]")
        else:
            statements += [text] * times
    return "; ".join(statements)


def as_witness(script: Script) -> dict[str, Any]:
    """A script as plain data."""
    steps = [
        [action.step.name, portable(action.problem.presentable(point)), times]
        for action, point, times in script
    ]
    return {"steps": steps}


def from_witness(witness: Mapping[str, Any], actions: Sequence[Action]) -> Script | None:
    """A stored script, if the class still has its steps and the claim still admits it."""
    by_name = {each.step.name: each for each in actions}
    try:
        script = [_restored(by_name[name], point, times) for name, point, times in witness["steps"]]
        is_whole = [i for i, each in enumerate(script) if each.action is actions[0]] == [0]
        fits = all(m.action.admits(m.point) and 0 < m.times <= MAX_REPEATS for m in script)
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
    return script if is_whole and fits else None


def _restored(action: Action, stored: Point, times: int) -> Move:
    return Move(action, action.problem.restored(stored), int(times))


@dataclass
class Driver:
    """A function that is being written, in which each call has variables of its own."""

    cls: type
    parameters: dict[str, Any] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    names: dict[str, Any] = field(default_factory=dict)
    clauses: Clauses = field(default_factory=Clauses)
    point: Point = field(default_factory=dict)  # the values that the moves had

    def named(self, value: Any) -> str:
        """A name by which the body can use a value."""
        name = f"_value_{len(self.names)}"
        self.names[name] = value
        return name

    def add(self, position: int, move: Move) -> None:
        """Make a call. Position 0 is the constructor's."""
        action, new = move.action, move.action.renaming(position)
        self.parameters |= {new[name]: hint for name, hint in action.step.parameters.items()}
        self.clauses += action.clauses.renaming(new)
        self.point |= {with_head(name, new): value for name, value in move.point.items()}
        head = [self.named(action.step.refusals), self.named(action.perform)]
        subject = "it" if position else self.named(self.cls)
        arguments = (new[name] for name in action.step.parameters)
        call = f"_unless_refused({', '.join([*head, subject, *arguments])})"
        if not position:
            self.lines += [f"made = {call}", "if not made:", "    return ()", "it = made[0]"]
        else:
            self.lines.append(f"for _ in range({move.times}): {call}" if move.times > 1 else call)

    def function(self, returned: str = "(it,)") -> FunctionType:
        """The function as it stands."""
        return generate(self.cls, self.parameters, [*self.lines, f"return {returned}"], self.names)


def driver_of(cls: type, script: Script) -> Driver:
    """A driver that makes the calls of a script."""
    driver = Driver(cls)
    for position, move in enumerate(script):
        driver.add(position, move)
    return driver


def with_point(script: Script, point: Point) -> Script:
    """A script with the values that a point of its driver gives it."""
    return [
        move._replace(
            point={
                name: point[with_head(name, move.action.renaming(position))]
                for name in move.action.problem.domains
            }
        )
        for position, move in enumerate(script)
    ]
