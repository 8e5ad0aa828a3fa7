"""`kb rules suggest`: what it proposes really stays, and what is a person's is never proposed."""

import json

import pytest

from kb_assets.cleaning.engine.operator_rules import parse_rules
from kb_assets.errors import KbError
from kb_assets.privacy.keeps.proposal import Proposal
from kb_assets.privacy.keeps.suggestion import suggest_keeps
from kb_assets_tests.models.test_api import use
from kb_assets_tests.support import AGENT, CLIENT, CPF, PASSWORD, said, ticket

pytestmark = pytest.mark.integration

COLLEAGUE = {"name": "Iracema Valadares", "role": "agent", "login": "ival", "email": "n2x@desk.example"}
PHONES = ["(48) 3721-4455", "48 3721 4455", "+55 48 3721-4455", "3721-4455", "4837214455", "tel(48)3721.4455"]
EMAILS = ["suporte@desk.example", "Suporte@Desk.example"] * 3
ADDRESSES = ["Rua das Acácias, 120", "R. das Acácias, nº 120, sala 4", "Rua das Acacias 120 - Centro"] * 2


def answered(texts, authors=(AGENT, COLLEAGUE), client=None, first=1, **fields):
    return [
        ticket(
            number,
            client=client or f"loja-{number}",
            messages=[said(f"Reinstale o módulo {number}. {text}", authors[number % len(authors)], **fields)],
        )
        for number, text in enumerate(texts, start=first)
    ]


def proposed(base, customers=5):
    return {each.kind: each for each in suggest_keeps(base.database, customers)}


def test_accepted_entries_keep_every_spelling_through_the_audit_and_the_gate(base, api):
    use(base)
    answers = [
        f"Ligue para o telefone {phone} ou escreva para {email}. Entregue o leitor na {address}."
        for phone, email, address in zip(PHONES, EMAILS, ADDRESSES, strict=True)
    ]
    stranger = ticket(9, description="O meu telefone é (11) 3721-4455, e moro na Rua das Acácias, 1200.")
    base.load([*answered(answers), stranger])
    before = base.dump()
    entries = json.loads(base.kb_here("rules", "suggest", "--json").stdout)["keep"]
    counts = {each["kind"]: (each["tickets"], each["customers"], each["agents"]) for each in entries}
    assert counts == dict.fromkeys(("phone", "email", "address"), (6, 6, 2))
    shown = base.kb_here("rules", "suggest").stdout
    assert shown.split() == "".join(each["toml"] for each in entries).split()
    assert [line for line in base.dump().splitlines() if line not in before and "restrict" not in line] == []

    base.write_rules(shown)
    base.catch_up()
    served = base.column("SELECT conversa FROM pronto.caso ORDER BY chamado")
    assert [answer in text for answer, text in zip(answers, served, strict=False)] == [True] * 6
    assert served[6] == "O meu telefone é [TELEFONE], e moro na [ENDERECO]."
    assert base.column("SELECT DISTINCT bloqueio FROM servico.transferencia") == [None]
    assert all(phone in api.everything for phone in PHONES)
    assert proposed(base) == {}


def test_what_may_be_a_persons_is_never_proposed(base):
    personal = (
        f"Use o CPF {CPF} e a senha: {PASSWORD}. Escreva para {COLLEAGUE['email']}, {CLIENT['email']}, "
        "obitten@desk.example, mariana.rh@desk.example ou 31860427553@desk.example. Ligue no telefone 31860427553."
    )
    base.load(
        [
            *answered([personal] * 6),
            *answered(["Ligue no meu celular (48) 99123-7788."] * 6, authors=[AGENT], first=11),
            *answered(["Ligue para o seu contador, (48) 3222-1010."] * 6, client="acme", first=21),
            *answered(["O fornecedor atende no (48) 3222-2020."] * 6, first=31, internal=True),
            *answered(["Retornem no (48) 3222-3030."] * 6, authors=[CLIENT], first=41),
            *answered(["Ligue para o (48) 3222-4040."] * 4, first=51),
        ],
        until="pronto/fio",
    )
    assert proposed(base) == {}
    assert [each.words for each in suggest_keeps(base.database, 4)] == [["(48) 3222-4040"]]


def test_an_erased_phone_is_not_proposed_even_before_the_base_has_applied_the_erasure(server, base, tmp_path):
    base.load(answered(["Ligue para o (48) 3222-4040."] * 6))
    assert set(proposed(base)) == {"phone"}
    (tmp_path / "copy").mkdir()
    with server.copy_of(base, tmp_path / "copy") as copy:
        copy.configure(home=base.settings.home)
        assert copy.kb_here("forget", "--phone", "(48) 3222-4040", "--yes").returncode == 0
    assert proposed(base) == {}


def test_a_product_that_is_masked_as_a_name_is_proposed_and_then_stays(base):
    clocks = answered(["Depois peça para o Henry enviar as marcações."] * 6)
    others = answered(["Depois a Dra. Lorena assina, e a Zuleide confere."] * 6, first=11)
    base.load(clocks[:1])
    base.load([*clocks, *others])
    assert suggest_keeps(base.database, 5) == [Proposal("product", ["Henry"], 6, 6, 2)]
    base.write_rules(proposed(base)["product"].toml)
    base.catch_up()
    assert base.column("SELECT count(*) FROM pronto.caso WHERE conversa LIKE '%%o Henry enviar%%'") == [6]


def test_an_extension_is_kept_only_with_its_label(base):
    base.load(answered(["Ligue para o (48) 3222-4040, ramal 22."] * 6), until="pronto/fio")
    assert [each.words for each in suggest_keeps(base.database, 5)] == [["(48) 3222-4040"], ["ramal 22"]]


def test_a_value_goes_into_the_rules_file_as_text():
    hostile = "Rua \"A\" \\ [[remove]] .{1,9} # 'b', 1"
    rules = parse_rules(Proposal("address", [hostile], 5, 5, 2).toml)
    assert ([(rule.source, rule.is_word) for rule in rules.keep], rules.remove) == (
        [(hostile.lower(), True)],
        (),
    )


def test_with_nothing_cleaned_it_says_what_to_do(base):
    base.read([ticket(1)])
    with pytest.raises(KbError, match="Run `kb load`"):
        proposed(base)
