"""What holds for any text, and for hostile ones."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_assets.cleaning.engine.verdict import Action
from kb_assets.cleaning.threads.noise import trim, trim_description
from kb_assets.cleaning.threads.shown import to_show
from kb_assets.cleaning.threads.templates import fingerprint
from kb_assets.cleaning.threads.thread import Turn, read_thread

FRAME = [
    *(
        "Bom dia",
        "Olá [CLIENTE],",
        "Att,",
        "Obrigado.",
        "[CLIENTE]",
        "[EMAIL]",
        "Analista",
        "--",
        "____",
        "ok",
    ),
    *("Enviado do meu iPhone", "Esta mensagem é confidencial, só para o destinatário.", "Loja Azul"),
]
QUOTING = [
    *("De: [EMAIL]\nPara: [EMAIL]\nAssunto: Nota", "[CLIENTE] escreveu:", "> citado", "```", "segue abaixo"),
    *("-----Mensagem original-----", "Chamado 12 encerrado", "ver chamado 7"),
]
CONTENT = "A nota 88 sai com o erro E-417."
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def made_of(pieces):
    lines = st.lists(st.tuples(pieces, st.sampled_from([" ", "\n", "\n\n"])), max_size=14)
    return lines.map(lambda parts: "".join(piece + gap for piece, gap in parts))


messages = made_of(st.sampled_from([*FRAME, *QUOTING, CONTENT]) | st.text(max_size=8))


@seeded
@given(messages, st.sampled_from([trim, trim_description]))
def test_trimming_twice_changes_nothing_more(text, routine):
    once = routine(text, "portuguese")
    assert routine(once.text, "portuguese").text == once.text


@seeded
@given(st.lists(messages, max_size=4))
def test_a_thread_reads_the_same_again_and_agrees_with_trim_where_nothing_is_quoted(texts):
    turns = [Turn(order, None, False, None, text) for order, text in enumerate(texts)]
    thread = read_thread(1, None, texts, turns, "portuguese", ())
    assert thread == read_thread(1, None, texts, turns, "portuguese", ())
    for turn, text in zip(thread.turns, texts, strict=True):
        assert turn.action is not Action.HELD
        if not any(quoting in text for quoting in QUOTING[:6]):
            assert turn == trim(text, "portuguese")


@seeded
@given(made_of(st.sampled_from(FRAME)), made_of(st.sampled_from(FRAME)))
def test_no_frame_takes_the_content_with_it(before, after):
    assert CONTENT in trim(f"{before}\n{CONTENT}\n{after}", "portuguese").text


@seeded
@given(messages, messages)
def test_the_shown_solution_keeps_the_content(before, after):
    assert CONTENT in to_show(f"{before}\n{CONTENT}\n{after}", None, "portuguese")


def test_the_fingerprint_is_the_same_in_every_process():
    assert fingerprint("Seu chamado segue na fila.") == -36502985067004522


@pytest.mark.parametrize(
    "unit",
    [
        " ",
        "-",
        ">",
        "\n",
        "oi ",
        "Att\n",
        "www.",
        "`",
        "chamado 1 ",
        "De: a\n",
        "Em 1/1 ",
        "Assunto: De: ",
        "{code:",
    ],
)
def test_a_long_run_ends_and_keeps_the_content(unit):
    turn = Turn(1, None, False, None, f"{CONTENT}\n{unit * 50_000}")
    assert CONTENT in read_thread(9, None, [], [turn], "portuguese", {0}).turns[0].text
    assert CONTENT in to_show(turn.masked, None, "portuguese")
