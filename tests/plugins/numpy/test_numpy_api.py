"""What other plugins may import of mathema-numpy."""

from pathlib import Path

import grimp
import pytest
from mathema_numpy import api

README = Path(__file__).parents[3] / "plugins" / "mathema-numpy" / "README.md"
PACKAGES = ("mathema_numpy", "mathema_pandas", "mathema_polars", "mathema_compendium")


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph(*PACKAGES, cache_dir=None)


@pytest.mark.parametrize("plugin", ["mathema_pandas", "mathema_polars"])
def test_a_plugin_imports_only_the_api(imports, plugin):
    own = [each for each in imports.modules if each.startswith(plugin)]
    found = {each for module in own for each in imports.find_modules_directly_imported_by(module)}
    assert {each for each in found if each.startswith("mathema_numpy")} == {"mathema_numpy.api"}


def test_no_modules_import_each_other_in_a_circle(imports):
    for module in imports.modules:
        assert module not in {
            each
            for imported in imports.find_modules_directly_imported_by(module)
            for each in imports.find_upstream_modules(imported)
        }


def test_every_name_of_the_api_is_documented():
    text = README.read_text("utf-8")
    assert [name for name in api.__all__ if f"`{name}`" not in text] == []
