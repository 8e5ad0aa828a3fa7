"""How many typed wordings reach the right option: python -m benchmarks.wordings FILE

FILE holds JSON lines of `step`, `text` and `expected`: a button's label, a command, `text` or `no_problem`. Each is
routed and answered as a turn of the shipped graph is. Where a guess may only ask, it is right if it asks for that.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from kb_assets.conversation.core import choices, guessed, prompts
from kb_assets.conversation.core.graph import OPTION
from kb_assets.conversation.core.router import route_turn
from kb_assets.conversation.core.state import Move, Route, State
from kb_assets.conversation.core.validation import read_graph

GRAPH = read_graph()
KNOWN = {"module": ["folha", "financeiro", "fiscal", "estoque"]}
FORM = {"descricao": "A nota não sai.", "modulo": "fiscal", "natureza": "erro", "impacto": "baixo"}
ANSWERED = {"problema": 0, "sugestoes": 1, "modulo": 1, "natureza": 2, "impacto": 3, "confirmacao": 4}


def state_at(step: str) -> State:
    draft = dict(list(FORM.items())[: ANSWERED[step]])
    state = prompts.opening(GRAPH, KNOWN, "seed").but(draft=draft, cases=(1, 2, 3) * (step == "sugestoes"))
    return prompts.enter(GRAPH, KNOWN, state, step)


def reached(step: str, text: str) -> tuple[str, Move, Route]:
    state = state_at(step)
    decision = route_turn(GRAPH, state, text, "")
    if decision.guess:
        move = guessed.answer(GRAPH, KNOWN, state, decision.guess, text, 0)
    else:
        move = choices.answer(GRAPH, KNOWN, state, decision, 0)
    return "text" if decision.via else _shown(state, move), move, decision.route


def _shown(before: State, move: Move) -> str:
    """Tell what a turn came to from its reply and its effects alone."""
    after, reply = move.state, "\n".join(each for each in move.reply if isinstance(each, str))
    outcomes = {"helped": "Resolveu", "not_helped": "Não resolveu", "case": "Confirmar"}
    if move.outcome:
        return outcomes.get(move.outcome, move.outcome)
    if after.detour == "leave":
        return "opt_out"
    if GRAPH.commands["privacy"].say in reply:
        return "privacy"
    for label in ("Confirmar", "Cancelar"):
        if GRAPH.notices.ask_to_choose.replace(OPTION, label) in reply or f"escreva “{label}”" in reply:
            return label
    if after.menu:
        return "Corrigir"
    if before.draft and not after.draft:
        return "Cancelar"
    chosen = (each for each in before.offers if each.field and after.draft.get(each.field) == each.value)
    return next((each.label for each in chosen), "no_problem")


def main(file: Path) -> None:
    rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]
    asked, right, by_guess = Counter(), Counter(), Counter()
    for row in rows:
        got, move, route = reached(row["step"], row["text"])
        is_right = got.lower() == row["expected"].lower()
        asked[row["expected"]] += 1
        right[row["expected"]] += is_right
        by_guess[move.outcome] += route is not Route.DETERMINISTIC
        if not is_right:
            print(f"wrong at {row['step']}: {row['text']!r} reached {got}, not {row['expected']}")
    for kind, count in asked.items():
        print(f"{kind:32}{right[kind]:5} of {count:<5}{right[kind] / count:7.1%}")
    print(f"{'all':32}{right.total():5} of {len(rows):<5}{right.total() / len(rows):7.1%}")
    print(f"by guess: {by_guess['case']} cases confirmed, {by_guess['opt_out']} opt-outs")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
