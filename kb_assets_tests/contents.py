"""What a base holds, in a form by which two bases can be compared."""

from kb_assets.db.roles import Role

_TABLES = """
    SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
    WHERE schemaname IN ('bruto', 'limpo', 'pronto')
       OR (schemaname = 'servico' AND tablename IN ('nome', 'padrao', 'peso'))
    ORDER BY 1"""
# How the postings fall into rows depends on the order in which the tickets came.
POSTINGS = "SELECT radical, o.* FROM pronto.ocorrencia, unnest(chamados, medidas) AS o (chamado, medida)"
_OTHERS = {
    "pronto.ocorrencia": POSTINGS,
    # Each base draws its own salt, so the hashes of the same words differ.
    "bruto.uso": "SELECT regras, cardinality(minusculas), cardinality(impessoais) AS impessoais FROM bruto.uso",
    # Not `resposta`: its scores weigh a case's age at the moment of asking.
    "pronto.sugestao": "SELECT chamado, cliente, da_equipe, casos FROM pronto.sugestao",
    "stages": "SELECT id, fora, etapa, resumo, retido, regras FROM controle.chamado",
    # Each base has its own key, so only which tickets share a reporter can be compared.
    "reporters": "SELECT chamado, min(chamado) OVER (PARTITION BY resumo) FROM acesso.relator",
    "ranges": "SELECT * FROM controle.faixa",
    "suspicions": "SELECT chamado, campo, ordem, detector, forma, resumo, liberada_em FROM controle.suspeita",
    "cleanings": "SELECT chamado, campo, ordem, resumo, acao, motivos FROM controle.limpeza",
    "evaluation": "SELECT * FROM controle.avaliacao",
    "indexes": "SELECT indexrelid::regclass::text, indisvalid FROM pg_index "
    "WHERE starts_with(indexrelid::regclass::text, 'pronto.')",
}
_DIGEST = "SELECT count(*), md5(string_agg(md5(t::text), '' ORDER BY md5(t::text))) FROM ({}) AS t"


def contents(database):
    """The row count and a digest of every table of the layers and the model, whatever the rows' order."""
    with database.connect(Role.JOB) as job:
        statements = {name: f"SELECT * FROM {name}" for (name,) in job.execute(_TABLES).fetchall()} | _OTHERS
        return {
            name: tuple(job.execute(_DIGEST.format(each)).fetchone()) for name, each in statements.items()
        }
