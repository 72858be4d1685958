"""The root pyproject.toml agrees with the plugins on disk."""

from packaging.requirements import Requirement


def ours(requirements):
    names = (Requirement(each).name for each in requirements)
    return {name.removeprefix("mathema-") for name in names if name.startswith("mathema-")}


def test_each_plugin_is_a_workspace_source(root, siblings):
    wanted = ["mathema", *(project["name"] for project in siblings.values())]
    assert root["tool"]["uv"]["sources"] == {name: {"workspace": True} for name in wanted}


def test_each_plugin_is_bundled_or_an_extra(root, siblings, bundled):
    extras = root["project"]["optional-dependencies"]
    optional = set(siblings) - bundled
    assert set(extras) == optional | {"all", "dev"}
    everything = {each.name: each.extras for each in map(Requirement, extras["all"])}
    assert everything == {"mathema": optional, "coverage": set()}
    assert "mathema[all]" in extras["dev"]
    assert ours(extras["dev"]) == bundled


def test_an_extra_lists_every_sibling_that_it_needs(root, siblings, bundled):
    for name in set(siblings) - bundled:
        listed = ours(root["project"]["optional-dependencies"][name])
        needed = {name}.union(*(ours(siblings[each]["dependencies"]) for each in listed))
        assert needed <= listed, f"the extra `{name}`"


def test_a_bundled_plugin_is_in_the_wheel_and_the_sdist(root, bundled):
    targets = root["tool"]["hatch"]["build"]["targets"]
    copies = targets["wheel"]["force-include"]
    assert set(copies.values()) == {f"mathema_bundled/mathema_{name}" for name in bundled}
    assert set(targets["sdist"]["only-include"]) == {"mathema_core", *copies}


def test_the_root_requires_what_the_bundled_plugins_do(root, siblings, bundled):
    required = map(Requirement, root["project"]["dependencies"])
    lowest = {
        each.name: s.version for each in required for s in each.specifier if s.operator == ">="
    }
    lowest["mathema"] = root["project"]["version"]
    lowest |= {siblings[name]["name"]: siblings[name]["version"] for name in bundled}
    for name in bundled:
        for needed in map(Requirement, siblings[name]["dependencies"]):
            assert lowest.get(needed.name, "0") in needed.specifier, f"{name} needs {needed}"


def test_no_requirement_admits_the_unrelated_packages_on_pypi(root, siblings):
    lists = [project["dependencies"] for project in siblings.values()]
    lists += root["project"]["optional-dependencies"].values()
    for requirement in (Requirement(each) for found in lists for each in found):
        if requirement.name.startswith("mathema") and not requirement.extras:
            assert "0.99" not in requirement.specifier, requirement
