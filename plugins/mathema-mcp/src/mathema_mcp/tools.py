"""The tools. Each opens the project anew, so it sees every edit. An agent reads the docstrings."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import mathema
from mathema import MathemaError
from mathema.errors import did_you_mean
from mathema.plugin import Function, Project

from .answers import Answer, report_answer
from .decisions import decisions

# Unlike `-m mathema`, this lets no file of the project stand in for a library.
_COMMAND_LINE = """
import sys
sys.path[:] = filter(None, sys.path)
from mathema.cli import main
main(prog_name="mathema")
"""


class Tools:
    """Nothing here accepts, unlocks, touches the PIN or lets a side effect through."""

    def __init__(self, root: Path) -> None:
        self._root, self._root_option = root, f"--root={root}"

    def _project(self) -> Project:
        return Project(self._root, confined=True, allow_effects=False)

    def _command(self, name: str, *options: str, operands: Sequence[str]) -> Any:
        """A command's JSON. It must be one in which `[tool.mathema]` cannot allow effects."""
        if not all(each.isprintable() for each in (*options, *operands)):
            raise MathemaError("an argument holds a control character")
        words = [name, *options, "--", *operands]
        done = subprocess.run(
            [sys.executable, "-c", _COMMAND_LINE, *words],
            cwd=self._root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        said = done.stderr.decode(errors="replace").strip().removeprefix("error: ")
        try:
            document = json.loads(done.stdout)
        except ValueError:
            raise MathemaError(said or f"`mathema {name}` gave no answer") from None
        return {"errors": [said] * bool(done.returncode and said), **document}

    def grammar(self, section: str = "") -> Answer:
        """The claim language, with examples. `section` is a word of a heading, such as `for`."""
        here = Path(__file__).resolve()
        packed = here.with_name("grammar.md")
        page = packed if packed.is_file() else here.parents[4] / "docs" / "grammar.md"
        parts = [each.partition("\n") for each in re.split(r"(?m)^#+ ", page.read_text("utf-8"))]
        sections = {heading: text.strip() for heading, _, text in parts if heading}
        wanted = [each for each in sections if section.lower() in each.lower()]
        if not wanted:
            hint = did_you_mean(section, sections)
            raise MathemaError(f"no section `{section}`{hint} (there are: {'; '.join(sections)})")
        return {"items": [{"section": each, "text": sections[each]} for each in wanted]}

    def parse_claim(self, claim: str) -> Answer:
        """Check a claim's syntax, and give its canonical form. It runs no code."""
        try:
            statement = mathema.claim(claim).statement
        except mathema.ClaimError as error:
            return {"ok": False, "error": str(error), "position": error.at}
        variables = [each.name for each in statement.domains]
        return {"ok": True, "canonical": statement.text, "variables": variables}

    def check(
        self,
        target: str = "",
        claims: Sequence[str] = (),
        route: Literal["both", "derive", "probe"] = "both",
    ) -> Answer:
        """Prove claims about a function, or find an input that breaks them. Nothing is stored.

        `target` is FILE.py:FUNCTION, a dotted name, a file or a folder; with none, all that has a
        declared claim. A claim reads `for x in [0, 1], f(x) <= x`, where `f` is the function. With
        no `claims`, the declared ones are checked, or else the built-in ones. `route` applies to
        `claims`: `derive` is the mathematics alone, and `probe` is runs alone.
        `holds` is evidence, never proof. Witnesses are Python literals.
        """
        if claims and not target:
            raise MathemaError("`claims` needs a `target`")
        given = [mathema.claim(each, route=route) for each in claims]
        errors: list[str] = []
        with self._project() as project:
            functions = project.functions([target] * bool(target), errors)
            if errors and not functions:
                raise MathemaError("\n".join(errors))
            report = project.check(functions, given)
        results = [each for record in report.records for each in record.results]
        if results and all(each.builtin and each.verdict == "unknown" for each in results):
            errors.append("nothing was checked: no built-in claim could be answered")
        report.errors[:0] = errors
        return report_answer(report)

    def verify(self, targets: Sequence[str] = (), everything: bool = False) -> Answer:
        """The project's gate: check each declared claim whose code changed, and the locks.

        It updates the records under .mathema/. Claims that pass are only counted. `everything`
        also checks what is unchanged.
        """
        with self._project() as project:
            report = project.verify(targets, everything)
        if report.errors and not (report.records or report.findings):
            raise MathemaError("\n".join(report.errors))
        return report_answer(report, passing=False)

    def describe(self, target: str, domain: str = "") -> Answer:
        """The formula that a function computes, where it is defined, and its round-off.

        `domain` reads `x in [0, 1], y in R`; by default, the parameters' annotations.
        """
        self._confine([target])
        options = (self._root_option, "--format=json", f"--for={' '.join(domain.split())}")
        document = self._command("describe", *options, operands=[target])
        described = [{"key": key, **each} for key, each in document["functions"].items()]
        return _listing(document["errors"], described)

    def trace(self, target: str, arguments: Sequence[str] = (), explore: bool = False) -> Answer:
        """Run one call, also through NumPy and its users, and give the formula that it computed.

        Each argument is a Python literal in a string, such as "[1, 2]" or "axis=0". `explore` also
        lists an input for each branch and boundary.
        """
        if not find_spec("mathema_numpy"):
            raise MathemaError("`trace` needs mathema's `numpy` extra; try `describe`")
        self._confine([target])
        operands = [target, *(each.replace("\n", " ") for each in arguments)]
        found = self._command("trace", "--format=json", *["--explore"] * explore, operands=operands)
        repeated = ("cases", "errors", "latex", "pretty")
        kept = {name: each for name, each in found.items() if name not in repeated}
        return {**kept, **_listing(found["errors"], found.get("cases", []))}

    def suggest_claims(self, target: str) -> Answer:
        """Claims that are true of one function today, and not yet declared.

        They come from the code, so keep only those that it is meant to satisfy.
        """
        with self._project() as project:
            function = _one(project, target)
            offers = project.suggest(function)
        items = [
            {"name": c.name, "statement": c.text, "verdict": result.verdict}
            | ({"route": c.route} if c.route != "both" else {})
            for c, result in offers
        ]
        return {"key": function.key, "items": items}

    def audit(self, targets: Sequence[str] = ()) -> Answer:
        """Each function as claimed, pure, liftable to a formula, tested and locked. None is called.

        Each item is a row under `cols`. With no `targets`, the whole project.
        """
        self._confine(targets)
        document = self._command("audit", self._root_option, "--compact", operands=targets)
        summary = {**document["summary"], "blockers": document["summary"]["blockers"][:10]}
        skipped = [{"skipped": each} for each in document["skipped"]]
        listing = _listing(document["errors"], [*skipped, *document["rows"]])
        return {"summary": summary, "cols": document["cols"], **listing}

    def review(self, ref: str = "HEAD") -> Answer:
        """What changed in claims, verdicts, acceptances and locks since a git revision.

        It compares what `verify` stored, so run that first.
        """
        document = self._command("review", self._root_option, "--format=json", operands=[ref])
        return _listing(document["errors"], document["changes"])

    def diff(self, ref: str = "HEAD", targets: Sequence[str] = ()) -> Answer:
        """Compare each function that changed with its self at a git revision. It needs no claim.

        Run it after a refactor. `identical` and `equivalent` are proofs, `no-difference-found` is
        only evidence, and `differs` comes with an input and what each version did there.
        """
        with self._project() as project:
            document = project.diff(ref, targets)
        skipped = [{"skipped": each["message"]} for each in document["findings"]]
        rows = [
            {name: value for name, value in row.items() if value} for row in document["functions"]
        ]
        return _listing(document["errors"], [*skipped, *rows])

    def lock_target(self, target: str, note: str = "", deep: bool = False) -> Answer:
        """Pin one function, so that `verify` fails if its body changes. Only a person can undo it.

        `deep` also pins all that it calls.
        """
        with self._project() as project:
            return dict(project.lock(target, "an agent", note, deep))

    def pending_decisions(self) -> Answer:
        """Verify, then list what only a person can accept or unlock.

        Tell them the `person` command; never run it. `agent` is what would make it needless.
        """
        with self._project() as project:
            report = project.verify()
        return _listing(report.errors, list(decisions(report)))

    def _confine(self, targets: Sequence[str]) -> None:
        """The command line takes any target, so each must first name only the project's code."""
        errors: list[str] = []
        with self._project() as project:
            if targets:
                project.functions(targets, errors)
        if errors:
            raise MathemaError("\n".join(errors))


def _one(project: Project, target: str) -> Function:
    functions = project.functions([target])
    if len(functions) != 1:
        such_as = f", such as `{functions[0].key}`" if functions else ""
        raise MathemaError(f"`{target}` names {len(functions)} functions; give one{such_as}")
    return functions[0]


def _listing(errors: Sequence[str], items: Sequence[Any]) -> Answer:
    return {"items": [*({"error": each} for each in errors), *items]}
