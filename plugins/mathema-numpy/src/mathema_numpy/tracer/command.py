"""`mathema trace`."""

from __future__ import annotations

import ast
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click
import mathema
from mathema.plugin import Function, Project
from mathema.signatures import signature


@click.command("trace")
@click.argument("target")
@click.argument("arguments", nargs=-1)
@click.option("--explore", is_flag=True, help="Also find an input for each branch and boundary.")
@click.option("--format", "style", type=click.Choice(["text", "latex", "json"]), default="text")
@click.option("--root", type=click.Path(exists=True, file_okay=False), help="The project's folder.")
def trace(
    target: str, arguments: tuple[str, ...], explore: bool, style: str, root: str | None
) -> None:
    """Show the formula that one call computes, and what it assumes.

    Each of the ARGUMENTS is a Python literal, with NAME= before it for a keyword. A list of
    numbers is passed as an array, unless the parameter is annotated as a list.
    """
    with Project(root) as project:
        found = describe(project, target, arguments, explore)
    if style == "json":
        click.echo(json.dumps(found, indent=2))
    elif "refused" in found:
        click.echo(f"refused: {found['refused']}")
    else:
        click.echo(found["latex"] if style == "latex" else f"{found['pretty']}\n= {found['value']}")
    for case in found.get("cases", []) if style == "text" else []:
        click.echo(
            f"{case['kind']:9} {case['call']}  {' and '.join(case['conditions'])}  "
            f"{case['note']}".rstrip()
        )
    if "refused" in found:
        raise click.exceptions.Exit(1)


def describe(
    project: Project, target: str, arguments: Sequence[str], explore: bool = False
) -> dict[str, Any]:
    """What `mathema trace --format json` prints. The function runs in a worker."""
    args, kwargs = [], {}
    for text in arguments:
        name, equals, rest = text.partition("=")
        if equals and name.isidentifier():
            kwargs[name] = _literal(rest)
        else:
            args.append(_literal(text))
    functions = project.functions([target])
    if len(functions) != 1:
        raise mathema.TargetError(f"`{target}` must name one function, not {len(functions)}")
    [target_function] = functions
    found = project.run(target_function, _work, target_function, args, kwargs, explore)
    return {"function": target_function.key, **found}


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise mathema.MathemaError(
            f"{text!r} is not a Python literal, such as 2.5 or [1, 2]"
        ) from None


def _veiled(veil: Any, expression: Any) -> Any:
    """With a name in place of each number that may come from the environment or from a file."""
    import sympy

    if not veil:
        return expression
    sizes = {n: abs(int(n) if n.is_Integer else float(n)) for n in expression.atoms(sympy.Number)}
    names = {n: veil.name_of(size) for n, size in sizes.items() if not veil.is_public(size)}
    with sympy.evaluate(False):  # two numbers that are withheld have one name, and must not cancel
        return expression.xreplace(
            {n: sympy.Symbol(name) if n > 0 else -sympy.Symbol(name) for n, name in names.items()}
        )


def _work(
    function: Callable[..., Any],
    target: Function,
    args: list[Any],
    kwargs: dict[str, Any],
    explore: bool,
) -> dict[str, Any]:
    import numpy as np
    import sympy

    bound = signature(function).bind(*args, **kwargs)
    for name, given in bound.arguments.items():
        annotation = bound.signature.parameters[name].annotation
        if isinstance(given, list) and "list" not in str(annotation).lower():
            bound.arguments[name] = np.array(given)
        elif type(given) is int and annotation in (float, "float"):
            bound.arguments[name] = float(given)

    def shown(value: Any) -> str:
        plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        return str(veil.text(repr(plain)))

    def entry(case: Any) -> dict[str, Any]:
        given = [*map(shown, case.args), *(f"{k}={shown(x)}" for k, x in case.kwargs.items())]
        return {
            "kind": case.kind,
            "call": f"{function.__name__}({', '.join(given)})",
            "conditions": [str(_veiled(veil, each)) for each in case.conditions],
            "note": veil.text(case.note),
        }

    typed = repr([args, kwargs])
    try:
        traced = mathema.to_sympy(function, *bound.args, **bound.kwargs)
        cases = mathema.explore(function, *bound.args, **bound.kwargs) if explore else None
    except NotImplementedError as refusal:
        return {"refused": target.veil(typed).text(str(refusal))}
    veil = target.veil(typed)  # only now is it known what the calls read
    traced._mask(partial(_veiled, veil))
    named = [f"{sympy.latex(n)} = {sympy.latex(x)}" for n, x in traced.definitions.items()]
    return {
        "formula": str(traced.formula),
        "definitions": {str(name): str(each) for name, each in traced.definitions.items()},
        "latex": r",\quad ".join([sympy.latex(traced.formula), *named]),
        "pretty": traced.pretty(),
        "assumptions": [str(each) for each in traced.assumptions],
        "value": shown(traced.value),
        "checked": traced.checked,
        **({} if cases is None else {"cases": [entry(each) for each in cases]}),
    }
