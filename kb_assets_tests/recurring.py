"""An invented history that ends in the past, with a problem that rises, one that holds and one that has stopped."""

from datetime import date, timedelta

from kb_assets_tests.support import CLIENT, HISTORY, on, said, ticket

LAST_DAY = date(2024, 12, 20)
SCALE_FIX = "Troque o cabo serial da balança e escolha a porta COM3 no caixa."


def told(number, title, description, days_ago, *messages, **fields):
    day = on(LAST_DAY - timedelta(days=days_ago))
    return ticket(number, title, description, key=f"SUP-{number}", messages=list(messages), **day, **fields)


def scale(number, days_ago, title="Balança não envia o peso", *messages):
    description = f"A balança do caixa {number} trava e não envia o peso das frutas."
    return told(number, title, description, days_ago, *messages, client=("acme", "bravo")[number % 2])


SCALES = [
    scale(200, 0, "Urgente"),
    scale(201, 5, "Balança não envia o peso", said(SCALE_FIX, solution=True), said("Deu certo!", CLIENT)),
    scale(202, 9, "Balança não envia o peso", said("Reinicie a balança do caixa e pese as frutas de novo.")),
    *(scale(number, number - 190) for number in range(203, 208)),
]
PASSWORDS = [
    told(
        300 + n, "Portal bloqueado", f"O usuário {n} ficou bloqueado no portal após três tentativas.", 22 * n
    )
    for n in range(20)
]
BACKUPS = [
    told(400 + n, "Backup falha", f"O backup noturno {n} falha por disco cheio.", 100 + 20 * n)
    for n in range(15)
]
TICKETS = [*HISTORY, *SCALES, *PASSWORDS, *BACKUPS]
