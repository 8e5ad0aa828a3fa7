import random

import pytest

from kb_assets.models import ner

WORDS = "Dmitrov|Ana Prado|São Paulo|Petrobras|Zuarã|BRAKEL|o|de|em|assinou|contrato|12/03|R$ 5|www.example.com|,|.| "


def passages(count):
    chance = random.Random(0)
    return [" ".join(chance.choices(WORDS.split("|"), k=chance.randint(1, 12))) for _ in range(count)]


@pytest.mark.integration
def test_the_model_says_the_same_with_only_the_parts_that_it_reads():
    import spacy

    whole = spacy.load(ner.fetch_model(), exclude=ner._UNUSED)
    assert ner._read(ner._pipeline(), passages(300)) == ner._read(whole, passages(300))


def test_a_passage_is_read_once_and_only_so_many_answers_are_kept(monkeypatch):
    read, asked = ner._read, []
    monkeypatch.setattr(ner, "_read", lambda model, texts: asked.extend(texts) or read(model, texts))
    monkeypatch.setattr(ner, "_ANSWERS", {})
    monkeypatch.setattr(ner, "_MOST_ANSWERS", 10)
    find, texts = ner.name_finder("portuguese"), passages(20)
    for some in (texts[:6] * 2, texts[3:]):
        assert find(some) == read(ner._pipeline(), some)
    assert asked == texts
    assert find(texts[:2]) == read(ner._pipeline(), texts[:2])
    assert len(ner._ANSWERS) == 2
