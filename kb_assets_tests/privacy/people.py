"""A history with one person in it in many ways, and the search for what is left of her."""

import re

from kb_assets.cleaning.engine.folding import fold
from kb_assets.db.roles import Role
from kb_assets.models.history import count_terms
from kb_assets.privacy.erasure import requests
from kb_assets.privacy.erasure.subjects import Subject
from kb_assets_tests.support import CPF, HISTORY, said, ticket

# In no list and no directory, and written so that nothing announces a name: the cleaner misses her.
MISSED = "Xandoquina Quagliotei"
HER = Subject(names=(MISSED,), cpfs=(CPF,))
MENTIONS = [
    ticket(201, "Holerite não abre", "o holerite de xandoquina quagliotei não abre no portal"),
    ticket(
        202,
        "Ponto duplicado",
        "O espelho de ponto duplica as batidas.",
        messages=[
            said(f"Exclua a batida repetida do cadastro {re.sub('[.-]', '', CPF)}.", solution=True),
            said("pasta quagliotei_xandoquina conferida", internal=True),
        ],
    ),
    ticket(203, "Crachá bloqueado", "a catraca barra xandoquina quagliotei toda segunda", client="bravo"),
]
WITH_HER = [*HISTORY, *MENTIONS]


def forget(base, subject=None, **options):
    receipt = requests.forget(base.database, subject or Subject(), act=True, **options)
    base.catch_up()
    return receipt


def traces(base, database=None):
    """Which of her identifiers are in a dump, the model's vocabulary or a file of the home."""
    files = [path for path in base.settings.home.rglob("*") if path.is_file()]
    everything = fold(base.dump() + "".join(path.read_text(errors="replace") for path in files))
    found = {word for word in ("xandoquin", "quagliot") if word in everything}
    found |= {"cpf" for spelling in (CPF, re.sub("[.-]", "", CPF)) if spelling in everything}
    with (database or base.database).connect(Role.JOB) as job:
        if job.execute(
            "SELECT FROM servico.peso WHERE termo = ANY (%s)", [list(count_terms(MISSED))]
        ).rowcount:
            found.add("vocabulary")
    return found
