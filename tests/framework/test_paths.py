import importlib
import pkgutil

import pytest


@pytest.mark.parametrize("path", ["", ".dataset", ".mint", ".mint.nn", ".nn", ".numpy", ".ops", ".train"])
def test_no_submodule_hides_a_public_name(path):
    package = importlib.import_module("mindspore" + path)
    submodules = {module.name for module in pkgutil.iter_modules(package.__path__)}
    public = {name: vars(package)[name] for name in submodules & set(vars(package))}
    for name in submodules:
        importlib.import_module(f"{package.__name__}.{name}")
    assert public == {name: getattr(package, name) for name in public}
