"""A reply as Cloud API messages, and what Meta's answers mean."""

import json
import random

import pytest

from kb_assets.conversation.whatsapp.messages import messages_of
from kb_assets.errors import KbError
from kb_assets.outbound import whatsapp
from kb_assets.settings import Settings
from kb_assets_tests.conversation.whatsapp.meta import body_of, broken_limits, options_of

FAMILY = "👩🏽\u200d💻"
WORDS = ["nota", "Nota", "rejeição", "e\u0301", "😀", FAMILY, "fim.", "1.", "…", "\n", "\n\n", " ", "x" * 30]


def laid_out(reply, *labels):
    return messages_of(reply, [{"id": f"p.{number}", "label": label} for number, label in enumerate(labels)])


def squeezed(text):
    return "".join(text.split())


def test_three_short_options_are_buttons():
    (message,) = laid_out("Confira.\n\nPosso abrir?", "Confirmar", "Corrigir", "Cancelar")
    assert (message["interactive"]["type"], body_of(message)) == ("button", "Confira.\n\nPosso abrir?")


@pytest.mark.parametrize("labels", [["a" * 19 + "😀"], ["Erro", "erro"], list("abcd")])
def test_any_others_are_a_list(labels):
    assert laid_out("Qual?", *labels)[0]["interactive"]["type"] == "list"


def test_a_long_label_is_whole_in_its_rows_description():
    (message,) = laid_out("Qual é o impacto?", "A operação parou", "Atrapalha, mas dá para seguir")
    assert options_of(message) == [
        {"id": "p.0", "title": "A operação parou"},
        {"id": "p.1", "title": "Atrapalha, mas dá para…", "description": "Atrapalha, mas dá para seguir"},
    ]


def test_thirteen_options_are_two_lists():
    lists = laid_out("Em qual módulo?", *(f"Módulo {number}" for number in range(13)))
    assert [(body_of(each), len(options_of(each))) for each in lists] == [
        ("Em qual módulo?", 10),
        ("Mais opções (lista 2 de 2):", 3),
    ]


def test_a_long_reply_splits_at_paragraphs_and_shows_no_preview():
    cases = [f"Caso {number}.\n" + "Veja https://exemplo.test. " * 70 + "Fim." for number in range(3)]
    *texts, question = laid_out("\n\n".join([*cases, "Resolveu?"]), "Sim")
    assert [each["text"] for each in texts] == [
        {"body": body, "preview_url": False} for body in ("\n\n".join(cases[:2]), cases[2])
    ]
    assert body_of(question) == "Resolveu?"


def test_no_cut_falls_inside_an_emoji():
    assert {body_of(each).replace(FAMILY, "") for each in laid_out(FAMILY * 2000)} == {""}


def test_any_reply_keeps_to_the_limits_and_loses_no_word_or_option():
    draw = random.Random(21)

    def words(*sizes):
        return draw.choice(["", " "]).join(draw.choices(draw.sample(WORDS, 4), k=draw.choice(sizes)))

    for _ in range(400):
        reply, start = words(0, 5, 150, 400, 1500), words(0, 0, 8)
        labels = [start + words(0, 1, 2, 4, 25) for _ in range(draw.choice([0, 1, 2, 3, 4, 10, 11, 13, 31]))]
        messages = laid_out(reply, *labels)
        assert not [limit for each in messages for limit in broken_limits(each)]

        shown = [option for each in messages for option in options_of(each)]
        assert [each["id"] for each in shown] == [f"p.{number}" for number in range(len(labels))]
        assert len({each["title"].casefold() for each in shown}) == len(labels)
        said = squeezed("".join(map(body_of, messages)))
        for number, (option, label) in enumerate(zip(shown, labels, strict=True), 1):
            if squeezed(label) not in squeezed(option.get("description", option["title"])):
                assert option["title"].startswith(f"{number}.") and f"{number}.{squeezed(label)}" in said
        rest = iter(said)
        assert all(letter in rest for letter in squeezed(reply))
        if labels and reply.strip():
            assert reply.strip().endswith(body_of(next(each for each in messages if options_of(each))))


@pytest.mark.parametrize(
    ("status", "error", "reason", "is_final"),
    [
        (401, {"code": 190}, "bad_token", False),
        (403, {"code": 200}, "bad_token", False),
        (400, {"code": 100, "error_subcode": 33}, "bad_token", False),
        (400, {"code": 130429}, "throttled", False),
        (429, None, "throttled", False),
        (400, {"code": 131042}, "account_blocked", False),
        (400, {"code": 131016}, "meta_unavailable", False),
        (500, {"code": 135000}, "meta_135000", False),
        (404, "Not found", "http_404", False),
        (200, None, "unanswered", False),
        (400, {"code": 100}, "meta_100", True),
        (400, {"code": 131047}, "window_closed", True),
    ],
)
def test_only_a_refusal_of_the_message_itself_is_final(status, error, reason, is_final):
    assert whatsapp.outcome(status, json.dumps({"error": error}).encode(), "")[:2] == (reason, is_final)


@pytest.mark.parametrize(
    ("token", "url"),
    [
        (None, "https://meta.test"),
        ("segredo\nem duas linhas", "https://meta.test"),
        ("segredo", "http://meta.test/v23.0"),
        ("segredo", "https://meta.test:99999"),
        ("segredo", "https://meta.test/v23.0?access_token=segredo"),
    ],
)
def test_a_bad_setting_is_refused_and_not_repeated(token, url):
    with pytest.raises(KbError, match="bad_setting") as refused:
        whatsapp.target(Settings(whatsapp_token=token, whatsapp_url=url))
    assert "segredo" not in str(refused.value)


def test_dagsters_runs_do_not_get_the_token_even_from_the_env_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("KB_WHATSAPP_TOKEN=segredo\n")
    assert "segredo" in Settings().environment().values()
    for name, value in Settings().environment_of_runs().items():
        monkeypatch.setenv(name, value)
    assert "segredo" not in Settings().environment().values()
