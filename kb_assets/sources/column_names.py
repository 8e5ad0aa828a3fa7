"""What helpdesks call their columns. Of several names, the earlier is the better.

OTRS's and osTicket's are from their source and language packs; the other vendors' are from public importers. The tests
use invented files with these headers. No source was found for some Portuguese names of Jira Server, Zendesk and
Freshdesk. GLPI's follow-ups and Redmine's last notes are left out, since they do not say which notes are private.
"""

from kb_assets.vocabulary import keys

# Each field's names in English, then in Portuguese. The field's own name always comes first.
Names = dict[str, tuple[str, str]]


def _jira_links(kinds: str) -> tuple[str, str]:
    ways = ("inward issue link,outward issue link", "link de item interno,link externo de item")
    english, portuguese = (
        ",".join(f"{way} ({kind})" for way in each.split(",") for kind in kinds.split()) for each in ways
    )
    return english, portuguese


_RELATED = _jira_links("relates related relacionado relaciona")
_DUPLICATE = _jira_links("duplicate duplicado duplicar duplicata")
_JIRA_KEY = (
    "issue key, work item key",
    "chave da item, chave do item, chave da pendência, chave do problema",
)
_TICKET = (
    "ticket id, issue id, ticket number, ticket, issue, work item id",
    "id do chamado, id chamado, chamado id, número do chamado, nº do chamado, nº chamado, "
    "código do chamado, chamado, tarefa, id do ticket, número do ticket, id da item, id do item",
)
_AUTHOR: Names = {
    "author_role": ("role", "papel do autor, papel, perfil"),
    "author_login": (
        "requester login, login, reporter id",
        "login do autor, login do solicitante, id do relator",
    ),
    "author_email": (
        "requester email, email, from email",
        "e-mail do autor, e-mail do solicitante, e-mail do requerente, e-mail do requisitante, e-mail de origem",
    ),
}

