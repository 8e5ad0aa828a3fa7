"""Refits the cleaner's judges, and writes their weights to `kb_assets/cleaning/lang/data/`.

pip install -e '.[benchmark]'
python -m benchmarks.judges FOLDER [JUDGE ...]     # FOLDER is the one that docs/benchmarks.md describes.
"""

import argparse
import warnings
from importlib import import_module
from pathlib import Path

from sklearn.exceptions import ConvergenceWarning

# The names come last, because they are fitted on text in which the other two have masked their finds.
JUDGES = ("passwords", "birth_dates", "names", "sensitive", "automatic")

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("folder", type=Path)
parser.add_argument("judges", nargs="*", help=f"Any of {', '.join(JUDGES)}; by default all.")
arguments = parser.parse_args()
warnings.simplefilter("ignore", ConvergenceWarning)  # The number of epochs is fixed on purpose.
for judge in arguments.judges or JUDGES:
    import_module(f"benchmarks.judges.{judge}").refit(arguments.folder)
