"""The code location that `workspace.yaml` names."""

from kb_assets.defs.build import build_definitions
from kb_assets.settings import read_settings

defs = build_definitions(read_settings())
