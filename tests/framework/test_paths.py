import importlib
import pkgutil

import pytest


@pytest.mark.parametrize("name", ["", ".dataset", ".mint", ".mint.nn", ".nn", ".numpy", ".ops", ".train"])
def test_no_submodule_hides_a_public_name(name):
    package = importlib.import_module("mindspore" + name)
    submodules = {module.name for module in pkgutil.iter_modules(package.__path__)}
    assert [name for name in submodules & set(package.__all__) if callable(getattr(package, name))] == []
