"""Deliveries, phones and lists of senders, as they are read."""

import json

import pytest

from kb_assets.conversation.whatsapp.deliveries import Content, read_delivery
from kb_assets.conversation.whatsapp.sealing import LOST, Seal
from kb_assets.conversation.whatsapp.sender_files import read_senders
from kb_assets.conversation.whatsapp.senders import address_of
from kb_assets.db.customers import UNKNOWN_SENDER
from kb_assets.errors import KbError
from kb_assets.ticket import tidy
from kb_assets_tests.conversation.whatsapp import meta
from kb_assets_tests.conversation.whatsapp.meta import PHONE, USER_ID

MOBILE = "+5548995550142"


def read(*values):
    return read_delivery(json.dumps(meta.delivery(*values)).encode())


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        *((each, MOBILE) for each in ("(48) 99555-0142", "48 9 9555 0142", "4895550142", "554895550142")),
        *((each, MOBILE) for each in ("048995550142", "0xx48 99555.0142", "0 15 48 99555-0142")),
        *((each, MOBILE) for each in ("'5548995550142", "5548995550142.0", "https://wa.me/5548995550142")),
        ("\u202a+55\u00a048\u00a099555\u20110142\u202c", MOBILE),
        ("(55) 99555-0142", "+5555995550142"),
        ("(11) 3555-0142", "+551135550142"),
        ("(11) 93555-0142", "+5511935550142"),
        ("(19) 3555-0142", "+551935550142"),
        ("+351 912 345 678", "+351912345678"),
        (USER_ID.lower(), USER_ID),
        *((each, None) for each in ("99555-0142", "5,549E+12", "", "acme", "48 99555-0142 / 48 99555-0143")),
    ],
)
def test_a_sender_has_one_address_however_it_is_typed(typed, address):
    assert address_of(typed) == address


def test_no_typed_name_is_the_unknown_senders_customer():
    assert tidy(UNKNOWN_SENDER) != UNKNOWN_SENDER


@pytest.mark.parametrize(("encoding", "mark"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_list_is_read_as_spreadsheets_save_it(tmp_path, encoding, mark):
    rows = [
        "Contatos",
        "Nome|Empresa|Celular",
        "Zé|Pão Bom|48 99555-0142",
        "Bia|acme|",
        "Zé|Pão Bom|4895550142",
    ]
    (path := tmp_path / "lista.csv").write_text("\r\n".join(rows).replace("|", mark), encoding)
    assert read_senders(path) == ({MOBILE: "Pão Bom"}, 1)


def test_a_bad_row_refuses_the_list_and_names_no_phone(tmp_path):
    rows = ["telefone;cliente", "4895550142;acme", "48995550142;bravo", "5,549E+12;acme", "48995550143;"]
    (path := tmp_path / "lista.csv").write_text("\n".join(rows))
    with pytest.raises(KbError, match=r"row 3 gives .*row 4 .* rounded; row 5 has no customer") as refusal:
        read_senders(path)
    assert "9555014" not in str(refusal.value)


def test_each_message_of_a_batch_has_its_own_sender_and_they_come_by_time():
    value = meta.text(PHONE, "depois", at=20)
    value["messages"] += meta.text(USER_ID, "antes", at=10)["messages"]
    value["contacts"] = [{"wa_id": "", "user_id": USER_ID}, {"wa_id": PHONE, "user_id": "BR.7654321"}]
    assert [(each.content.text, each.phone, each.user) for each in read(value).messages] == [
        ("antes", None, USER_ID),
        ("depois", PHONE, "BR.7654321"),
    ]


@pytest.mark.parametrize(
    ("value", "contents"),
    [
        (meta.row(PHONE, "a.1"), [Content("interactive", choice_id="a.1")]),
        (meta.message(PHONE, "interactive", None), [Content("interactive")]),
        (meta.message(PHONE, "button", {"text": "Sim", "payload": "a.1"}), [Content("text", "Sim")]),
        (meta.media(PHONE, "document", "nota.pdf"), [Content("document")]),
        (meta.text(PHONE, "a\0b\ud83d"), [Content("text", "ab")]),
        (meta.message(PHONE, "reaction", {"emoji": "👍"}), []),
        (meta.text(PHONE, "Oi", group_id="1"), []),
        ({"messages": [7, {"type": ["text"]}], "statuses": "x"}, []),
    ],
)
def test_what_a_message_says(value, contents):
    assert [each.content for each in read(value).messages] == contents


def test_only_the_same_app_secret_opens_a_sealed_message():
    content = Content("text", "😀" * 10_000)
    sealed = Seal("one").close(content)
    assert (Seal("one").open(sealed), Seal("other").open(sealed)) == (content, LOST)
