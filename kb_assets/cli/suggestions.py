"""Suggestions as a support agent reads them, in Brazilian Portuguese."""

from datetime import tzinfo

from rich.text import Text

from kb_assets.cli.output import plain, say, show_indented
from kb_assets.search.suggestions import Answer

_TIERS = {"high": "alto", "medium": "médio", "low": "baixo"}
_BANDS = {"high": "alta", "medium": "média", "low": "baixa"}
_WORDS_ONLY = {
    "question_blocked": "a pergunta pode ter dado pessoal e não saiu desta máquina",
    "api_failed": "a API de vetores não respondeu",
    "spending_cap": "o limite de gasto do mês foi atingido",
}


def show_answer(answer: Answer, timezone: tzinfo) -> None:
    if answer.words_only:
        cause = _WORDS_ONLY.get(answer.words_only, "o modelo de vetores não está disponível")
        say(f"Busca só por palavras: {cause} [{answer.words_only}].", "yellow")
    if not answer.suggestions:
        say("Nada parecido na base.")
    elif answer.hit_rate is None:
        say("Confiança: não calibrada.\n")
    else:
        say(
            f"Confiança {_BANDS[answer.confidence]}: nessa faixa, o caso certo veio entre os cinco primeiros em "
            f"{answer.hit_rate:.0%} de {answer.measured_on} perguntas do histórico.\n"
        )
    for place, case in enumerate(answer.suggestions, 1):
        say(f"{place}. Chamado {case.key or case.ticket}  {_shortened(case.title, 150)}", "bold")
        closed = case.closed_at.astimezone(timezone)
        facts = (case.client, f"fechado em {closed:%d/%m/%Y}", f"nível {_TIERS[case.tier]}")
        lines = [
            plain(" · ".join(filter(None, facts)), "dim"),
            Text.assemble(("Trecho: ", "cyan"), plain(_shortened(case.excerpt, 280))),
            Text.assemble(("Solução: ", "green"), plain(_shortened(case.solution or "não registrada.", 700))),
        ]
        lines.append(Text.assemble(("Por quê: ", "magenta"), plain("; ".join(case.why))))
        if case.duplicates:
            lines.append(plain(f"Quase iguais: {', '.join(map(str, case.duplicates))}", "dim"))
        show_indented(Text("\n").join(lines))


def _shortened(text: str, characters: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0] + " …"
