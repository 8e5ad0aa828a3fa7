import json
import random
from importlib.resources import files

import numpy as np
import pytest

from kb_assets.cleaning.engine.judge import Judge, odds


def plain_odds(stored, evidence):
    rows = [stored["bias"], *(stored["facts"][fact] for fact in set(evidence) if fact in stored["facts"])]
    hidden = np.maximum(np.sum(rows, axis=0), 0)
    return int(hidden @ stored["output"]) / stored["scale"] + stored["shift"]


@pytest.mark.parametrize("judge", ["names", "passwords", "birth_dates", "automatic"])
def test_a_judge_gives_the_odds_of_the_plain_network(judge):
    stored = json.loads((files("kb_assets.cleaning.lang") / "data" / f"judge-{judge}.json").read_bytes())
    chance, facts = random.Random(0), [*stored["facts"], "an unknown fact"]
    for evidence in [[], facts, *(chance.choices(facts, k=chance.randrange(120)) for _ in range(100))]:
        assert odds(judge, evidence) == plain_odds(stored, evidence)


@pytest.mark.parametrize("output", [[255, 255], [-255, -255], [-1, 0], [0, 0]])
def test_the_largest_weights_spill_into_no_other_unit(output):
    facts = {"up": [1023, 1023], "down": [-1023, -1023], "apart": [1, -1]}
    stored = {"facts": facts, "bias": [0, 0], "output": output, "scale": 1, "shift": 0}
    judge = Judge(stored)
    for evidence in (["up"], ["down"], ["up", "apart"], ["down", "apart"]):
        assert judge.odds(judge.weight(evidence)) == plain_odds(stored, evidence)
