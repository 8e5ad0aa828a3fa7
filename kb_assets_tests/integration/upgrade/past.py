"""What a desk did under an earlier release, all of it invented. Every release must be able to run it."""

import inspect
import json
from types import SimpleNamespace

from dagster._core.storage.sql import run_alembic_downgrade
from dagster_postgres import PostgresRunStorage
from dagster_postgres.utils import pg_alembic_config

ERASED = "Quitéria Valadares Pimenta"
PERSON_AS_CUSTOMER = "Anacleto Furtado Bessa - 318.604.275-53"
RULES = '[[remove]]\nwords = ["Projeto Aurora"]\n'
UNFINISHED = ["O leitor de crachás não abre a catraca", "Outro ou não sei"]
FINISHED = ["A balança do galpão pesa em dobro", "Outro ou não sei", "Erro", "Pode esperar"]
INVOICE, VACATION, SLIP, CITING, RETIRED, OF_THE_ERASED, REMOVED, SENSITIVE, OF_A_PERSON, OPEN, SECRET = (
    range(101, 112)
)


def ticket(number, title, description, solution, client="acme", author="Zuleide Paranhos Tavora", **fields):
    day = f"2024-{number - 100:02}-10"
    return {
        "id": number,
        "title": title,
        "description": description,
        "client": client,
        "status": "closed",
        "opened_at": f"{day}T09:00:00-03:00",
        "closed_at": f"{day}T18:00:00-03:00",
        "author": {"name": author, "role": "client"},
        "messages": [{"author": {"name": "Olegario Bittencourt", "role": "agent"}, "text": solution}],
        **fields,
    }


HISTORY = [
    ticket(
        INVOICE,
        "Nota fiscal rejeitada por duplicidade",
        "A SEFAZ devolve a rejeição 539 ao transmitir a nota do Projeto Aurora.",
        "Consulte a chave no monitor e baixe o XML autorizado.",
        key="SUP-101",
    ),
    ticket(
        VACATION,
        "Férias sem a média de horas extras",
        "O cálculo das férias não traz a média de horas extras da rubrica 1052.",
        "Marque a incidência de médias na rubrica e recalcule as férias.",
    ),
    ticket(
        SLIP,
        "Boleto não registra no banco",
        "A remessa CNAB volta com ocorrência de carteira inválida e o boleto fica pendente.",
        "Corrija o código da carteira no convênio e gere a remessa de novo.",
        client="bravo",
    ),
    ticket(
        CITING,
        "Duplicidade ao transmitir nota",
        "Depois de uma queda de internet a nota fiscal acusa duplicidade na SEFAZ.",
        "É o mesmo caso, ver chamado 101. Baixe o XML autorizado pelo monitor.",
        client="bravo",
    ),
    ticket(
        RETIRED,
        "Impressora de etiquetas desalinhada",
        "A impressora térmica imprime as etiquetas fora da margem.",
        "Calibre o sensor de papel e reinstale o driver.",
    ),
    ticket(
        OF_THE_ERASED,
        "Holerite não abre no portal",
        f"O holerite de {ERASED} não abre no portal.",
        "Publique a folha do mês de novo.",
        author=ERASED,
    ),
    ticket(
        REMOVED,
        "Almoxarifado com saldo negativo",
        "O inventário de jabuticabas ficou com saldo negativo.",
        "Reprocesse o saldo do depósito.",
    ),
    ticket(
        SENSITIVE,
        "Afastamento não aparece no eSocial",
        "A funcionária foi diagnosticada com HIV e o afastamento não aparece no eSocial.",
        "Informe a data de início do afastamento e reenvie o evento.",
    ),
    ticket(
        OF_A_PERSON,
        "Carnê sai sem o código de barras",
        "O carnê do autônomo sai sem o código de barras.",
        "Instale a fonte do código de barras e imprima o carnê de novo.",
        client=PERSON_AS_CUSTOMER,
    ),
    ticket(OPEN, "Nota rejeitada de novo", "A nota fiscal volta com duplicidade.", "Vou ver.", status="open"),
    ticket(SECRET, "Apuração interna", "Desvio na tesouraria.", "Feito.", confidential=True),
]


def write_history(folder):
    (source := folder / "history.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in HISTORY))
    return source


def live_through(home, folder):
    """Leaves `home` as a desk would have it, and gives what the desk knows of it."""
    home.kb("load", "demo:")
    keys = {"demo": home.kb("keys", "add", "demo", "--lead")}
    (home.folder / "rules.toml").write_text(RULES, encoding="utf-8")
    home.kb("load", write_history(folder))
    for name, options in {
        "agent": [],
        "lead": ["--lead"],
        "acme": ["--client", "acme"],
        "person": ["--client", PERSON_AS_CUSTOMER],
        "revoked": [],
    }.items():
        keys[name] = home.kb("keys", "add", name, *options)
    home.kb("keys", "revoke", "revoked")
    home.kb("chat", "enable", "acme")
    home.kb("forget", "--name", ERASED, "--ticket", REMOVED, "--yes")

    with home.listening("serve") as api:
        question = api.post(keys["agent"], "suggestions", text="férias sem horas extras")["question_id"]
        api.send(keys["agent"], "POST", "feedback", question_id=question, ticket=VACATION, helped=True)
        api.send(keys["lead"], "PUT", f"tickets/{RETIRED}/retirement").raise_for_status()
        for text in UNFINISHED:
            prompt = api.say(keys["acme"], "unfinished", text)
        for text in (*FINISHED, "Confirmar"):
            api.say(keys["acme"], "finished", text)
        (new_case,) = api.get(keys["agent"], "new-cases")
        trail = api.post(keys["agent"], "investigations/ticket", ticket=OPEN)
        token = api.post(keys["acme"], "conversations/unfinished/token")["token"]

    runs = home.column("SELECT run_id FROM dagster.runs")
    _take_dagster_back(home)
    home.kb("db", "backup", backup := folder / "base.kbbackup")
    return SimpleNamespace(
        folder=home.folder,
        backup=backup,
        keys=keys,
        prompt=prompt,
        token=token,
        new_case=new_case,
        trail=trail,
        runs=runs,
    )


def _take_dagster_back(home):
    """Every release runs on the one Dagster that is installed, so its own scripts make the tables older."""
    url = home.url(options="-csearch_path=dagster").replace("postgresql:", "postgresql+psycopg2:")
    with PostgresRunStorage(url).connect() as connection:
        run_alembic_downgrade(
            pg_alembic_config(inspect.getfile(PostgresRunStorage)), connection, "6b7fb194ff9c"
        )
