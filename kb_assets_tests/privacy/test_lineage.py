"""`kb lineage`: what each step did to a ticket, where its text went, or why it is absent."""

import ast
import json
from datetime import date
from pathlib import Path

import pytest

from kb_assets import cleaning
from kb_assets.cleaning import suppression
from kb_assets.cleaning.engine import draft
from kb_assets.cleaning.engine.verdict import MARKER_NAMES
from kb_assets.errors import KbError
from kb_assets.pipeline.runner import run_task
from kb_assets.privacy import retention
from kb_assets.privacy.lineage import trace
from kb_assets.privacy.routines import by_routine
from kb_assets_tests.models import fake_api
from kb_assets_tests.models.test_api import use
from kb_assets_tests.outbound.test_sensitive import ILL
from kb_assets_tests.pipeline.test_audit import free, leak_into
from kb_assets_tests.privacy.people import forget
from kb_assets_tests.privacy.wording import quoted
from kb_assets_tests.support import HISTORY, on, ticket

STAGES = ["read", "extracted", "masked", "cleaned", "audited", "published", "embedded"]
RULE = '[[remove]]\nwords = ["monitor"]\n'


def of(base, name):
    return trace(base.database, str(name))


def reasons(base, *names):
    return [(of(base, name)["absent"] or {}).get("reason") for name in names]


def texts(found):
    return {(text["field"], text["order"]): text for text in found["texts"]}


def states(found):
    return [stage["state"] for stage in found["stages"]]


def test_a_served_ticket_has_every_stage_and_each_texts_routines(loaded):
    found = of(loaded, 101)
    assert (found["searchable"], found["absent"], found["transfers"]) == (True, None, [])
    assert [stage["stage"] for stage in found["stages"]] == STAGES
    assert [stage["rules_version"] for stage in found["stages"]] == [None, None, 1, 1, 1, 1, 1]
    assert (times := [stage["at"] for stage in found["stages"]]) == sorted(times)
    assert texts(found)["titulo", 0]["routines"] == {}
    assert texts(found)["descricao", 0]["routines"] == {
        "secrets": ["secret"],
        "personal_data": ["cpf"],
        "courtesy": ["greeting"],
    }
    assert texts(found)["mensagem", 2]["routines"] == {"personal_data": ["client_name"]}
    assert [(m["embedder"], m["destination"], m["chunks"]) for m in found["models"]] == [
        ("history", None, [0])
    ]


def test_new_rules_supersede_the_stages_and_each_names_the_run_that_redid_it(history, monkeypatch):
    monkeypatch.setattr(history, "run", lambda task, _: run_task(history.database, task, task.step))
    history.write_rules(RULE)
    history.catch_up(until="limpo/chamado")
    assert states(of(history, 101)) == ["current"] * 3 + ["superseded"] * 4
    history.catch_up()
    found = of(history, 101)
    assert [(stage["run"], stage["rules_version"], stage["state"]) for stage in found["stages"][2:]] == [
        (step, 2, "current")
        for step in ("limpo/texto", "limpo/chamado", "limpo/auditoria", "pronto/fio", "vetor/trecho")
    ]
    changed, same = texts(found)["mensagem", 2], texts(found)["titulo", 0]
    assert (changed["rules_version"], changed["run"]) == (2, "limpo/chamado")
    assert changed["routines"]["operator_rules"] == ["operator_rule"]
    assert [(old["rules_version"], list(old["routines"])) for old in changed["earlier"]] == [
        (1, ["personal_data"])
    ]
    assert (same["rules_version"], same["earlier"]) == (1, [])


def test_the_chunks_that_went_to_an_api_are_named_even_after_the_ticket_is_erased(base):
    long = ticket(
        202, "Jaguatirica", "\n".join(f"A rotina {n} do fechamento trava de novo." for n in range(60))
    )
    with fake_api.serving() as api:
        base.configure(api_url=api.url, api_key=fake_api.KEY)
        base.database.create()
        use(base)
        base.load([*HISTORY, ILL, long])
        *received, _ = [text for inputs in api.received for text in inputs if text.startswith("Jaguatirica")]
        found = of(base, 202)
        (sent, calibrating), (model,) = found["transfers"], found["models"]
        assert (calibrating["purpose"], calibrating["texts"]) == ("evaluation", 1)
        assert (sent["destination"], sent["purpose"], sent["blocked_by"]) == (api.url, "index", None)
        assert (sent["texts"], sent["characters"]) == (len(received), sum(map(len, received)))
        assert sent["chunks"] == model["chunks"] == [0, 1, 2]
        assert [(each["blocked_by"], each["chunks"]) for each in of(base, 201)["transfers"]] == [
            ("sensitive", [])
        ]
        shown = base.kb_here("lineage", 202).stdout
        assert ("#0-2" in shown, api.url in shown, "no text of this ticket" in shown) == (True, True, False)
        forget(base, tickets=["202"])
    found = of(base, 202)
    assert (found["absent"]["reason"], found["models"], found["texts"]) == ("erased", [], [])
    assert [(each["texts"], each["chunks"]) for each in found["transfers"]] == [(3, []), (1, [])]


