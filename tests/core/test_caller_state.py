"""A function is checked with the state that it has in the caller, or its verdict is unknown."""

import decimal
import importlib
import os
import sys
import threading

import mathema
import pytest

LIBRARY = {
    "__init__.py": """
        import contextvars, enum, threading
        from .config import TABLE, options

        class Units(enum.Enum):
            SI = 1
            IP = 2

        UNITS = None
        _FAST = "fast"
        _handle_cache = {}
        _device = None
        _lock = threading.Lock()
        _local = threading.local()
        _scoped = contextvars.ContextVar("scoped", default=1)

        def set_units(units):
            global UNITS
            UNITS = units

        def _is_si():
            if UNITS is None:
                raise ValueError("the units are not set")
            return UNITS is Units.SI

        def freezing():
            return 0 if _is_si() else 32

        class Meter:
            scale = 1

            def read(self):
                return self.scale

        def by_option():
            with _lock:
                return options.digits

        def by_table():
            return TABLE["factor"]

        def by_late_import():
            from .config import LATE
            return LATE

        def by_thread():
            return getattr(_local, "factor", 1)

        def by_callback():
            return options.rounding(1.5)

        def by_mode():
            return 5 if options.mode is _FAST else 1

        def by_cache():
            return len(_handle_cache.setdefault("open", [threading.Lock()]))

        def by_device():
            return 1 if _device is None else 5

        def by_context():
            return _scoped.get()
    """,
    "config.py": """
        class Options:
            __slots__ = ("digits", "rounding", "mode")

        options = Options()
        options.digits, options.rounding, options.mode = 1, int, "exact"
        TABLE = {"factor": 1}
        LATE = 1
    """,
}
USER = """
    import threading
    import thermo
    from thermo import freezing

    LOCK, OFFSET = threading.Lock(), 1

    def above(t):
        return t + freezing()

    def by_class(): return thermo.Meter().read()
    def by_option(): return thermo.by_option()
    def by_table(): return thermo.by_table()
    def by_late_import(): return thermo.by_late_import()
    def by_thread(): return thermo.by_thread()
    def by_callback(): return thermo.by_callback()
    def by_mode(): return thermo.by_mode()
    def by_cache(): return thermo.by_cache()
    def by_device(): return thermo.by_device()
    def by_context(): return thermo.by_context()
    def by_hidden_name(): return eval("__import__('thermo').UNITS") is None

    def locked():
        with LOCK:
            return OFFSET + freezing()
"""


@pytest.fixture
def heating(project, monkeypatch):
    for name, text in LIBRARY.items():
        project.write(f"site-packages/thermo/{name}", text)
    project.write("heating.py", USER)
    monkeypatch.syspath_prepend(project.root / "site-packages")
    monkeypatch.syspath_prepend(project.root)
    yield importlib.import_module("heating")
    for name in ("heating", "thermo", "thermo.config"):
        del sys.modules[name]


@pytest.mark.slow
def test_a_library_configured_by_a_call(heating):
    thermo, claim = heating.thermo, "for t in [0, 50], f(t) == t"
    thermo.set_units(thermo.Units.SI)
    assert mathema.check(heating.above, claim).ok
    thermo.set_units(thermo.Units.IP)
    assert mathema.check(heating.above, f"{claim} + 32").ok
    assert mathema.check(heating.above, claim).results[0].verdict == "falsified"
    # This one reads the worker's own value, which no check has changed for good.
    assert mathema.check(heating.by_hidden_name, "f() == True").ok
    thermo.set_units(None)
    assert "the units are not set" in repr(mathema.check(heating.above, claim))


@pytest.mark.parametrize(
    "name, change",
    [
        ("by_class", lambda thermo: setattr(thermo.Meter, "scale", 5)),
        ("by_option", lambda thermo: setattr(thermo.options, "digits", 5)),
        ("by_table", lambda thermo: thermo.config.TABLE.update(factor=5)),
        ("by_late_import", lambda thermo: setattr(thermo.config, "LATE", 5)),
        ("by_thread", lambda thermo: setattr(thermo._local, "factor", 5)),
        ("by_mode", lambda thermo: setattr(thermo.options, "mode", "fast")),
        ("by_callback", lambda thermo: setattr(thermo.options, "rounding", lambda x: 5)),
    ],
)
def test_each_place_where_a_library_keeps_a_setting(heating, name, change):
    assert mathema.check(getattr(heating, name), "f() == 1").ok
    change(heating.thermo)
    assert mathema.check(getattr(heating, name), "f() == 5").ok


@pytest.mark.parametrize(
    "name, change",
    [
        ("by_device", lambda thermo: setattr(thermo, "_device", threading.Lock())),
        ("by_context", lambda thermo: thermo._scoped.set(5)),
    ],
)
def test_a_setting_that_cannot_be_sent_gives_unknown(heating, name, change):
    function = getattr(heating, name)
    assert mathema.check(function, "f() == 1").ok
    change(heating.thermo)
    for claims in ("f() == 1", "f() == 5", None):
        (probe,) = mathema.check(function, claims).probes
        assert (probe.verdict, probe.reason) == ("unknown", "state-lost")
        assert "`thermo._" in probe.note
    assert mathema.check(function, "f() == 5", isolate=False).ok


def test_a_function_that_is_imported_in_the_worker_keeps_its_state_too(heating):
    heating.thermo.set_units(heating.thermo.Units.IP)
    heating.OFFSET = 10
    assert mathema.check(heating.locked, "f() == 42").ok


def test_a_cache_is_not_a_setting(heating):
    assert heating.by_cache() == 1
    assert mathema.check(heating.by_cache, "f() == 1").ok


def test_the_decimal_context():
    def digits():
        return len(str(decimal.Decimal(1) / 3)) - 2

    with decimal.localcontext(decimal.Context(prec=5)):
        assert mathema.check(digits, "f() == 5").ok
    assert mathema.check(digits, "f() == 28").ok


def test_a_proof_is_about_the_callers_decimal_context():
    def rounded(k: int):
        hit = 1 // (1 + (k * 48271 + 905544) % 1000003)
        return (decimal.Decimal(hit) / 2).quantize(decimal.Decimal(1))

    claim = "for k in [0, 999999], f(k) == 0"
    assert mathema.check(rounded, claim).probes[0].verdict == "proven"
    with decimal.localcontext(decimal.Context(rounding=decimal.ROUND_HALF_UP)):
        assert rounded(73421) == 1
        assert mathema.check(rounded, claim).probes[0].verdict != "proven"


def test_the_environment(monkeypatch):
    def level():
        return int(os.environ.get("THERMO_LEVEL", "1"))

    assert mathema.check(level, "f() == 1").ok
    monkeypatch.setenv("THERMO_LEVEL", "5")
    assert mathema.check(level, "f() == 5").ok
    monkeypatch.delenv("THERMO_LEVEL")
    assert mathema.check(level, "f() == 1").ok
