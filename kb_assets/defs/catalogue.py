"""What the UI says about each asset: its purpose, its table, who reads it and its columns."""

from typing import NamedTuple

import dagster as dg

from kb_assets.layers.steps import Step


class Entry(NamedTuple):
    description: str
    table: str
    readers: str
    columns: str  # A line each: name, type, description.

    @property
    def metadata(self) -> dict[str, object]:
        lines = (line.split(maxsplit=2) for line in self.columns.strip().splitlines())
        columns = [dg.TableColumn(name, kind, description) for name, kind, description in lines]
        return {
            "dagster/table_name": self.table,
            "dagster/column_schema": dg.TableSchema(columns),
            "readers": self.readers,
        }


_FACTS = """
    cliente text The customer; null for a ticket that only staff may see.
    aberto_em timestamptz When it was opened.
    fechado_em timestamptz When it was closed.
    natureza text The kind of request.
    assunto text Its subject.
    modulo text The product's module.
    versao text The product's version."""
_OPENING = """
    id bigint The ticket.
    chave text What people quote, when it is not the id.
    titulo text The title.
    descricao text The official description.
    descricao_original text The complaint as it arrived, if it was rewritten."""
_VECTORS = """
    chamado bigint The ticket.
    cliente text The customer, for row-level security.
    modelo text The model, named with a hash of its weights.
    dimensoes integer The vector's length.
    forma text How the text was cut.
    ordem integer The chunk's place in the ticket.
    resumo bigint Hash of the embedded text.
    vetor halfvec The vector, of length one."""

CATALOGUE = {
    Step.INTAKE: Entry(
        "Reads the source once. Stages changed tickets, normalised and without secrets; withdraws those "
        "that left scope; quarantines bad lines. Materialize it to pick up a changed source.",
        "bruto.entrada",
        "job",
        """
        id bigint The ticket.
        chamado jsonb Its row for bruto.chamado.
        mensagens jsonb Its rows for bruto.mensagem.""",
    ),
    Step.PEOPLE: Entry(
        "The people directory, from which names are masked with their role.",
        "bruto.pessoa",
        "job",
        """
        nome text The full name.
        papel text client, agent or system.
        login text The login.
        email text The e-mail address.""",
    ),
    Step.EXTRACT: Entry(
        "Closed, non-confidential tickets, with their messages in bruto.mensagem. Secrets are gone; "
        "personal data stays, so that new rules can clean it again without the source.",
        "bruto.chamado",
        "job",
        f"""{_OPENING}{_FACTS}
        extracao jsonb What extraction did to each field.
        ligacoes jsonb The source's own links.
        autores bigint[] A hash of each author's row in the directory.
        regras integer The version whose secret rules have run.""",
    ),
    Step.MASK: Entry(
        "Every text with its personal data replaced by markers.",
        "limpo.texto",
        "job, auditor",
        """
        chamado bigint The ticket.
        campo text The field, or mensagem.
        ordem integer The message's place in the thread.
        texto text The masked text.
        acao text kept, discarded or held.
        motivos text[] Reason codes.
        criada_em timestamptz When the message was written.
        interna boolean Whether it is an internal note.
        papel text Its author's role, as the source gives it.
        solicitante boolean Whether its author opened the ticket.
        solucao boolean Whether the source marks it as the solution.
        impressao bigint The fingerprint by which templates are counted.""",
    ),
    Step.TEMPLATES: Entry(
        "Messages that repeat across the history, counted on masked text.",
        "limpo.padrao",
        "job, auditor",
        """
        impressao bigint The fingerprint.
        chamados integer In how many tickets it occurs.
        ruido boolean False for a standard answer that solves something.""",
    ),
    Step.JUDGE: Entry(
        "Each ticket's solution and tier, with a verdict for each message in limpo.mensagem and its "
        "citations in limpo.citacao.",
        "limpo.chamado",
        "job, auditor",
        f"""{_OPENING}{_FACTS}
        solucao integer The place of the message that solved it.
        sinais text[] The recorded signals behind the tier.
        nivel text The tier: high, medium or low.
        regras integer The rules version that cleaned it.""",
    ),
    Step.PUBLISH: Entry(
        "The search text and its word index, from audited tickets only. What is shown is in pronto.caso, "
        "and BM25's postings in pronto.ocorrencia.",
        "pronto.fio",
        "job, reader (staff, or one customer's rows)",
        f"""
        chamado bigint The ticket.
        titulo text The title, without markers.
        texto text The description and the kept, public messages, without markers.
        tsv tsvector Their stems, under a GIN index.{_FACTS}
        nivel text The tier.
        confirmado boolean Whether the customer confirmed the solution.
        idioma text The stemmer's language.
        regras integer The rules version that cleaned it.""",
    ),
    Step.MODEL: Entry(
        "A model for each wanted embedder. The history model is fitted again when the history has grown by a "
        "tenth, or with `refit: true`.",
        "pronto.modelo",
        "job, reader",
        """
        nome text The model, named with a hash of its weights.
        especificacao text The embedder, as the operator names it.
        destino text An API's address.
        ordenador jsonb The ranker's weights and calibration.
        dimensoes integer The length of its vectors.
        forma text How text is cut for it.
        ativo boolean Whether queries use it.""",
    ),
    Step.EMBED: Entry(
        "A vector for each chunk of up to 1,000 characters. Unchanged text is never embedded again.",
        "pronto.vetor",
        "job, reader (staff, or one customer's rows)",
        _VECTORS,
    ),
    Step.INDEX: Entry(
        "Links and tiers by join, the HNSW index, and the `learned` ranker with its confidence bands, fitted on "
        "the history's own citations; then the switch to a new model. `refit: true` fits the ranker again.",
        "pronto.ligacao",
        "job, reader (staff, or the links between one customer's tickets)",
        """
        chamado bigint The ticket that cites.
        alvo bigint The ticket that is cited.
        cliente text The first one's customer.
        cliente_alvo text The second one's customer.
        tipo text duplicate, related or mention.
        publica boolean False if only an internal note makes it.
        citada_em timestamptz When it was made.""",
    ),
}
