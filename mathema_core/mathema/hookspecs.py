"""The hooks. Each returns cheap `Provider`s; the code behind one is imported when first needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import pluggy

hookimpl = pluggy.HookimplMarker("mathema")
_hookspec = pluggy.HookspecMarker("mathema")


@dataclass(frozen=True)
class Provider:
    """One thing that a plugin offers. Providers are tried by cost, then by name."""

    name: str
    target: str  # "package.module:attribute"
    cost: int = 50
    triggers: tuple[str, ...] = ()  # used only when one of these is present; see each hook


@_hookspec
def mathema_grammars() -> Sequence[Provider]:
    """Parsers: `parse(text) -> Statement`, raising `ClaimError`. The cheapest is used."""
    raise NotImplementedError


@_hookspec
def mathema_lifters() -> Sequence[Provider]:
    """Lifters: `lift(function, args, kwargs, context) -> Lifted`, raising `Declined`."""
    raise NotImplementedError


@_hookspec
def mathema_axioms() -> Sequence[Provider]:
    """Axiom packs: `rows() -> Sequence[Axiom]`. Triggers are the packages they describe."""
    raise NotImplementedError


@_hookspec
def mathema_provers() -> Sequence[Provider]:
    """Provers: `prove(goal, session) -> Proof | Disproof | None`. Triggers are operations.

    A goal about text goes only to those with the trigger `text`.
    """
    raise NotImplementedError


@_hookspec
def mathema_domains() -> Sequence[Provider]:
    """Domain providers: `provide(region) -> Domain | None`.

    Triggers are region kinds, `array`, or the top-level module of the parameter's annotation.
    """
    raise NotImplementedError


@_hookspec
def mathema_containers() -> Sequence[Provider]:
    """Containers for vectors. Triggers are the packages that annotations come from.

    Each target has `container(region) -> Container | None`, `VECTOR`, the class to guess for a
    parameter without an annotation, and `TABLES`, a function of named columns for each table class.
    One whose containers have an index also has `Labels`: see `mathema.libraries`.
    """
    raise NotImplementedError


@_hookspec
def mathema_scalars() -> Sequence[Provider]:
    """Classes of single values: `scalar(cls) -> Scalar | None`. Triggers are their packages."""
    raise NotImplementedError


@_hookspec
def mathema_terms() -> Sequence[Provider]:
    """Functions of the claim language, as a mapping from each name to `read(reader, *arguments)`.

    Triggers are the names. That of a field is written `.T`, and that of a method `.keys()`.
    """
    raise NotImplementedError


@_hookspec
def mathema_models() -> Sequence[Provider]:
    """Models of a library: `model(function, rows) -> Model | None`. Triggers are its packages."""
    raise NotImplementedError


@_hookspec
def mathema_samplers() -> Sequence[Provider]:
    """Samplers: `sample(search) -> None`. Those that cost under 50 run before the provers.

    Triggers are region kinds.
    """
    raise NotImplementedError


@_hookspec
def mathema_facts() -> Sequence[Provider]:
    """Built-in claims: `examine(subject) -> Iterable[Result]`. Triggers are the claims' names."""
    raise NotImplementedError


@_hookspec
def mathema_reporters() -> Sequence[Provider]:
    """Output formats: `render(report) -> str`. The name is what `--format` takes.

    With the trigger `exhibits`, records carry formulas and data to plot. The one with the trigger
    `notebook` shows a `Record` in Jupyter.
    """
    raise NotImplementedError


@_hookspec
def mathema_gates() -> Sequence[Provider]:
    """Parts of `verify` and `review`: each target is a `plugin.Gate`.

    Triggers are tables under `[tool.mathema]`, or names of files in the project's root.
    """
    raise NotImplementedError


@_hookspec
def mathema_executors() -> Sequence[Provider]:
    """For `--scheduler`: `connect(address)` is a context manager that gives a `plugin.Executor`."""
    raise NotImplementedError


@_hookspec
def mathema_commands() -> Sequence[Provider]:
    """Subcommands of `mathema`: each target is a `click.Command`."""
    raise NotImplementedError


@_hookspec
def mathema_scaffolds() -> Sequence[Provider]:
    """Files for `mathema init`: `files(setup) -> Sequence[NewFile]`, from `mathema.scaffolds`.

    The trigger is the option, `ci` or `agents`, and the name is what that option takes. A bare
    `--agents` takes each scaffold for which `files.is_in_use(setup)` is true.
    """
    raise NotImplementedError


@_hookspec
def mathema_float_provers() -> Sequence[Provider]:
    """Provers of float64 runs: `prove(goal, session) -> Proof`, raising `Declined`."""
    raise NotImplementedError


@_hookspec
def mathema_error_bounds() -> Sequence[Provider]:
    """Round-off bounds: `bound(node, box, session) -> float`, raising `Declined`.

    The bound is on the absolute error over the floats in the box, wherever the node is defined.
    """
    raise NotImplementedError


@_hookspec
def mathema_tracers() -> Sequence[Provider]:
    """What `mathema.to_sympy` and `mathema.explore` run: `run(function, args, kwargs, context)`.

    The name is that of the function, and `context` is a `plugin.Lifting`.
    """
    raise NotImplementedError


@_hookspec
def mathema_services() -> Sequence[Provider]:
    """The work behind one of the core's own names, such as `write_spec` or `Project.audit`.

    The name says which, and the cheapest provider of it is used. `mathema plugins` lists them.
    """
    raise NotImplementedError
