"""Suggestions as a support agent reads them, in Brazilian Portuguese."""

from datetime import tzinfo

from rich.text import Text

from kb_assets.cli.output import plain, say, show_indented
from kb_assets.search.suggestions import Answer
from kb_assets.serving.wording import WORDS, confidence_of, words_only_notice


def show_answer(answer: Answer, timezone: tzinfo) -> None:
    if answer.words_only:
        say(words_only_notice(answer.words_only), "yellow")
    say(f"{confidence_of(answer)}\n" if answer.suggestions else WORDS["nothing_similar"])
    for place, case in enumerate(answer.suggestions, 1):
        say(f"{place}. Chamado {case.key or case.ticket}  {_shortened(case.title, 150)}", "bold")
        closed = case.closed_at.astimezone(timezone)
        facts = (case.client, f"fechado em {closed:%d/%m/%Y}", f"nível {WORDS['tiers'][case.tier]}")
        lines = [
            plain(" · ".join(filter(None, facts)), "dim"),
            Text.assemble(("Trecho: ", "cyan"), plain(_shortened(case.excerpt, 280))),
            Text.assemble(
                ("Solução: ", "green"), plain(_shortened(case.solution or WORDS["no_solution"], 700))
            ),
        ]
        if case.card:
            lines.append(plain(f"{WORDS['card']['heading']}:", "yellow"))
            lines += [
                plain(f"  {WORDS['card'][name]}: {text}")
                for name in ("symptom", "cause", "fix")
                if (text := getattr(case.card, name))
            ]
        lines.append(Text.assemble(("Por quê: ", "magenta"), plain("; ".join(case.why))))
        if case.duplicates:
            lines.append(plain(f"Quase iguais: {', '.join(case.duplicate_names)}", "dim"))
        show_indented(Text("\n").join(lines))


def _shortened(text: str, characters: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0] + " …"
