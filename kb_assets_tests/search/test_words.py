"""Portuguese as people type it, and BM25 against a plain reference."""

import math
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from kb_assets.db.roles import Role
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets_tests.support import ticket

MATCHES = "SELECT tsvector_to_array(pronto.lexemas(%s)) && tsvector_to_array(pronto.lexemas(%s))"
WORDS = [
    "nota",
    "boleto",
    "folha",
    "férias",
    "rubrica",
    "estoque",
    "remessa",
    "carteira",
    "cupom",
    "filial",
    "lote",
    "tributo",
    "prazo",
    "saldo",
]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("solução", "soluções"),
        ("solução", "solucao"),
        ("SOLUÇÕES", "solucoes"),
        ("configuracao", "configurar"),
        ("fiscal", "fiscais"),
        ("item", "itens"),
        ("papel", "papéis"),
        ("disponível", "disponiveis"),
        ("competência", "competencias"),
        ("férias", "ferias"),
        ("NF-e", "NFe"),
        ("nfe", "NF-e"),
        ("e-mail", "email"),
        ("S-1200", "S1200"),
        ("s1200", "1200"),
        ("ORA-00942", "00942"),
        ("ORA-00942", "ora00942"),
        ("nota/boleto", "boleto"),
        ("<vICMS>0.00</vICMS>", "vicms"),
        ("<vICMS>", "ICMS"),
        ("br.erp.NotaFiscalService.emitir", "NotaFiscalService"),
        ("NotaFiscalService", "fiscal"),
        ("cod_produto", "produto"),
    ],
)
def test_two_spellings_of_one_word_match(loaded, one, other):
    assert loaded.column(MATCHES, [one, other]) == [True]


@pytest.mark.parametrize(
    ("one", "other"), [("1200", "1210"), ("pais", "pal"), ("fiscal", "fisco"), ("item", "tem")]
)
def test_different_words_do_not(loaded, one, other):
    assert loaded.column(MATCHES, [one, other]) == [False]


def test_stop_words_are_dropped_with_or_without_accents(loaded):
    assert loaded.column(
        "SELECT length(pronto.lexemas('não nao já ja você voce também ao aos são até depois'))"
    ) == [0]


def test_a_whole_code_beats_its_parts(base):
    base.load([ticket(1, "Erro ORA-01200 e evento S-942"), ticket(2, "Erro ORA-00942 e evento S-1200")])
    assert base.search("s1200", ranking="bm25")[0] == base.search("00942", ranking="bm25")[0] == 2


def reference_bm25(documents, question):
    """Robertson's formula, written plainly."""
    average = sum(words.total() for words in documents.values()) / len(documents)
    scores = Counter()
    for word, asked in question.items():
        holders = [number for number, words in documents.items() if word in words]
        idf = math.log(1 + (len(documents) - len(holders) + 0.5) / (len(holders) + 0.5))
        for number in holders:
            count, length = documents[number][word], documents[number].total()
            saturated = count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / average))
            scores[number] += idf * saturated * 9 * asked / (asked + 8)
    return scores


def test_bm25_stays_exact_as_tickets_come_change_and_go(base):
    draw = random.Random(4)

    def some(count):
        return " ".join(draw.choices(WORDS, k=count))

    history = {}
    for _ in range(4):
        history |= {number: (some(2), some(draw.randint(3, 30))) for number in draw.sample(range(40), 15)}
        grown, *gone = draw.sample(sorted(history), 4)
        history[grown] = (history[grown][0], f"{history[grown][1]} {some(3)}")
        history = {number: texts for number, texts in history.items() if number not in gone}
        base.load([ticket(number, *texts) for number, texts in history.items()])

        text = some(6)
        documents = {
            number: Counter(title.split() * 3 + body.split()) for number, (title, body) in history.items()
        }
        with open_searcher(base.database) as searcher, searcher.query(Question(text=text)) as query:
            assert dict(query.by_bm25(100)) == pytest.approx(
                dict(reference_bm25(documents, Counter(text.split())))
            )
    assert dict(base.rows("SELECT * FROM pronto.radical")) == dict(
        base.rows("SELECT word, ndoc FROM ts_stat('SELECT tsv FROM pronto.fio')")
    )


def test_postings_follow_a_row_that_is_updated_in_place(base):
    base.load([ticket(1, "Boleto", "O boleto venceu."), ticket(2, "Folha", "A folha fechou.")])
    base.rows("UPDATE pronto.fio SET texto = 'A folha reabriu.' WHERE chamado = 1")
    base.rows("UPDATE pronto.fio SET nivel = 'high'")
    assert dict(base.rows("SELECT * FROM pronto.radical")) == {"bolet": 1, "folh": 2, "fech": 1, "reabr": 1}
    assert base.rows("SELECT * FROM pronto.acervo") == [(2, 10)]


PUBLISH = """
    INSERT INTO pronto.fio (chamado, aberto_em, fechado_em, nivel, confirmado, regras, idioma, titulo, texto)
    SELECT n, now(), now(), 'low', false, 1, 'portuguese', 'boleto t' || n %% 7,
           repeat(' nota t' || n %% 11, 1 + (n %% 3)::int)
    FROM unnest(%s::bigint[]) AS n
"""
PACKED = "SELECT radical, o.* FROM pronto.radical, pronto.ocorrencias(radical) AS o"
PLAIN = """
    SELECT lexeme, chamado, sum(vezes) OVER (PARTITION BY chamado), vezes, 'A' = ANY (weights)
    FROM pronto.fio, unnest(tsv),
         LATERAL (SELECT cardinality(weights || array_remove(weights || weights, 'B'))) AS v (vezes)
"""


def test_packed_postings_stay_exact_under_ranges_that_write_at_once(base):
    base.load([ticket(1, "Boleto", "O boleto venceu.")])

    def work(ids):
        with base.database.connect(Role.JOB) as job:
            for start in range(0, len(ids), 40):
                job.execute(PUBLISH, [ids[start : start + 40]])
                job.execute("DELETE FROM pronto.fio WHERE chamado = ANY (%s)", [ids[start : start + 40 : 13]])
                job.execute("UPDATE pronto.fio SET texto = 'folha' WHERE chamado = %s", [ids[start // 2 + 1]])

    with ThreadPoolExecutor() as ranges:
        list(ranges.map(work, [list(range(2, 242)), [2**63 - 1 - n * 10**9 for n in range(240)]]))
    base.rows("DELETE FROM pronto.fio WHERE chamado < 100")

    assert sorted(map(tuple, base.rows(PACKED))) == sorted(map(tuple, base.rows(PLAIN)))
    rows = base.rows("SELECT menor, maior, chamados FROM pronto.ocorrencia")
    assert all((lowest, highest) == (min(ids), max(ids)) for lowest, highest, ids in rows)
    assert 100 <= max(len(ids) for *_, ids in rows) < 140
    assert base.rows("SELECT * FROM pronto.acervo") == base.rows(
        "SELECT count(*), sum(tamanho) FROM pronto.fio"
    )


def test_the_longest_ticket_and_the_most_frequent_stem_fit_their_posting(history):
    text = " ".join(f"{n % 300:03}" for n in range(37_000))
    history.rows("UPDATE pronto.fio SET titulo = repeat('zz ', 400), texto = %s WHERE chamado = 101", [text])
    assert sorted(map(tuple, history.rows(PACKED))) == sorted(map(tuple, history.rows(PLAIN)))
