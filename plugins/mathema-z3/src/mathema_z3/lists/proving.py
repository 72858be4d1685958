"""Prove a goal from guesses, then each guess that the proof used, until none is left unproven.

A guess that cannot be proven is dropped, and all that used it is tried again without it. What
remains is a set of guesses that each follow from the set, which is a proof by induction.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from mathema import ir
from mathema.ir import Node, apply
from mathema.plugin import Goal, Proof, Session

from .. import budgets
from ..script import Unencodable
from ..solving import QUANTIFIED, Solver
from .encoding import Encoding
from .frames import LOWEST_RANK, Frame, Frames, Guess, Kind
from .guessing import Guesser
from .orders import Orders, opened
from .samples import Samples
from .terms import LIST_TYPES, has_repeat, outside_repeats
from .vocabulary import Vocabulary


class _Spent(Exception):
    """The effort is used up. What is proven so far is kept for a longer look."""


def prove_by_invariants(goal: Goal, session: Session) -> Proof | None:
    """The goals of one claim share their guesses, and the proofs of those."""
    key = (__name__, frozenset(goal.box.items()))
    premises = [each for each in goal.assumptions if not has_repeat(each)]
    work: _Work | None = session.memo.get(key)
    if work is None or not {*work.premises} <= {*premises}:
        work = session.memo[key] = _Work(goal, premises)
    work.premises, work.session, work.solver = premises, session, Solver(session)
    with suppress(_Spent):
        try:
            return work.prove(goal)
        except Unencodable:
            del session.memo[key]  # a name may have been left without its facts
    return None


class _Work:
    session: Session
    solver: Solver

    def __init__(self, goal: Goal, premises: list[Node]) -> None:
        self.premises = premises
        self.encoding, self.frames = Encoding(goal.box), Frames()
        self.orders = Orders(self.encoding.reads)
        self.samples = Samples(goal.box, premises, [goal.conclusion])
        self.uses: dict[Guess, list[Guess]] = {}  # what the proof of each guess assumed
        self.tried: set[tuple[Frame, Kind, Node]] = set()
        self.guessed: set[tuple[Frame, object]] = set()
        self._chained: dict[Node, Node] = {}
        self._opened: dict[Node, Node] = {}
        self._charged = 0.0

    def prove(self, goal: Goal) -> Proof | None:
        stated = self.orders.restated(goal.conclusion)
        shown = self._opened.setdefault(stated, opened(stated))
        own = set(self.frames.repeats([shown]))
        given = [
            self.orders.restated(each)
            for each in goal.assumptions
            if has_repeat(each) and own.issuperset(self.frames.repeats([each]))
        ]
        for on_lists in (False, True):
            self._guess([shown], stated, shown, on_lists, None)
            while True:
                frames: dict[Frame, None] = {}
                facts = self.frames.facts([shown], None, frames)
                used = self._follows([*given, *facts], shown, frames, budgets.STEPS_A_GOAL)
                if used is None:
                    break
                if (closed := self._established(used)) is not None:
                    return _proof(goal, closed)
        return None

    def _established(self, guesses: list[Guess]) -> list[Guess] | None:
        """The guesses with all that they rest on; None if one had to be dropped."""
        needed = list(guesses)
        for guess in needed:
            if guess not in self.uses and not self._check(guess):
                del guess.frame.guesses[guess.kind, guess.term]
                self.uses = {k: used for k, used in self.uses.items() if guess not in used}
                return None if guess in guesses else self._established(guesses)
            needed += [each for each in self.uses[guess] if each not in needed]
        return needed

    def _check(self, guess: Guess) -> bool:
        uses = []
        for duty in guess.frame.duties(guess):
            frames: dict[Frame, None] = {}
            given = self.frames.hypotheses(guess.frame, duty, frames)
            shown = opened(duty.shown)
            depths, own = [_quantifiers(each) for each in given], _quantifiers(guess.term)
            used = None
            # z3 is much quicker if it is told of no harder facts than it needs.
            for most in sorted({max(each, own) for each in depths}):
                told = [each for each, depth in zip(given, depths, strict=True) if depth <= most]
                if (used := self._follows(told, shown, frames, budgets.STEPS_A_GUESS)) is not None:
                    break
            if used is None:
                return False
            uses += used
        self.uses[guess] = list(dict.fromkeys(uses))
        return True

    def _follows(
        self, given: Sequence[Node], shown: Node, frames: dict[Frame, None], steps: int
    ) -> list[Guess] | None:
        """The guesses from which z3 derives a condition, or None if it does not."""
        if shown is ir.TRUE:
            return []
        for each in self.premises:
            if each not in self._chained:
                self._chained[each] = self.orders.chained(self.orders.restated(each))
        guesses = [guess for frame in frames for guess in frame.guesses.values()]
        conditions = [*(self._chained[each] for each in self.premises), *given, apply("not", shown)]
        conditions += self.encoding.mentions(shown)
        labels = {self.encoding.term(each.label): each for each in guesses}
        lines = self.encoding.script(conditions, declared=[each.label for each in guesses])
        self._charge()
        allowed = min(steps, self.session.effort)
        core = self.solver.core(lines, list(labels), QUANTIFIED, allowed) if allowed else None
        if core is None and not self.session.effort:
            raise _Spent
        return None if core is None else [each for name, each in labels.items() if name in core]

    def _charge(self) -> None:
        total = self.encoding.work * budgets.PER_NODE + self.samples.work * budgets.PER_VALUE
        self.session.spend(total - self._charged)
        self._charged = total

    def _guess(
        self, roots: Sequence[Node], stated: Node, shown: Node, on_lists: bool, within: Frame | None
    ) -> None:
        """Make guesses for each frame in the roots, and for those inside them."""
        covered: set[Node] = set()
        for repeat in self.frames.repeats(roots):
            if repeat.op == "again" or repeat in covered:
                continue
            frame = self.frames.of(repeat, within)
            if frame.is_loop:
                inner = [each for each in self.frames.repeats(frame.body) if frame.varies(each)]
                covered.update(ir.substitute_all(inner, frame.results_of(repeat)))
            if (frame, on_lists and shown) in self.guessed:
                continue
            if not self.session.spend(budgets.PER_FRAME):
                raise _Spent
            for kind, term in self._guesses(frame, stated, shown, on_lists):
                if (frame, kind, term) not in self.tried and term.op != "const":
                    self.tried.add((frame, kind, term))
                    frame.guesses[kind, term] = Guess(frame, kind, term)
            self._charge()
            self._guess(frame.body, stated, shown, on_lists, frame)
            self.guessed.add((frame, on_lists and shown))

    def _guesses(
        self, frame: Frame, stated: Node, shown: Node, on_lists: bool
    ) -> Iterator[tuple[Kind, Node]]:
        words = Vocabulary(frame, shown)
        yield from (("invariant", each) for each in self._conditions(words, on_lists))
        if not on_lists:
            yield from (("rank", each) for each in self._ranks(words))
        if not frame.is_loop:
            words = Vocabulary(frame, shown, frame.results)
            yield from (("result", each) for each in self._conditions(words, on_lists))
            yield "result", frame.results[1]
            if on_lists:
                yield from (("result", each) for each in _as_hypothesis(frame, stated))

    def _conditions(self, words: Vocabulary, on_lists: bool) -> Iterator[Node]:
        states = self.samples.states(words.frame)
        guards, always = [ir.TRUE, *words.guards()], set[Node]()
        for guard, column in zip(
            guards, self.samples.values(words.frame, guards, states), strict=True
        ):
            chosen = [state for state, holds in zip(states, column, strict=True) if holds is True]
            if not chosen or (guard is not ir.TRUE and len(chosen) == len(states)):
                yield from [guard] if chosen else []
                continue
            guesser = Guesser(words, self.samples, chosen)
            found = [*guesser.on_numbers()]
            if on_lists:
                found = [*guesser.on_totals(), *words.sums(), *guesser.on_lists()]
            found = [each for each in found if each not in always][: budgets.MAX_GUESSES]
            always.update(found if guard is ir.TRUE else ())
            yield from (ir.implies(guard, each) for each in found)

    def _ranks(self, words: Vocabulary) -> list[Node]:
        ranks, pairs = list(words.ranks()), self.samples.moves[words.frame]
        befores, afters = (
            self.samples.values(words.frame, ranks, [pair[side] for pair in pairs[::7]])
            for side in (0, 1)
        )
        falling = [
            rank
            for rank, before, after in zip(ranks, befores, afters, strict=True)
            if all(
                type(a) is type(b) is int and a > b and a >= LOWEST_RANK
                for a, b in zip(before, after, strict=True)
            )
        ]
        return falling[: budgets.MAX_RANKS]


def _quantifiers(condition: Node) -> int:
    """0 if it has none; 2 if it says that each element is somewhere, which makes new terms."""
    found = {each.op for each in outside_repeats([condition])} & {"all", "any"}
    return len(found)


def _as_hypothesis(frame: Frame, claim: Node) -> Iterator[Node]:
    """The claim, said of any call's arguments and result."""
    general = {result: each for each, result in frame.results_of(frame.binder).items()}
    for parameter, start in frame.start.values.items():
        if start.op in ir.LISTS and start.args[0].op == "item":
            start = start.args[0].args[0]
        if start.op == "var" and (start.type in LIST_TYPES or start.type == parameter.type):
            general[start] = parameter
    hypothesis = ir.substitute(claim, general)
    if not has_repeat(hypothesis):
        yield from ir.conjuncts(hypothesis)


def _proof(goal: Goal, guesses: list[Guess]) -> Proof:
    sketch = f"z3 derives `{ir.show(goal.conclusion, 60)}`"
    facts = [each.term for each in guesses if each.kind != "rank"]
    if not facts:
        return Proof("list invariants", f"{sketch} for lists of any length")
    main = ir.show(max(facts, key=lambda each: min(each.height, 2)), 90)
    others = f" and {len(facts) - 1} more" if facts[1:] else ""
    return Proof("list invariants", f"{sketch} from `{main}`{others}, proven by induction")
