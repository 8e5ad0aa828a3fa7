"""What helpdesks call statuses, roles, links, yes and no. Every source is read with these words."""

import re
import unicodedata
from functools import lru_cache

_NOT_IN_A_KEY = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """Equal for a name however its case, accents, spaces and punctuation are typed."""
    return _NOT_IN_A_KEY.sub("", unicodedata.normalize("NFKD", text).lower()) or ("#" if "#" in text else "")


def keys(names: str) -> list[str]:
    return [key(name) for name in names.split(",") if name]


def _meanings(**names: str) -> dict[str, str]:
    return {word: meaning for meaning, words in names.items() for word in keys(f"{meaning},{words}")}


STATUSES = _meanings(
    closed="done, complete, completed, finished, archived, fechado, fechada, encerrado, encerrada, concluído, "
    "concluída, finalizado, finalizada, feito, pronto, arquivado, arquivada, arquivados, itens concluídos",
    solved="resolved, fixed, solucionado, solucionada, resolvido, resolvida, corrigido, corrigida, atendido, atendida",
    rejected="declined, deleted, removed, merged, spam, won't do, rejeitado, rejeitada, recusado, recusada, "
    "excluído, excluída, removido, apagado, deletado, mesclado, agrupado, fundido, reprovado, reprovada",
    open="new, reopened, assigned, in progress, work in progress, in review, under review, to do, backlog, "
    "selected for development, escalated, blocked, feedback, on hold, hold, approval, answered, overdue, "
    "novo, nova, aberto, aberta, em aberto, reaberto, reaberta, atribuído, atribuída, em andamento, "
    "em progresso, trabalho em andamento, em análise, em revisão, em espera, a fazer, para fazer, "
    "tarefas pendentes, itens pendentes, escalado, escalonado, bloqueado, parado, pausado, aprovação, "
    "abrir, in attendance, stopped, respondido, lembrete de pendente, fechamento automático pendente",
)
# Each desk adds its own ending to these: "Aguardando fornecedor", "Fechado com êxito", "Processing (planned)".
_BEGINNINGS = {
    "open": "waiting|awaiting|pending|processing|aguardando|esperando|pendente|processando|ematendimento",
    "rejected": "(closed|fechad[oa]|encerrad[oa])?cancel",
    "closed": "closed|fechad|encerrad|concluid|finalizad",
    "solved": "solved|resolved|resolvid|solucionad",
}
ROLES = _meanings(
    client="customer, requester, reporter, end user, user, contact, caller, cliente, requerente, solicitante, "
    "relator, usuário, usuária, usuário final, contato",
    agent="technician, staff, support, admin, administrator, operator, analyst, assignee, atendente, agente, "
    "técnico, técnica, analista, suporte, operador, operadora, administrador, administradora, equipe, "
    "responsável, consultor, consultora",
    system="bot, automation, trigger, sistema, robô, automação, gatilho",
)
_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "1,0", "x", "sim", "s", "verdadeiro", "v"), True),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "0,0", "nao", "não", "falso"), False),
}


def status_of(word: str) -> str | None:
    """`closed`, `solved`, `rejected` or `open`; None for a word that is not known."""
    name = key(word[:200]).lstrip("0123456789")  # Some number theirs: "5 - Resolvido".
    begun = (meaning for meaning, beginnings in _BEGINNINGS.items() if re.match(beginnings, name))
    return STATUSES.get(name) or next(begun, None)


def link_kind(word: str) -> str | None:
    """`duplicate` or `related`. Another relation, such as blocking, does not say that two problems are alike."""
    name = key(word)
    return "duplicate" if "duplic" in name else "related" if "rela" in name else None


def yes_or_no(word: str) -> bool | None:
    """The whole text must be the answer: a dash or a question mark is none."""
    return _YES_OR_NO.get(unicodedata.normalize("NFC", word).strip().lower())
