"""The sources of docs/extending.md, as working code."""

import sys
from types import ModuleType

from kb_assets.sources import registry
from kb_assets_tests.examples import block, example


def add_source(monkeypatch, name):
    """Add the example's file as this module of `kb_assets.sources`, and the page's line for it to the registry."""
    module = ModuleType(f"kb_assets.sources.{name}")
    exec(example(f"{name.rpartition('.')[2]}.py"), vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    kind = eval(block("extending.md", f'"{name}:'), vars(registry))
    monkeypatch.setattr(registry, "KINDS", [kind, *registry.KINDS])
    return module
