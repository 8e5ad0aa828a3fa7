from hypothesis import given, settings
from hypothesis import strategies as st

from kb_assets.search.chunks import as_embedded, chunks

WORDS = st.lists(
    st.sampled_from(["nota", " ", " ", ". ", "\n", "x" * 700, "[CPF]", "ação " * 60]), max_size=40
)
TEXTS = WORDS.map("".join)
seeded = settings(derandomize=True, database=None, deadline=None)


@seeded
@given(TEXTS, TEXTS)
def test_chunks_lose_nothing_and_fit_in_a_thousand_characters_with_the_title(title, text):
    bodies = chunks(title, text)
    assert "".join("".join(bodies).split()) == "".join(text.split())
    assert all(len(as_embedded(title, body)) <= 1000 for body in bodies)


@seeded
@given(TEXTS, TEXTS)
def test_more_text_changes_only_the_last_chunk(text, more):
    before = chunks("título", text)
    assert chunks("título", f"{text}\n{more}")[: len(before) - 1] == before[:-1]


def test_the_title_leads_each_chunk_and_markers_are_not_embedded():
    assert as_embedded("Erro de [CLIENTE]", "o [CPF] é [ERROR]").split() == [
        "Erro",
        "de",
        "o",
        "é",
        "[ERROR]",
    ]
