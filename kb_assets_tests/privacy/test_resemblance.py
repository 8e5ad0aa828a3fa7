"""What the second search doubts, and what it lets be."""

import pytest

from kb_assets.cleaning.names.directory import Person
from kb_assets.privacy.erasure.resemblance import Resemblance
from kb_assets.privacy.erasure.subjects import Subject, spellings

HER = Subject(
    ("Renata Lopes de Sousa Teixeira",), ("318.604.275-53",), ("rlt77@acme.example",), ("48 99555-0142",)
)
OTHERS = [Person("Renata Lopes Moura", "agent", login="renatateixeira2")]
LIKE = Resemblance(HER, spellings(HER, [], OTHERS), OTHERS)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("R e n a t a  T e i x e i r a", "name"),
        ("Renata ---------- Teixeira", "name"),
        ("Renata Tei-\nxeira", "name"),
        ("Renata Teixiera", "name"),
        ("Renatta de Souza", "name"),
        ("[PESSOA] Texeira", "name"),
        ("[PESSOA] TeixeiraAssessoria", "name"),
        ("arquivo=Ren%61ta%2BTeixeira", "name"),
        ("xrenatateixeiraq", "name"),
        ("318.604.275-35", "cpf"),
        ("318  -  604  -  275", "cpf"),
        ("9555 ---- 0142", "phone"),
        ("rlt77    @    acme.example", "email"),
    ],
)
def test_what_the_list_would_miss_is_doubted(text, kind):
    assert kind in LIKE.kinds_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "Renato Teixeira",
        "Serenata Teixeira",
        "Carlos Teixeira falou com a Renata",
        "Renata Lopes Moura",
        "renatateixeira2",
        "[PESSOA] Teixeira",
        "Renata [PESSOA] ligou",
        "(11) 99555-0142",
        "42240312345678000190550019555014210000012345",
    ],
)
def test_someone_else_is_not(text):
    assert LIKE.kinds_in(text) == set()
