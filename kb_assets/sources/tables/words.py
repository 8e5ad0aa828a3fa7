"""What helpdesks call their columns, statuses and roles. Of several names, the earlier is the better."""

import re

from kb_assets.cleaning.folding import fold

_NOT_IN_A_KEY = re.compile(r"[\W_]+")


def key(text: str) -> str:
    """Equal for a name however its case, accents, spaces and punctuation are typed."""
    return _NOT_IN_A_KEY.sub("", fold(text)) or ("#" if "#" in text else "")


def keys(names: str) -> list[str]:
    return [key(name) for name in names.split(",") if name]


def _meanings(**names: str) -> dict[str, str]:
    return {word: meaning for meaning, words in names.items() for word in keys(f"{meaning},{words}")}


# Each field's names in English, then in Portuguese. The field's own name always comes first.
Names = dict[str, tuple[str, str]]

_PRIVATE = (
    "confidential, private, is private, internal, is internal, restricted, visibility, security level",
    "confidencial, privado, privada, sigiloso, sigilosa, sigilo, interno, interna, restrito, visibilidade",
)
_PUBLIC = ("is public", "público, pública")
_TICKET = (
    "ticket id, issue id, ticket number, ticket, issue",
    "id do chamado, id chamado, chamado id, número do chamado, nº do chamado, nº chamado, "
    "código do chamado, chamado, tarefa",
)
_AUTHOR: Names = {
    "author_role": ("role", "papel do autor, papel, perfil"),
    "author_login": ("requester login, login", "login do autor, login do solicitante"),
    "author_email": (
        "requester email, email",
        "e-mail do autor, e-mail do solicitante, e-mail do requerente",
    ),
}

TICKET_COLUMNS: Names = {
    "id": (f"#, {_TICKET[0]}, number", f"{_TICKET[1]}, número, nº, código, protocolo"),
    "status": ("state", "situação, estado"),
    "opened_at": (
        "opening date, opened, created, created at, created on, creation date",
        "data de abertura, data abertura, aberto em, abertura, criado em, data de criação",
    ),
    "closed_at": (
        "closing date, close date, closed, closed on, resolution date, resolved, resolved at, solved at",
        "data de fechamento, data do fechamento, data fechamento, fechado em, fechamento, concluído, "
        "concluído em, encerrado em, data de encerramento, data da solução, data de solução, resolvido em",
    ),
    "updated_at": (
        "last update, updated, updated on, last updated",
        "última atualização, atualizado em, alterado em, data de atualização",
    ),
    "key": ("issue key", "chave"),
    "title": ("summary, subject", "título, resumo, assunto"),
    "subject": ("", "assunto"),
    "description": ("content", "descrição, conteúdo"),
    "original_description": ("", "descrição original"),
    "solution": ("solution - solution", "solução - solução, solução, resolução"),
    "client": (
        "customer, organization, company, entity, project, project name",
        "cliente, empresa, organização, entidade, projeto",
    ),
    "confidential": _PRIVATE,
    "public": _PUBLIC,
    "nature": ("tracker, issue type, type", "natureza, tipo"),
    "module": ("category, component", "módulo, categoria"),
    "version": ("target version", "versão"),
    "author": (
        "author name, requester - requester, requester, reporter",
        "requerente - requerente, requerente, solicitante, autor",
    ),
    **_AUTHOR,
    "technician": (
        "assigned to - technician, assignee, assigned to, agent",
        "atribuído - técnico, atribuído para - técnico, atribuído a - técnico, atribuído para, técnico, "
        "atendente, responsável",
    ),
    "links": ("related issues, related", "tarefas relacionadas, chamados relacionados, relacionados"),
    "duplicate_of": ("", "duplicado de"),
}

MESSAGE_COLUMNS: Names = {
    "ticket": _TICKET,
    "text": (
        "message, body, comment, notes, note, content, description",
        "texto, mensagem, comentário, notas, nota, conteúdo, acompanhamento, descrição",
    ),
    "id": ("message id, comment id", "id da mensagem"),
    "created_at": (
        "created, created on, date, creation date",
        "criado em, criada em, data, data e hora, data/hora",
    ),
    "internal": (
        f"{_PRIVATE[0]}, private notes, private note, internal note",
        f"{_PRIVATE[1]}, nota interna, nota privada, notas privadas",
    ),
    "public": _PUBLIC,
    "solution": ("is solution", "solução"),
    "author": ("author name, user, writer", "autor, usuário, remetente"),
    **_AUTHOR,
}

PEOPLE_COLUMNS: Names = {"name": ("", "nome"), "role": ("", "papel"), "email": ("", ""), "login": ("", "")}

# A column so named may say who can read the row.
SOUNDS_PRIVATE = re.compile(
    r"priva[dtc]|confiden[ct]ial|sigil|restri[tc]|secret[oa]?\b|visib|visivel|\b(intern(o|a|al)|public[oa]?)s?\b"
)
# GLPI's service levels, and its columns about follow-ups and tasks, which are not read.
ONLY_SOUNDS_SO = re.compile(r"\b(tempo|time)\b|^(acompanhamentos?|follow-?ups?|tarefas|tasks) - ")

STATUSES = _meanings(
    closed="done, completed, fechado, fechada, encerrado, encerrada, concluído, concluída, finalizado, finalizada",
    solved="resolved, solucionado, solucionada, resolvido, resolvida",
    rejected="cancelled, canceled, declined, rejeitado, rejeitada, cancelado, cancelada, recusado, recusada",
    open="new, reopened, assigned, in progress, in review, to do, feedback, pending, waiting, on hold, hold, "
    "approval, processing, processing (assigned), processing (planned), novo, nova, aberto, aberta, em aberto, "
    "reaberto, reaberta, atribuído, atribuída, em andamento, em análise, pendente, aguardando, "
    "aguardando cliente, aprovação, em atendimento, em atendimento (atribuído), em atendimento (planejado), "
    "processando, processando (atribuído), processando (planejado)",
)
ROLES = _meanings(
    client="customer, requester, end user, user, cliente, requerente, solicitante, usuário",
    agent="technician, staff, support, atendente, agente, técnico, técnica, analista, suporte",
    system="bot, sistema, robô",
)
# Whole cells, folded: a dash or a question mark is no answer.
YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "1,0", "x", "sim", "s", "verdadeiro", "v"), True),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "0,0", "nao", "falso"), False),
}
IS_PRIVATE = {
    **dict.fromkeys((*keys("private, internal, confidential, restricted"), *keys(_PRIVATE[1])), True),
    **dict.fromkeys(keys("public, público, pública"), False),
}
MONTHS = {
    name: number
    for year in (
        "january february march april may june july august september october november december",
        "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    )
    for number, month in enumerate(year.split(), 1)
    for name in (month, month[:3], month[:4])
}