def test_what_the_source_or_the_settings_keep_out_has_its_reason(base):
    history = [*HISTORY, *(ticket(number, **on("2024-07-01")) for number in range(110, 120)), ILL]
    base.load(history)
    base.configure(customers_only=True, cutoff_date=date(2024, 2, 1), sensitive="exclude")
    broken = [{**history[2], "opened_at": "ontem"}, ticket(300, opened_at="ontem"), b"{"]
    base.load([*broken, *history[:2], *history[4:]], allow_removals=True)
    expected = {
        101: "before_cutoff",
        102: None,
        103: "quarantined",
        104: "absent",
        105: "no_customer",
        107: "not_closed",
        108: "confidential",
        201: "sensitive",
        300: "quarantined",
        -7: "never_seen",
        "SUP-101": "unknown_key",
    }
    found = {name: of(base, name) for name in expected}
    assert {name: (each["absent"] or {}).get("reason") for name, each in found.items()} == expected
    assert len({tuple(each) for each in found.values()}) == 1
    assert found[300]["absent"]["cause"].startswith("Line 2 was refused: the field opened_at")
    assert "no readable id: 1" in found[-7]["absent"]["cause"]
    assert set(states(found[104])) == {"superseded"}
    assert (found[201]["sensitive"], states(found[201])[4:]) == (
        ["health"],
        ["current", "skipped", "skipped"],
    )


def test_an_open_ticket_is_out_of_search_but_its_complaint_is_accounted_for(loaded):
    complaint = of(loaded, 107)["open"]
    assert (complaint["served"], complaint["rules_version"], of(loaded, 101)["open"]) == (True, 1, None)
    shown = loaded.kb_here("lineage", 107).stdout
    assert ("[not_closed]" in shown, "its complaint is kept" in shown, quoted(HISTORY, shown)) == (
        True,
        True,
        [],
    )


def test_a_ticket_on_its_way_names_the_step_that_it_waits_for(base):
    base.read(HISTORY)
    for step in ("bruto/chamado", "limpo/texto", "limpo/chamado", "limpo/auditoria"):
        base.catch_up(until=step)
        assert of(base, 101)["absent"] == {
            "reason": "waiting",
            "cause": f"It is waiting for {step}. Run `kb load`.",
        }


def test_the_audit_holds_a_ticket_or_bars_its_range_until_a_release(base):
    base.load(HISTORY, until="limpo/auditoria")
    leak_into(base, 102, 103)
    base.catch_up()
    assert reasons(base, 101, 102) == ["range_barred", "held"]
    assert [(each["shape"], each["released_at"]) for each in of(base, 102)["suspicions"]] == [
        ("999.999.999-99", None)
    ]
    assert quoted(HISTORY, base.kb_here("lineage", 102).stdout) == []
    free(base, [102, 103])
    base.catch_up()
    assert reasons(base, 101, 102) == [None, None]
    assert of(base, 102)["suspicions"][0]["released_at"]


def test_an_expired_ticket_is_stale_once_the_rules_change(base):
    base.load(HISTORY, until="limpo/chamado")
    base.configure(bruto_days=0)
    retention.expire(base.database)
    assert (bool(of(base, 101)["expired_at"]), of(base, 101)["stale"]) == (True, False)
    base.write_rules(RULE)
    base.plan()
    assert (reasons(base, 101), of(base, 101)["stale"]) == (["stale"], True)


def test_a_ticket_is_named_by_id_or_key(loaded):
    assert {of(loaded, name)["ticket"] for name in ("101", "#101", " sup-101 ")} == {101}
    assert reasons(loaded, "%", "' OR true --") == ["unknown_key"] * 2


@pytest.mark.parametrize("name", ["", "--jsn", "a\0b", "9" * 30, "x" * 201])
def test_what_names_no_ticket_is_refused(loaded, name):
    with pytest.raises(KbError, match="bad_usage"):
        of(loaded, name)


def test_the_command_shows_no_ticket_text(loaded):
    table, as_json = (
        loaded.kb_here("lineage", "SUP-101").stdout,
        loaded.kb_here("lineage", 101, "--json").stdout,
    )
    assert table.startswith("Ticket 101 is in search.")
    assert "personal_data: cpf" in table
    assert json.loads(as_json)["searchable"]
    assert quoted(HISTORY, table + as_json) == []
    assert quoted(HISTORY, loaded.dump("--schema=pronto"))
    assert "[never_seen]" in loaded.kb_here("lineage", "-7").stdout


def spelled_reasons():
    """The codes that the cleaner's source gives to `Cleaned`, keeps as a reason, or returns beside a text."""
    for file in Path(cleaning.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(func=called) if ast.unparse(called) in (
                    "Cleaned",
                    "reasons.append",
                    "reasons.insert",
                ):
                    yield from strings(node)
                case ast.Assign(targets=[target]) if "reason" in ast.unparse(target):
                    yield from strings(node)
                case ast.Return(value=ast.Tuple(elts=[_, ast.Constant() | ast.IfExp() as reason])):
                    yield from strings(reason)


def strings(node):
    values = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
    return [value for value in values if isinstance(value, str) and value.isidentifier() and value.islower()]


def test_every_reason_that_the_cleaner_can_give_has_a_routine():
    from_markers = {draft._REASONS.get(marker, marker.lower()) for marker in MARKER_NAMES.split()}
    codes = {*from_markers, *spelled_reasons(), suppression.REASON}
    assert {"html", "quoted_reply", "footer", "closing", "template", "too_long"} < codes
    assert by_routine([*codes, "retired_code"])["other"] == ["retired_code"]
