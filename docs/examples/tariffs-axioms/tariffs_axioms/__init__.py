# Written by `mathema compendium export`.
from dataclasses import fields
from importlib.resources import files

from mathema import Provider, hookimpl


@hookimpl
def mathema_axioms():
    return [Provider("tariffs-axioms", f"{__name__}:rows", triggers=("tariffs",))]


def rows():
    import yaml
    from mathema.plugin import Axiom

    listed = yaml.safe_load((files(__name__) / "axioms.yaml").read_bytes())
    # A key that this mathema does not know may limit where a row is true, so that row is left out.
    known = {field.name for field in fields(Axiom)}
    readable = [row for row in listed if row.keys() <= known]
    return [Axiom(**{**row, "integers": tuple(row.get("integers", ()))}) for row in readable]
