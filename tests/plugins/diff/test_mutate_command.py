"""`mathema mutate`, as a user runs it."""

import pytest

TAX = '''
    RATE = 0.22

    def tax(x: float) -> float:
        """Claims:
            {}
        """
        if x < 0:
            raise ValueError("negative")
        return x * RATE
'''


@pytest.mark.slow
def test_a_mistyped_rate_survives_a_weak_claim_and_the_suggestion_kills_it(project):
    path = project.write("m.py", TAX.format("for x in [0, 1000], 0 <= f(x) <= x"))
    source = path.read_bytes()
    (found,) = project.json("mutate")["functions"]
    survivors = [each for each in found["mutants"] if each["fate"] == "survived"]
    typo = next(each for each in survivors if (each["was"], each["now"]) == ("RATE", "0.022"))
    assert typo["line"] == 9
    assert typo["witness"]["x"] > 0
    assert "under 90%" in project.run("mutate", "--fail-under", 90, status=1)
    assert path.read_bytes() == source

    (suggestion,) = found["suggestions"]
    assert suggestion == "for x in [0, 1000], f(x) == x * 0.22"
    project.write("m.py", TAX.format(suggestion))
    (found,) = project.json("mutate", "--fail-under", 100)["functions"]
    fates = {(each["was"], each["now"]): each["fate"] for each in found["mutants"]}
    assert fates["x < 0", "False"] == "equivalent"  # on the claim's domain
    assert set(fates.values()) == {"killed", "equivalent"}


@pytest.mark.slow
def test_a_doctest_is_suggested_and_an_endless_mutant_is_killed(project):
    project.write(
        "m.py",
        '''
        def steps(n: int) -> int:
            """
            >>> steps(3)
            6

            Claims:
                for n in [0, 9], f(n) >= 0
            """
            total = 0
            while n > 0:
                total += 2
                n -= 1
            return total
        ''',
    )
    (found,) = project.json("mutate")["functions"]
    assert "f(3) == 6" in found["suggestions"]
    assert [m["fate"] for m in found["mutants"] if m["now"] == "n += 1"] == ["killed"]


def test_nothing_to_mutate_and_a_failing_claim_are_errors(project):
    project.write("m.py", "def f(x: float): return x")
    assert "no function with a claim" in project.run("mutate", status=2)
    project.write("m.py", TAX.format("for x in [0, 1], f(x) == x"))
    assert "is falsified before any mutation" in project.run("mutate", status=2)
