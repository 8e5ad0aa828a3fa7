"""Suggestions as a support agent reads them, in Brazilian Portuguese."""

from datetime import tzinfo

from rich.text import Text

from kb_assets.cli.output import plain, say, show_indented
from kb_assets.search.shown.suggestions import Answer, Suggestion
from kb_assets.serving.wording import WORDS, outcome_of, repetition_of, words_only_notice

_DUPLICATES_NAMED = 5
_ARTICLE_CHARACTERS = 1200


def show_answer(answer: Answer, timezone: tzinfo, with_weaker: bool = False) -> None:
    if answer.words_only:
        say(words_only_notice(answer.words_only), "yellow")
    for article in answer.articles:
        say(f"Artigo: {article.title}", "bold")
        show_indented(
            plain(article.text[:_ARTICLE_CHARACTERS] + " …" * (len(article.text) > _ARTICLE_CHARACTERS))
        )
    say(f"{outcome_of(answer)}\n" if answer.suggestions else outcome_of(answer))
    _show_cases(answer.suggestions, 1, timezone)
    words = WORDS["weaker"]
    if answer.weaker and with_weaker:
        say(f"{words['heading']}. {words['warning']}\n", "yellow")
        _show_cases(answer.weaker, len(answer.suggestions) + 1, timezone)
    elif answer.weaker:
        say(words["option"].format(count=len(answer.weaker)), "dim")


def _show_cases(cases: list[Suggestion], first_place: int, timezone: tzinfo) -> None:
    for place, case in enumerate(cases, first_place):
        say(f"{place}. Chamado {case.key or case.ticket}  {_shortened(case.title, 150)}", "bold")
        closed = case.closed_at.astimezone(timezone)
        facts = (case.client, f"fechado em {closed:%d/%m/%Y}", f"nível {WORDS['tiers'][case.tier]}")
        lines = [
            plain(" · ".join(filter(None, facts)), "dim"),
            *([_repeated(case)] if case.duplicates else []),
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
        show_indented(Text("\n").join(lines))


def _repeated(case: Suggestion) -> Text:
    named, rest = case.duplicate_names[:_DUPLICATES_NAMED], len(case.duplicates) - _DUPLICATES_NAMED
    others = ", ".join(named) + (f" e mais {rest}" if rest > 0 else "")
    return Text.assemble(plain(repetition_of(case), "bold"), plain(f": este, {others}", "dim"))


def _shortened(text: str, characters: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0] + " …"