TICKET_COLUMNS: Names = {
    "id": (f"#, {_TICKET[0]}, number", f"{_TICKET[1]}, número, nº, código, protocolo"),
    "status": ("state, current status, ticket status", "situação, estado, status atual, status do ticket"),
    "status_category": ("", "categoria do status"),
    "opened_at": (
        "opening date, opened, created, created at, created on, creation date, created time, date created, "
        "create date, request date, requested, ticket created - timestamp, ticket created - date, date",
        "data de abertura, data abertura, aberto em, abertura, criado em, data de criação, criado, data da criação, "
        "hora da criação, hora de criação, horário de criação, data da solicitação, solicitado em, solicitado, "
        "criação do ticket - carimbo de data/hora, criação do ticket - data, data",
    ),
    "closed_at": (
        "closing date, close date, closed, closed on, resolution date, resolved, resolved at, solved at, "
        "closed date, closed time, resolved time, solved, solved date, ticket solved - date",
        "data de fechamento, data do fechamento, data fechamento, fechado em, fechamento, concluído, "
        "concluído em, encerrado em, data de encerramento, data da solução, data de solução, resolvido em, "
        "fechado, resolvido, data de resolução, data da resolução, hora de encerramento, hora do fechamento, "
        "hora da resolução, resolução do ticket - data",
    ),
    "updated_at": (
        "last update, updated, updated on, last updated, last update time, last updated time, changed",
        "última atualização, atualizado em, alterado em, data de atualização, atualizado, atualizado(a), "
        "hora da última atualização, data da última ação",
    ),
    "key": (_JIRA_KEY[0], f"chave, {_JIRA_KEY[1]}"),
    "title": ("summary, subject, ticket subject", "título, resumo, assunto, assunto do ticket"),
    "subject": ("", "assunto"),
    "description": ("content, body", "descrição, conteúdo, descrição do ticket, corpo"),
    "original_description": ("", "descrição original"),
    "solution": (
        "solution - solution, resolution note, resolution notes, custom field (solution), custom field (solução)",
        "solução - solução, solução, resolução, nota de resolução, campo personalizado (solução)",
    ),
    "comments": ("comment, article tree", "comentário, comentar, comentários, ações, árvore de artigo"),
    # Jira Service Management's customer, within a project that many share.
    "organizations": (
        "custom field (organizations)",
        "campo personalizado (organizations), campo personalizado (organizações)",
    ),
    "client": (
        "customer, organization, company, entity, project, project name, space name, company name, "
        "organization name, ticket organization name, customer name, customer id",
        "cliente, empresa, organização, entidade, projeto, nome do projeto, cliente (organização), "
        "nome da empresa, nome da organização do ticket, cliente (completo), nome do cliente, id do cliente",
    ),
    "confidential": ("", ""),
    "public": ("", ""),
    "nature": (
        "tracker, issue type, type, ticket type, work type",
        "natureza, tipo, tipo de item, tipo de pendência, tipo de ticket, tipo do ticket",
    ),
    "module": (
        "category, component, components, help topic",
        "módulo, categoria, componentes, componente, tópico de ajuda",
    ),
    "version": ("target version, fix versions", "versão, versões corrigidas"),
    "author": (
        "author name, requester - requester, requester, reporter, requester name, from",
        "requerente - requerente, requerente, solicitante, autor, relator, cliente (pessoa), nome do solicitante, "
        "nome do requisitante, de",
    ),
    **_AUTHOR,
    "technician": (
        "assigned to - technician, assignee, assigned to, agent, agent assigned, assignee name, owner",
        "atribuído - técnico, atribuído para - técnico, atribuído a - técnico, atribuído para, técnico, "
        "atendente, responsável, agente, agente atribuído, atribuído, nome do atribuído, proprietário",
    ),
    "technician_login": ("assignee id", "id do responsável"),
    "links": (
        f"related issues, related, {_RELATED[0]}",
        f"tarefas relacionadas, chamados relacionados, relacionados, {_RELATED[1]}",
    ),
    "duplicate_of": (_DUPLICATE[0], f"duplicado de, {_DUPLICATE[1]}"),
}
# The columns that say where a ticket lies, whether or not they also fill another field.
GROUP_COLUMNS = frozenset(
    keys(
        "groups, group, queue, department, team, team assigned, project, project name, project key, entity, "
        "category, subcategory, components, grupo, fila, departamento, equipe, equipe atribuída, "
        "responsável: equipe, projeto, nome do projeto, chave do projeto, entidade, categoria, subcategoria, "
        "componentes, serviço, serviço (completo), serviço (1º nível)"
    )
)
# Where a vendor uses a common name in its own way: the columns that tell that vendor, and then what the name
# holds. None is a column that must not be read.
VENDOR_COLUMNS: list[tuple[str, dict[str | None, str]]] = [
    # Jira's resolution is a verdict from a list.
    (",".join((*_JIRA_KEY, "tipo de item, id da item")), {None: "resolução"}),
    # Freshdesk's summary is a private note.
    (
        "created time, hora da criação, contact id, resolution status, status da resolução",
        {"title": "subject, assunto", None: "summary, resumo", "author": "full name, nome completo"},
    ),
    # OTRS's customer name is the requester's, and its first and last names are the owner's.
    (
        "first lock, lock, article tree, primeiro bloqueio, bloquear, árvore de artigo",
        {
            "client": "customer id, id do cliente",
            "author": "customer name, nome do cliente",
            "technician": "user firstname, primeiro nome",
            "technician_surname": "user lastname, último nome",
            "technician_login": "owner, proprietário",
        },
    ),
]
# How a ticket ended, which tells nobody how to solve the next one.
VERDICTS = frozenset(
    keys(
        "won't do, won't fix, duplicate, cannot reproduce, incomplete, invalid, unresolved, known error, "
        "not a bug, works as designed, não será feito, não vai ser feito, não será corrigido, duplicado, duplicada, "
        "não pode ser reproduzido, não reproduzido, não reproduzível, incompleto, inválido, não resolvido, "
        "sem solução, sem resolução, improcedente, cancelado, canceled, cancelled, erro conhecido"
    )
)

MESSAGE_COLUMNS: Names = {
    "ticket": (f"{_TICKET[0]}, {_JIRA_KEY[0]}", f"{_TICKET[1]}, {_JIRA_KEY[1]}"),
    "text": (
        "message, body, comment, notes, note, content, description",
        "texto, mensagem, comentário, notas, nota, conteúdo, acompanhamento, descrição",
    ),
    "id": ("message id, comment id", "id da mensagem"),
    "created_at": (
        "created, created on, date, creation date",
        "criado em, criada em, data, data e hora, data/hora",
    ),
    "internal": ("", ""),
    "public": ("", ""),
    "solution": ("is solution", "solução"),
    "author": ("author name, user, writer", "autor, usuário, remetente"),
    **_AUTHOR,
}

PEOPLE_COLUMNS: Names = {"name": ("", "nome"), "role": ("", "papel"), "email": ("", ""), "login": ("", "")}

MONTHS = {
    name: number
    for year in (
        "january february march april may june july august september october november december",
        "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    )
    for number, month in enumerate(year.split(), 1)
    for name in (month, month[:3], month[:4])
}
