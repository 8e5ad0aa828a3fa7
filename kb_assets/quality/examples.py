"""A question of the answer key with its candidates, ready to be scored under any weights."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from kb_assets.quality.metrics import Rank
from kb_assets.search.ranker import Features, Ranker, best_first


@dataclass(frozen=True)
class Example:
    asked_at: datetime
    features: Features
    right: NDArray[np.bool_]

    def rank(self, ranker: Ranker) -> Rank:
        if not self.right.any():
            return None
        return int(self.right[best_first(ranker.scores(self.features))].argmax()) + 1
