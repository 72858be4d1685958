"""Runs the claims that nobody stated: built-in claims and policy lines."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The built-in claims, their text, the policy lines, and runs that may not end."""
    return [
        Provider("builtin", f"{__name__}.subject:examine"),
        Provider("builtin_digest", f"{__name__}.digest:digest"),
        Provider("builtin_rows", f"{__name__}.text:rows"),
        Provider("call_scope", f"{__name__}.scope:call_scope"),
        Provider("examination", f"{__name__}.subject:Examination"),
        Provider("endings", f"{__name__}.endings:Endings"),
        Provider("policies", f"{__name__}.policy:observe"),
        Provider("stated_policy", f"{__name__}.policy:check_stated"),
    ]
