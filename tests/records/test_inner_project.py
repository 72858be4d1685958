"""A project in a subfolder keeps its own records."""


def test_verify_at_the_top_makes_no_second_store(project):
    project.write("pkg/pyproject.toml", "")
    project.write(
        "pkg/m.py", 'def f(x: float):\n    """Claims:\n        f(x) == x\n    """\n    return x'
    )
    project.run("verify", "--root", "pkg")
    assert "run `mathema verify --root pkg`" in project.run("verify", status=2)
    assert not (project.root / ".mathema/verified").exists()
