from hypothesis import given, settings
from hypothesis import strategies as st

from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.models.spec import DEFAULT_FORM, WHOLE
from kb_assets.search.chunks import chunks, led_by_title

WORDS = st.lists(
    st.sampled_from(["nota", " ", " ", ". ", "\n", "x" * 700, "[CPF]", "ação " * 60]), max_size=40
)
TEXTS = WORDS.map("".join)
seeded = settings(derandomize=True, database=None, deadline=None)


@seeded
@given(TEXTS, TEXTS)
def test_chunks_lose_nothing_and_fit_in_a_thousand_characters_with_the_title(title, text):
    texts = chunks(title, text, DEFAULT_FORM)
    assert "".join("".join(texts).split()) == "".join(text.split())
    assert all(len(led_by_title(title, each)) <= 1000 for each in texts)


@seeded
@given(TEXTS, TEXTS)
def test_more_text_changes_only_the_last_chunk(text, more):
    before = chunks("título", text, DEFAULT_FORM)
    assert chunks("título", f"{text}\n{more}", DEFAULT_FORM)[: len(before) - 1] == before[:-1]


def test_the_title_leads_each_chunk_and_markers_are_not_embedded():
    assert without_markers(led_by_title("Erro de [CLIENTE]", "o [CPF] é [ERROR]")).split() == [
        "Erro",
        "de",
        "o",
        "é",
        "[ERROR]",
    ]


def test_the_whole_form_is_one_chunk_that_any_api_accepts():
    (body,) = chunks("título", "palavra " * 5000, WHOLE)
    assert 7000 < len(led_by_title("título", body)) <= 8000
