"""Suggestions as a support agent reads them, in Brazilian Portuguese."""

from rich.padding import Padding
from rich.text import Text

from kb_assets.cli.output import console, plain, say
from kb_assets.search.searcher import Answer

_TIERS = {"high": "alto", "medium": "médio", "low": "baixo"}


def show_answer(answer: Answer) -> None:
    if not answer.suggestions:
        say("Nenhum caso parecido foi encontrado.")
    for place, case in enumerate(answer.suggestions, 1):
        say(f"{place}. Chamado {case.key or case.ticket}  {_shortened(case.title, 150)}", "bold")
        facts = (case.client, f"fechado em {case.closed_at:%d/%m/%Y}", f"nível {_TIERS[case.tier]}")
        lines = [
            plain(" · ".join(filter(None, facts)), "dim"),
            Text.assemble(("Trecho: ", "cyan"), plain(_shortened(case.excerpt, 280))),
            Text.assemble(("Solução: ", "green"), plain(_shortened(case.solution or "não registrada.", 700))),
        ]
        console().print(Padding(Text("\n").join(lines), (0, 0, 1, 3), expand=False))


def _shortened(text: str, characters: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0] + " …"
