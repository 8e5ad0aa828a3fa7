load_from:
  - python_module:
      module_name: kb_assets.defs.location
      location_name: kb_assets
