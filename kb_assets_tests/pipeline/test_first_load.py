"""What each layer holds after a load."""

from datetime import UTC, date, datetime

import pytest

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.errors import KbError
from kb_assets_tests.support import AGENT, CLIENT, CPF, HISTORY, PASSWORD, on, said, ticket


def test_only_closed_tickets_that_are_not_confidential_enter(loaded):
    assert loaded.column("SELECT id FROM bruto.chamado ORDER BY id") == [101, 102, 103, 104, 105, 106]
    assert loaded.rows("SELECT id, fora FROM controle.chamado WHERE fora IS NOT NULL ORDER BY id") == [
        (107, "not_closed"),
        (108, "confidential"),
    ]
    assert "tesouraria" not in loaded.dump()
    assert "almoxarifado" not in loaded.dump(
        "--exclude-table=*.aberto", "--exclude-table=limpo.textos", "--exclude-table=pronto.sugestao"
    )


def test_the_cutoff_date_and_keeping_to_customers_are_settings(base):
    base.configure(cutoff_date=date(2024, 3, 10), customers_only=True)
    base.load(HISTORY)
    assert base.column("SELECT chamado FROM pronto.fio ORDER BY 1") == [103, 104, 106]


def test_bruto_keeps_both_descriptions_and_the_directory(loaded):
    assert loaded.rows("SELECT descricao, descricao_original FROM bruto.chamado WHERE id = 102") == [
        (HISTORY[1]["description"], "as ferias vieram sem media")
    ]
    assert loaded.rows("SELECT nome, papel FROM bruto.pessoa ORDER BY 1") == [
        (AGENT["name"], "agent"),
        (CLIENT["name"], "client"),
    ]


def test_every_text_field_is_cleaned(base):
    planted = f"Falha no cadastro do CPF {CPF}, senha: {PASSWORD}"
    fields = ("title", "description", "original_description", "subject", "module", "nature", "version", "key")
    base.load(
        [ticket(1, **dict.fromkeys(fields, planted), messages=[said(planted), said(planted, internal=True)])]
    )
    assert PASSWORD not in base.dump()
    assert base.dump("--schema=bruto").count(CPF) == len(fields) + 2
    assert CPF not in base.dump("--exclude-schema=bruto")
    assert base.column("SELECT chamado FROM pronto.fio") == [1]


def test_limpo_records_action_reasons_and_role_for_each_message(loaded):
    note, answer, thanks = loaded.rows("SELECT * FROM limpo.mensagem WHERE chamado = 101 ORDER BY ordem")
    assert (note.acao, note.interna) == ("kept", True)
    assert (answer.acao, answer.papel) == ("kept", "agent")
    assert "client_name" in answer.motivos
    assert (thanks.acao, thanks.papel, thanks.motivos, thanks.texto) == (
        "discarded",
        "client",
        ["courtesy"],
        "",
    )


def test_limpo_records_the_solution_and_the_tier_with_its_signals(loaded):
    (row,) = loaded.rows("SELECT solucao, nivel, sinais FROM limpo.chamado WHERE id = 101")
    assert row == (2, "high", ["explicit_solution", "customer_confirmed", "cited_later"])


def test_search_text_has_no_internal_note_discarded_message_or_marker(loaded):
    (text,) = loaded.column("SELECT texto FROM pronto.fio WHERE chamado = 101")
    assert "rejeição 539" in text
    assert "baixe o XML autorizado" in text
    assert "obrigada" not in text
    assert not MARKER.search(text)
    assert "quasar" not in loaded.dump("--schema=pronto", "--schema=servico")


def test_an_internal_note_is_never_the_solution(base):
    base.load(
        [
            ticket(
                1, messages=[said("Reinicie o serviço quasar e limpe o cache.", internal=True, solution=True)]
            )
        ]
    )
    assert base.column("SELECT solucao FROM pronto.caso") == [None]


def test_controle_holds_hashes_and_codes_but_no_text(loaded):
    (row,) = loaded.rows("SELECT * FROM controle.limpeza WHERE chamado = 101 AND campo = 'descricao'")
    assert {"secret", "cpf", "greeting"} <= set(row.motivos)
    assert (row.acao, row.regras, type(row.resumo)) == ("kept", 1, int)
    dump = loaded.dump("--schema=controle").lower()
    assert not [word for word in ("sefaz", "rubrica", "zuleide", "carteira") if word in dump]
    assert loaded.column("SELECT marca_dagua FROM controle.base") == [datetime(2024, 6, 10, 21, tzinfo=UTC)]


def test_the_services_directory_has_folded_names_and_no_contacts(loaded):
    dump = loaded.dump("--schema=servico")
    assert "zuleide paranhos tavora\tclient" in dump
    assert CLIENT["email"] not in dump
    assert CLIENT["login"] not in dump


def test_pronto_is_built_from_limpo_alone(base):
    base.load(HISTORY, until="pronto/fio")
    base.rows("DROP SCHEMA bruto CASCADE")
    base.catch_up()
    assert base.search("remessa CNAB")[0] == 103


def test_a_repeated_notice_is_discarded_as_a_template(base):
    notice = "Seu chamado está na fila da nossa equipe e será atendido conforme a prioridade, protocolo {}."
    base.load([ticket(n, messages=[said(notice.format(9000 + n))]) for n in range(1, 9)])
    assert base.column("SELECT DISTINCT acao FROM limpo.mensagem") == ["discarded"]
    assert base.column("SELECT chamados FROM limpo.padrao WHERE ruido") == [8]


def test_the_hnsw_index_is_partial_and_built_after_the_vectors(base):
    indexes = "SELECT indexdef FROM pg_indexes WHERE indexdef LIKE '%%USING hnsw%%'"
    base.load(HISTORY, until="vetor/indice")
    assert base.column("SELECT count(*) FROM pronto.vetor") == [6]
    assert base.column(indexes) == []
    base.catch_up()
    (model,) = base.column("SELECT nome FROM pronto.modelo WHERE ativo")
    (definition,) = base.column(indexes)
    assert f"WHERE ((modelo = '{model}'" in definition


def test_ranges_are_cut_by_count_and_cover_every_integer(base):
    base.configure(range_size=2)
    ids = [-5, 1, 2, 10**6, 10**12, 2**63 - 1]
    base.load([ticket(n) for n in ids])
    assert base.rows("SELECT nome, lower(ids), upper(ids) FROM controle.faixa ORDER BY ids") == [
        ("desde-o-inicio", None, 2),
        ("desde-2", 2, 10**12),
        (f"desde-{10**12}", 10**12, None),
    ]
    assert base.column("SELECT chamado FROM pronto.vetor ORDER BY 1") == ids


def test_the_language_is_fixed_at_the_first_load(base):
    history = [ticket(1, "Printing crashes", "The printers crashed twice.", **on("2024-01-01"))]
    base.configure(language="english")
    base.load(history)
    base.configure(language=None)
    assert base.search("printer crashing", ranking="ts_rank") == [1]
    assert base.load(history)["changed"] == 0
    base.configure(language="portuguese")
    with pytest.raises(KbError, match="language_is_fixed"):
        base.load(history)


def test_a_history_with_nothing_in_scope_loads_and_finds_nothing(base):
    assert base.load([ticket(1, status="open")])["in_scope"] == 0
    assert base.search("relatório") == []


@pytest.mark.integration
def test_a_ticket_of_many_distinct_words_is_still_indexed(base):
    words = " ".join(f"ref{number:x}z" for number in range(150_000))
    base.load([ticket(1, "Log enorme", f"O despachante travou. {words}")])
    assert base.search("despachante", ranking="ts_rank") == [1]
