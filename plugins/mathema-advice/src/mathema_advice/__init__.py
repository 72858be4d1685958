"""Words results in the user's own terms, and says what to do next."""

from mathema import Provider, hookimpl


@hookimpl
def mathema_services() -> list[Provider]:
    """The next step for a verdict, a premise to offer, names for calls, and Markdown tables."""
    return [
        Provider("next_step", f"{__name__}.steps:next_step"),
        Provider("premise", f"{__name__}.wording:premise"),
        Provider("call_names", f"{__name__}.wording:call_names"),
        Provider("markdown_table", f"{__name__}.tables:markdown_table"),
    ]
