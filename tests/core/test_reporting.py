import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mathema import Finding, Probe, Record, Report, Result
from mathema.output import text
from mathema.reporting import Place, markdown_table, rows
from mathema.results import WEAKEST_FIRST, Blame

results = st.builds(
    Result,
    st.just("c"),
    st.just("f(x) > 0"),
    st.tuples(st.builds(Probe, st.just("c"), st.sampled_from(WEAKEST_FIRST))),
    builtin=st.booleans(),
    description=st.booleans(),
    status=st.sampled_from(["", "weakened", "invalidated"]),
    accepted=st.sampled_from(["", "lapsed", "risk", "evidence", "discovery"]),
)
reports = st.builds(
    Report,
    st.lists(st.builds(Record, st.just("m.f"), st.tuples(results)), max_size=2),
    st.lists(st.text(), max_size=1),
    strict=st.booleans(),
    require_proven=st.booleans(),
    lenient=st.booleans(),
    findings=st.lists(st.builds(Finding, fails=st.booleans()), max_size=1),
)


@pytest.mark.slow
@given(reports)
def test_the_first_row_tells_the_exit_code(report):
    gravest = next((row.level for row in rows(report)), "pass")
    assert {"error": 2, "failure": 1}.get(gravest, 0) == report.exit_code


def test_the_place_is_the_blame_then_the_claim_then_the_record(tmp_path):
    (tmp_path / ".git").mkdir()

    def place(blamed, claimed):
        blame = Blame("absorption", "code", 1, 1, blamed, 7, 4, 9)
        result = Result("c", "", (Probe("c", "falsified", blame=blame),), file=claimed, line=3)
        record = Record("paper", (result,), file="paper.md", line=12)
        return rows(Report([record], root=str(tmp_path / "sub")))[0].place

    assert place(str(tmp_path / "sub/m.py"), "c.yaml") == Place("sub/m.py", 7, 5, 9)
    assert place(str(tmp_path.parent / "library.py"), "c.yaml") == Place("sub/c.yaml", 3)
    assert place("", "") == Place("sub/paper.md", 12)


@given(st.text("\\|`<b>*[]()@#&;! \n\r\0\ud800", max_size=12))
def test_a_markdown_cell_stays_text(text):
    table = markdown_table(["a", "b"], [[text, "end"]])
    tokens = MarkdownIt().enable("table").parse(table)
    *_, cell, last = cells = [each for each in tokens if each.type == "inline"]
    assert len(cells) == 4 and last.content == "`end`"
    assert all(each.type == "code_inline" or each.content == "<br>" for each in cell.children)


def test_the_brief_report_shows_no_made_up_name_or_hash():
    probes = (Probe("c", "proven", method="algebra"),)
    results = (Result("claim_0a1b2c", "f(x) >= 0", probes), Result("mine", "f(x) <= 1", probes))
    records = [Record("m.f", results, form="0123abcd")]
    brief, whole = (text.render(Report(records, brief=each)) for each in (True, False))
    assert brief.startswith("m.f\n  proven     f(x) >= 0\n  proven     mine  f(x) <= 1\n")
    assert "claim_0a1b2c" in whole
    assert "form 0123abcd" in whole
