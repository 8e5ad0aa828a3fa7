"""Write the pages."""

import sys

from kb_assets_tests.reference import commands, routes, settings
from kb_assets_tests.reference.page import FOLDER, UndescribedError

PAGES = {"settings.md": settings.render, "commands.md": commands.render, "routes.md": routes.render}

if __name__ == "__main__":
    try:
        for name, render in PAGES.items():
            (FOLDER / name).write_text(render(), encoding="utf-8")
    except UndescribedError as error:
        sys.exit(str(error))
