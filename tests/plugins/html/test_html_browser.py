import shutil

import pytest
from click.testing import CliRunner
from mathema import Finding, Probe, Record, Report, Result
from mathema_html.page import render
from mathema_records.commands.verify import command as verify

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
MARKUP = "</style></math></svg></title><img id=x src=x.png><script>window.ran=1</script>"
ODD = f"\"'>`{MARKUP}`{{{{7*7}}}}\x1b\0\ud800\u202e"
MODULE = f'''
import math

def force(r: float) -> float:
    """Claims:
        near_one: for r in [1e-18, 0.001], f(r) >= 0.999
    """
    return math.log(1 + r) / r  # {MARKUP}

def fee(kind: str, x: float) -> float:
    """Claims:
        positive: for kind in {{"{MARKUP}"}}, x in [1, 2], f(kind, x) > 0
        same: for x in [1, 2], f("{MARKUP}", x) == x
    """
    return x
'''


@pytest.fixture(scope="module")
def verified(tmp_path_factory):
    """The page of a first `verify`, and of a second, in which every record is fresh."""
    root = tmp_path_factory.mktemp("bank")
    (root / "bank.py").write_text(MODULE)
    pages = [root / "first.html", root / "fresh.html"]
    for page in pages:
        options = ["--root", str(root), "--format", "html", "-o", str(page), "-j", "1"]
        done = CliRunner().invoke(verify, options)
        assert done.exit_code == 1, done.output
    return pages


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        yield started
        started.close()


@pytest.fixture
def visit(browser):
    """Opens a page offline, and afterwards checks that it asked for nothing and raised nothing."""
    pages, problems = [], []

    def open_page(path, **options):
        pages.append(page := browser.new_page(offline=True, **options))
        page.on("request", lambda r: r.url == path.as_uri() or problems.append(r.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not problems


def shown(page):
    return sorted(each.split()[-1] for each in page.locator(".claim:visible h3").all_inner_texts())


def test_fresh_records_are_drawn_too(verified):
    first, fresh = (page.read_text("ascii") for page in verified)
    assert "2 fresh, 0 checked" in fresh and str(verified[0].parent) not in first + fresh
    assert first.count("<svg") == fresh.count("<svg") == 4
    assert first.count("<mark>") == fresh.count("<mark>") > 0


@pytest.mark.slow
@needs_chromium
def test_filters(visit, verified):
    page = visit(verified[0])
    assert shown(page) == ["near_one", "positive", "same"]
    page.get_by_role("button", name="1 falsified").press("Enter")
    assert shown(page) == ["near_one"] and page.locator(".card:visible").count() == 1
    page.get_by_role("button", name="2 proven").click()
    page.get_by_role("searchbox").fill("FEE posit")
    assert shown(page) == ["positive"]
    page.get_by_role("searchbox").fill("absent")
    assert shown(page) == [] and page.get_by_role("status").inner_text() == "Nothing matches."


@needs_chromium
def test_a_phone_in_the_dark_without_scripts(visit, verified):
    size = {"width": 360, "height": 700}
    page = visit(verified[0], viewport=size, color_scheme="dark", java_script_enabled=False)
    assert len(shown(page)) == 3 and not page.get_by_role("searchbox").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(14, 17, 22)"
    assert "".join(page.locator("mark").all_inner_texts()) in ("1 + r", "math.log(1 + r)")
    above, below = (
        each.bounding_box() for each in page.locator("mfrac").first.locator("> *").all()
    )
    assert above["y"] + above["height"] <= below["y"]
    assert page.get_by_role("img", name="Values for r").bounding_box()["width"] > 280


@pytest.mark.slow
@needs_chromium
def test_text_stays_text_even_without_the_content_policy(visit, verified, tmp_path):
    verdicts = ("falsified", "unknown", "holds", "proven")
    texts = dict.fromkeys(["method", "sketch", "counterexample", "note", "reason"], ODD)
    probes = tuple(Probe(ODD, verdict, **texts) for verdict in verdicts)
    results = [Result(ODD, ODD, probes, accepted=ODD), Result(ODD, ODD, probes[1:], builtin=True)]
    record = Record(ODD, tuple(results), ODD, (ODD,), ODD, 1, ODD, ODD)
    report = Report([record], [ODD], findings=[Finding(ODD, ODD, ODD)], root=MARKUP)
    (odd := tmp_path / "odd.html").write_text(render(report), "ascii")
    for path, where in ((odd, "h2"), (verified[0], "mtext"), (verified[0], ".axis")):
        page = visit(path, bypass_csp=True)
        assert page.evaluate("[window.ran, document.scripts.length]") == [None, 1]
        assert page.locator("img, #x").count() == 0
        assert any(MARKUP in each for each in page.locator(where).all_text_contents())
