"""The demo history is valid, repeatable and believable."""

import json
import re
from collections import Counter
from datetime import datetime
from itertools import islice
from random import Random
from typing import Any

import pytest
from stdnum.br import cnpj, cpf

from kb_assets.cleaning.audit.detectors import Auditor
from kb_assets.sources.demo.content import desk, problems
from kb_assets.sources.demo.facts import invent_facts
from kb_assets.sources.demo.history import QUESTIONS, SHOWCASE_MESSAGE, invent_history
from kb_assets.ticket import Ticket

History = list[dict[str, Any]]


@pytest.fixture(scope="module")
def history() -> History:
    return list(invent_history())


def said(ticket: dict[str, Any]) -> list[tuple[datetime, str]]:
    """What was written and when, without quoted replies."""
    opening = (ticket["opened_at"], ticket.get("original_description", ticket["description"]))
    written = [opening, *((message["created_at"], message["text"]) for message in ticket["messages"])]
    return [(datetime.fromisoformat(when), text.partition("escreveu:")[0]) for when, text in written]


def test_every_ticket_is_valid_json_in_the_product_format(history: History) -> None:
    assert len({Ticket.model_validate_json(json.dumps(ticket)).id for ticket in history}) == 600


def test_the_seed_alone_decides_the_history() -> None:
    assert list(invent_history(40, seed=3)) == list(invent_history(40, seed=3))
    assert list(invent_history(40, seed=3)) != list(invent_history(40, seed=4))


@pytest.mark.parametrize("size", [0, 1, 7])
def test_a_history_has_the_size_asked_for(size: int) -> None:
    assert len(list(invent_history(size))) == size


def test_a_huge_history_streams() -> None:
    assert len(list(islice(invent_history(10**9), 3))) == 3


def test_ids_rise_with_time_and_events_keep_their_order(history: History) -> None:
    for field in ("id", "opened_at"):
        assert [ticket[field] for ticket in history] == sorted(ticket[field] for ticket in history)
    for ticket in history:
        times = [*(when for when, _ in said(ticket)), datetime.fromisoformat(ticket["updated_at"])]
        assert times == sorted(times)


def test_people_write_in_office_hours_and_greet_by_the_clock(history: History) -> None:
    for when, text in (entry for ticket in history for entry in said(ticket)):
        assert when.weekday() < 5 and 8 <= when.hour < 18
        assert ("boa tarde" if when.hour < 12 else "bom dia") not in text.lower()


def test_thanks_agree_with_who_gives_them(history: History) -> None:
    members = [*desk().agents, *(member for customer in desk().customers for member in customer.staff)]
    wrong = {member.name: "obrigado" if member.feminine else "obrigada" for member in members}
    for message in (message for ticket in history for message in ticket["messages"]):
        if message["author"]["role"] != "system":
            assert wrong[message["author"]["name"]] not in message["text"].partition("escreveu:")[0].lower()


def test_each_of_many_problems_is_told_and_solved_in_several_ways(history: History) -> None:
    titles = {ticket["title"] for ticket in history}
    assert len(problems()) >= 45
    for problem in problems():
        assert len({*problem.mails, *problem.chats}) >= 4 and len(set(problem.solutions)) >= 3
        assert titles & set(problem.titles)


def test_no_slot_is_left_unfilled_and_every_address_is_invented() -> None:
    everything = "\n".join(text for ticket in invent_history(1500) for _, text in said(ticket))
    assert not re.search(r"[{}]", everything)
    domains = set(re.findall(r"@([a-z]+(?:\.[a-z]+)+)", everything))
    assert domains and all(domain.endswith(".example") for domain in domains)


def test_a_citation_names_a_solved_ticket_of_the_same_problem(history: History) -> None:
    problem_of = {title: problem for problem in problems() for title in problem.titles}
    by_id = {ticket["id"]: ticket for ticket in history}
    citing = 0
    for ticket in history:
        numbers = {int(n) for _, text in said(ticket) for n in re.findall(r"chamado (\d+)", text)}
        cited = (numbers | {link["to"] for link in ticket.get("links", [])}) - {ticket["id"]}
        citing += bool(cited)
        for earlier in map(by_id.__getitem__, cited):
            assert problem_of[earlier["title"]] is problem_of[ticket["title"]]
            assert earlier["closed_at"] < ticket["opened_at"] and not earlier["confidential"]
    assert citing >= 100


def test_the_history_holds_what_a_real_desk_does(history: History) -> None:
    seen = Counter[str]()
    for ticket in history:
        everything = json.dumps(ticket, ensure_ascii=False)
        seen.update(
            sign
            for sign in ('"open"', '"confidential": true', '"internal": true', "original_description", "<p>",
                         "escreveu:", "falta de retorno", "não resolveu", "senha", "CPF", "Atenciosamente")
            if sign in everything
        )  # fmt: skip
    assert len(seen) == 11
    assert seen['"open"'] + seen['"confidential": true'] < 30
    assert len({ticket["client"] for ticket in history}) == 6


def test_invented_documents_have_valid_check_digits() -> None:
    auditor = Auditor("portuguese", [])
    for seed in range(50):
        facts = invent_facts(Random(seed), desk().customers[0], 0)
        assert cpf.is_valid(facts["cpf"]) and cnpj.is_valid(facts["cnpj"])
        found = auditor.scan(f"{facts['pis']} e {facts['processo']}")
        assert [finding.detector for finding in found] == ["pis", "cnj"]


def test_the_showcase_is_a_message_of_a_ticket_in_scope(history: History) -> None:
    [ticket] = [each for each in history if SHOWCASE_MESSAGE in (m["text"] for m in each["messages"])]
    assert ticket["status"] == "closed" and not ticket["confidential"]


def test_the_questions_are_copied_from_no_ticket(history: History) -> None:
    everything = json.dumps(history, ensure_ascii=False).lower()
    assert len(QUESTIONS) == 3
    assert not any(question.lower()[:30] in everything for question in QUESTIONS)
