"""A damaged read removes nothing for being absent, and still withdraws what it shows to be confidential."""

import gzip
import json

import pytest

from kb_assets.errors import KbError
from kb_assets.pipeline.status import read_status
from kb_assets.ticket import id_of
from kb_assets_tests.pipeline.test_bad_input import read
from kb_assets_tests.support import on, ticket

IDS = list(range(101, 111))


def as_json(secret=None):
    return "".join(json.dumps({"id": n, "private": n == secret, **ticket(n)}) + "\n" for n in IDS).encode()


def as_csv(secret=None):
    rows = (f'{n},closed,2024-03-01,{n == secret},"Um, dois",Relatório em branco\n' for n in IDS)
    return ("id,status,opened_at,private,title,description\n" + "".join(rows)).encode()


def cut(content, ticket, after):
    return content[: content.index(after, content.index(b"%d," % ticket)) + len(after)]


def kept(base):
    return base.column("SELECT id FROM controle.chamado WHERE fora IS NULL ORDER BY id")


def test_wherever_a_file_is_cut_only_the_confidential_ticket_leaves(base, tmp_path):
    damaged = {
        "t.jsonl": [
            cut(as_json(102), 106, b"Relat"),
            cut(as_json(102), 103, b"Relat"),
            cut(as_json(102), 102, b"Relat"),
            as_json(102).replace(b'"id": 104', b'"id": 104\0\0')[:-900],
        ],
        "t.csv": [
            cut(as_csv(102), 107, place) for place in (b"10", b"2024-0", b'"Um', b"Relat", b"Relat\xc3")
        ],
        "t.jsonl.gz": [gzip.compress(as_json(102))[:-12]],
    }
    for name, versions in damaged.items():
        file = tmp_path / name
        for content in versions:
            file.write_bytes({"t.jsonl": as_json(), "t.csv": as_csv()}.get(name) or gzip.compress(as_json()))
            read(base, file)
            assert kept(base) == IDS
            file.write_bytes(content)
            try:
                assert read(base, file)["absent_kept"]
            except KbError as error:
                assert error.code == "broken_source"
            assert kept(base) == [101, *IDS[2:]], content[-40:]
            assert base.column("SELECT id FROM bruto.entrada ORDER BY id") == kept(base)


def test_a_refused_source_still_withdraws_its_own_confidential_tickets(base):
    base.read([ticket(n) for n in IDS])
    with pytest.raises(KbError, match="too_many_removals"):
        base.read([ticket(101, confidential=True), ticket(102, confidential=True, **on("2019-05-05"))])
    assert kept(base) == IDS[1:]


def test_a_whole_file_still_removes_what_it_lacks_despite_a_total_or_no_last_line_break(base, tmp_path):
    file = tmp_path / "t.csv"
    file.write_bytes(as_csv())
    read(base, file)
    header, *rows = as_csv().splitlines(keepends=True)
    file.write_bytes(b"".join([header, *rows[1:], b"Total,,,,,9\n"]))
    assert read(base, file)["removed"] == 1
    file.write_bytes(b"".join([header, *rows[2:]]).rstrip())
    assert read(base, file)["removed"] == 1


def test_a_footer_is_no_damage_and_damage_shows_in_the_status(base):
    base.read([ticket(n) for n in IDS])
    assert base.read([*map(ticket, IDS[1:]), {"total": 9}])["removed"] == 1
    base.read([*map(ticket, IDS[2:]), b"{"])
    assert any(
        "the 1 tickets that it lacks were kept" in each for each in read_status(base.database)["warnings"]
    )
    base.configure(exclude="misspelt")
    with pytest.raises(KbError, match="unknown_exclusion"):
        base.read([*map(ticket, IDS[2:]), b"{"])


def test_another_history_with_a_bad_line_does_not_join_the_base(base):
    base.read([ticket(n) for n in IDS])
    with pytest.raises(KbError, match="too_many_removals"):
        base.read([ticket(1), ticket(2), b"{"])
    assert base.read([ticket(1), ticket(2), b"{"], allow_removals=True)["removed"] == len(IDS)


def test_two_tickets_whose_ids_collide_are_both_refused(base):
    base.read([ticket("SUP-12"), ticket(id_of("SUP-12")), ticket("FIN-12")])
    assert kept(base) == [id_of("FIN-12")]
    assert base.column("SELECT motivo FROM controle.quarentena") == ["duplicate_id"]
