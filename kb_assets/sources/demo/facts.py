"""The invented particulars of one ticket: a third person, documents with valid check digits, amounts."""

import string
from datetime import timedelta
from itertools import cycle
from random import Random

from kb_assets.cleaning.engine.folding import fold
from kb_assets.sources.demo.content import Customer, desk
from kb_assets.sources.demo.office_hours import SPAN, moment


def invent_facts(draw: Random, customer: Customer, minute: float) -> dict[str, str]:
    """Invent values for the slots of a problem's texts. They hold for the whole ticket."""
    parts = desk().parts
    return {
        **_third_person(draw),
        **_documents(draw, minute),
        "phone": mobile(draw, customer),
        "email": f"cobranca@{customer.domain}",
        "endereco": f"{draw.choice(parts['streets'])}, {draw.randint(12, 1900)}",
        "cep": _fill(draw, "8####-000"),
        "placa": f"{''.join(draw.choices(string.ascii_uppercase, k=3))}{_fill(draw, '#C##')}",
        "agencia": _fill(draw, "1###"),
        "conta": _fill(draw, "2####-#"),
        "password": _fill(draw, draw.choice(parts["passwords"]) + "####"),
        "remote": _fill(draw, "7## ### ###"),
        "ip": f"192.168.{draw.randint(0, 20)}.{draw.randint(2, 250)}",
        "firma": draw.choice(parts["firms"]),
        "produto": draw.choice(customer.products),
        "pedido": str(draw.randint(300, 9000)),
        "valor": _fill(draw, f"{draw.randint(1, 19)}.###,##"),
        "salario": _fill(draw, "2.##0,00"),
        "mes": f"{moment(minute).replace(day=1) - timedelta(days=1):%m/%Y}",
        "version": f"10.{1 + int(8 * minute / SPAN)}.{draw.randint(0, 4)}",
    }


def mobile(draw: Random, customer: Customer) -> str:
    return _fill(draw, f"({customer.area_code}) 99###-####")


def _third_person(draw: Random) -> dict[str, str]:
    """Invent a person whom the ticket mentions, with the article and pronoun that agree with the name."""
    parts = desk().parts
    gender, article, pronoun = draw.choice([("feminine", "a", "ela"), ("masculine", "o", "ele")])
    first, surnames = draw.choice(parts[gender]), draw.sample(parts["surnames"], 2)
    return {
        "worker": " ".join([first, *surnames]),
        "first": first,
        "login": fold(f"{first}.{surnames[-1]}"),
        "o": article,
        "O": article.upper(),
        "ele": pronoun,
        "Ele": pronoun.title(),
        "nascimento": f"{draw.randint(1, 28):02}/{draw.randint(1, 12):02}/{draw.randint(1968, 2003)}",
    }


def _documents(draw: Random, minute: float) -> dict[str, str]:
    cpf = _with_check_digit(_with_check_digit(_fill(draw, "#" * 9), 11), 11)
    cnpj = _with_check_digit(_with_check_digit(_fill(draw, "########0001"), 9), 9)
    invoice = draw.randint(1200, 48000)
    key = f"42{moment(minute):%y%m}{cnpj}55001{invoice:09}1{_fill(draw, '#' * 8)}"
    case, court = _fill(draw, "00#####"), _fill(draw, "20218240###")
    return {
        "cpf": _punctuate(cpf, "###.###.###-##"),
        "cpf_digits": cpf,
        "cnpj": _punctuate(cnpj, "##.###.###/####-##"),
        "cnpj_digits": cnpj,
        "pis": _punctuate(_with_check_digit(_fill(draw, "1#########"), 9), "###.#####.##-#"),
        # ISO 7064 mod 97-10
        "processo": _punctuate(
            f"{case}{98 - int(case + court) * 100 % 97:02}{court}", "#######-##.####.#.##.####"
        ),
        "nota": str(invoice),
        "chave": _with_check_digit(key, 9),
    }


def _with_check_digit(digits: str, top_weight: int) -> str:
    """Append a modulus 11 digit, whose weights rise from 2 at the right and start over after `top_weight`."""
    total = sum(int(digit) * weight for digit, weight in zip(digits[::-1], cycle(range(2, top_weight + 1))))
    return f"{digits}{-total % 11 % 10}"


def _fill(draw: Random, mask: str) -> str:
    return _punctuate("".join(draw.choices(string.digits, k=mask.count("#"))), mask)


def _punctuate(digits: str, mask: str) -> str:
    return mask.replace("#", "{}").format(*digits)
