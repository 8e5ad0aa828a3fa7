import random

import pytest

from kb_assets.cleaning.engine.spans import Span
from kb_assets.cleaning.engine.views import View, views
from kb_assets_tests.cleaning.masking import expected, masked, written


@pytest.mark.parametrize(
    ("raw", "reading"),
    [
        ("Jo%C3%A3o Jo%E3o a%2540b", "João João a@b"),
        ("Concei=C3=A7=\n=C3=A3o, x=3D1, Andr=E9 Li=\nma", "Conceição, x=1, André Lima"),
        ("=?UTF-8?B?Sm/Do28=?= =?iso-8859-1?Q?Jo=E3o_Luz?=", "João João Luz"),
        (r"Jo\u00e3o\r\n\"Jo\xc3\xa3o\\\" a\/b", 'João\n"João" a/b'),
        (
            r"Gusm\'e3o, ana@exam=" + "\nple.com, Key = aZ9Q=\nPort",
            "Gusmão, ana@example.com, Key = aZ9Q=\nPort",
        ),
        ("a&#64;b &amp; c", "a@b & c"),
        ("JoÃ£o, LuÃsa, GONÃ‡ALO", "João, Luísa, GONÇALO"),
        ("**a** _b_ `c` {{d}} %{color:red}e1% [b]f[/b] <![CDATA[g]]>", "a b c d e1 f g"),
        ("Prezado(a) Sr(a). e item (a)", "Prezado Sr. e item (a)"),
        ("111.444.\n777-35", "111.444.777-35"),
        ("diaAnaO fim 12Obrigado RG_frente.png", "dia Ana O fim 12 Obrigado RG frente.png"),
    ],
)
def test_the_last_view_is_the_text_as_a_person_reads_it(raw, reading):
    assert views(raw)[-1].text.replace("\xa0", " ") == reading


@pytest.mark.parametrize(
    "text",
    [
        r"Abra C:\novo\teste e \\srv\rede",
        "NÃO são 10% de 2 * 3",
        "cor=FF00AA e id=EA12",
        "McDonald usa iOS e a_b",
    ],
)
def test_plain_text_has_one_view(text):
    assert [view.text for view in views(text)] == [text]


def test_every_span_of_every_view_maps_back_to_what_it_was_made_from():
    chance = random.Random(3)
    pieces = ["%C3%A3", r"\u00e9", "**", "&amp;", "aaBb", "=C3=A7", " ", "Ã©", "{{", "=\nx"]
    for _ in range(300):
        before, after = ("".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(2))
        text = f"{before} Jo%C3%A3o {after}"
        view = views(text)[-1]
        start = view.text.index("João")
        span = view.original(Span(start, start + 4, "PESSOA"))
        assert text[span.start : span.end] == "Jo%C3%A3o"
        assert text[slice(*view.original(Span(start, start + 3, "PESSOA"))[:2])] == "Jo%C3%A3"


@pytest.mark.parametrize(
    "case",
    [
        "https://example.com/sair/«EMAIL:bento77%40example.com»/ok",
        r'"{\"senha\":\"«SEGREDO:tapioca381»\"}"',
        "O CPF «CPF:111.444.\n777-35» não passa",
        '<input type="password" name="acesso" value="«SEGREDO:tapioca381»">',
        "http://example.com/a.cgi?loginpas=«SEGREDO:tapioca381» e /ical/private-«SEGREDO:3e9a71c04bd2f857»/a.ics",
        "senha do gerente «SEGREDO:369258» a operadora descobriu",
        '{"zip":"«CEP:22041002»"}, nascido aos «NASCIMENTO:doze de abril de 2025» em Vitória da Conquista',
        "tel «TELEFONE:11 98765-4321».\n10 notas",
        "Usuario | «LOGIN:jsilva»\nSetor | Compras\nSistema | Protheus",
        "faltam as horas extras. senha: «SEGREDO:Verde77»",
        "Ligue «TELEFONE:11987654321»Obrigado",
    ],
)
def test_what_a_view_shows_is_masked_in_the_original(case):
    assert masked(written(case)) == expected(case)


def test_a_long_text_is_read_again_only_near_what_changed_and_loses_the_same():
    filler = "".join(f"A linha {number} do log nada diz.\n" for number in range(300))
    case = "CPF «CPF:111.444.777-35» de «PESSOA:Luciana», «EMAIL:bento%40example.com»\n"
    read = set()
    assert [len(part.text) for part in View(filler).unread(read)] == [len(filler)]
    assert [len(part.text) < 1000 for part in View(f"{filler}novo\n{filler}").unread(read)] == [True]
    assert (
        masked(written(f"{filler}{case}{filler}{case}")) == expected(f"{filler}{case}{filler}{case}").strip()
    )
