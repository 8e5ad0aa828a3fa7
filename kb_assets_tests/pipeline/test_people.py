"""A change in the directory re-cleans the tickets that hold the name, and no others."""

import pytest

from kb_assets_tests.support import HISTORY, said, ticket

# Ordinary words, so that only the directory can tell that they name someone.
NEWCOMER = {"name": "Brisa Quartzo", "role": "agent", "login": "bqz_77"}
HERS = ticket(300, status="open", messages=[said("Vou verificar.", NEWCOMER)])
TEXT = "SELECT conversa FROM pronto.caso WHERE chamado = 200"


def naming(words):
    return [*HISTORY, ticket(200, description=f"A planilha que {words} mandou trava."), ticket(201)]


@pytest.mark.parametrize(("words", "marker"), [("brisa quartzo", "[ATENDENTE]"), ("bqz_77", "[LOGIN]")])
def test_a_new_person_recleans_just_the_older_tickets_that_hold_the_name(base, words, marker):
    base.load(naming(words))
    assert words in base.column(TEXT)[0]
    assert base.load([*naming(words), HERS])["cleaned"] == 1
    assert base.column(TEXT) == [f"A planilha que {marker} mandou trava."]


def test_someone_the_source_has_dropped_stays_masked_and_goes_with_the_last_mention(base):
    base.load([*naming("brisa quartzo"), HERS])
    base.load(naming("brisa quartzo"))
    base.write_rules('[[remove]]\nwords = ["jaguatirica"]\n')
    base.catch_up()
    assert "quartzo" not in base.column(TEXT)[0]
    base.load([*HISTORY, ticket(201, author={"name": "Outro Alguém"})])
    assert "quartzo" not in base.dump().lower()
