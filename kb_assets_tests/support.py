"""Invented tickets, and a base that tests load without the cost of a Dagster run for each step."""

import io
import itertools
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from unittest.mock import patch
from urllib.parse import quote

import psycopg
import pytest
from psycopg.rows import namedtuple_row

from kb_assets.cli.main import main
from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.db.server import SUPERUSER, EmbeddedServer, programs
from kb_assets.defs import planning
from kb_assets.models.spec import Spec
from kb_assets.pipeline import executions, planner
from kb_assets.pipeline.runner import run_task
from kb_assets.pipeline.step import Task
from kb_assets.pipeline.steps import STEPS, step_of
from kb_assets.pipeline.vetor.embedders import want
from kb_assets.search.question import Question
from kb_assets.search.searcher import open_searcher
from kb_assets.settings import Settings

PASSWORD = "Jabuti#90417"
CPF = "318.604.275-53"
CLIENT = {
    "name": "Zuleide Paranhos Tavora",
    "role": "client",
    "login": "zparanhos",
    "email": "zu@acme.example",
}
AGENT = {"name": "Olegario Bittencourt", "role": "agent", "login": "obitten"}


def said(text, author=AGENT, **fields):
    return {"author": author, "text": text, **fields}


def ticket(
    number, title="Relatório sai em branco", description="O relatório de vendas sai em branco.", **fields
):
    return {
        "id": number,
        "title": title,
        "description": description,
        "client": "acme",
        "status": "closed",
        "opened_at": "2024-03-01T09:00:00-03:00",
        "closed_at": "2024-03-02T09:00:00-03:00",
        "author": CLIENT,
        **fields,
    }


def on(day):
    return {"opened_at": f"{day}T09:00:00-03:00", "closed_at": f"{day}T18:00:00-03:00"}


# It shares one word with ticket 103, and nothing else with the history.
OFF_TOPIC = "O drone perde a telemetria ao sobrevoar a lavoura de soja e derruba a carteira do piloto"
HISTORY = [
    ticket(
        101,
        "Nota fiscal rejeitada por duplicidade",
        f"Bom dia!\nA SEFAZ devolve a rejeição 539 ao transmitir a nota. Meu CPF é {CPF}, senha: {PASSWORD}",
        messages=[
            said("Conferir no servidor a fila quasar antes de responder.", internal=True),
            said("Zuleide, consulte a chave no monitor e baixe o XML autorizado.", solution=True),
            said("Deu certo, obrigada!", CLIENT),
        ],
        key="SUP-101",
        module="fiscal",
        version="10.2",
        nature="erro",
        **on("2024-01-10"),
    ),
    ticket(
        102,
        "Férias sem a média de horas extras",
        "O cálculo das férias não traz a média de horas extras da rubrica 1052.",
        original_description="as ferias vieram sem media",
        messages=[said("Marque a incidência de médias na rubrica e recalcule as férias.")],
        module="folha",
        **on("2024-02-10"),
    ),
    ticket(
        103,
        "Boleto não registra no banco",
        "A remessa CNAB volta com ocorrência de carteira inválida e o boleto fica pendente.",
        messages=[said("Corrija o código da carteira no convênio e gere a remessa de novo.")],
        client="bravo",
        module="financeiro",
        **on("2024-03-10"),
    ),
    ticket(
        104,
        "Duplicidade ao transmitir nota",
        "Depois de uma queda de internet a nota fiscal acusa duplicidade na SEFAZ.",
        messages=[said("É o mesmo caso, ver chamado 101. Baixe o XML autorizado pelo monitor.")],
        client="bravo",
        module="fiscal",
        **on("2024-04-10"),
    ),
    ticket(
        105,
        "Impressora de etiquetas desalinhada",
        "A impressora térmica imprime as etiquetas fora da margem.",
        messages=[said("Calibre o sensor de papel e reinstale o driver.")],
        client=None,
        **on("2024-05-10"),
    ),
    ticket(
        106,
        "Média de horas extras nas férias",
        "As férias de outro funcionário também saíram sem as horas extras.",
        links=[{"to": 102, "kind": "duplicate"}],
        module="folha",
        **on("2024-06-10"),
    ),
    ticket(107, "Ainda aberto", "O inventário trava no almoxarifado.", status="open"),
    ticket(108, "Sigiloso", "Apuração de desvio na tesouraria.", confidential=True),
]


def write_history(path, tickets):
    lines = (each if isinstance(each, bytes) else json.dumps(each).encode() for each in tickets)
    path.write_bytes(b"".join(line + b"\n" for line in lines))
    return path


def run_kb(*arguments, environment, feed=None, cwd=None):
    """The real command, in its own process."""
    return subprocess.run(
        [sys.executable, "-m", "kb_assets", *map(str, arguments)],
        env={**os.environ, "COLUMNS": "200", **environment},
        input=feed,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


class Server:
    def __init__(self, home):
        self.home = home
        self._embedded = EmbeddedServer(home)
        self._numbers = itertools.count()
        Database(Settings(home=home)).create()
        # The pretrained embedder adds a second pass to a load, so only the tests of search's quality choose it.
        want(Database(Settings(home=home)), Spec.parse("history"), chosen=True)
        self.admin = Database(Settings(home=home))._open(self._parameters("postgres"))
        self.admin.execute("ALTER SYSTEM SET fsync = off")
        self.admin.execute("SELECT pg_reload_conf()")

    def _parameters(self, name):
        host = str(self._embedded.socket_folder)
        return {"host": host, "user": SUPERUSER, "password": self._embedded.job_password, "dbname": name}

    def url(self, name, user=SUPERUSER, password=None):
        host = quote(str(self._embedded.socket_folder), safe="")
        return f"postgresql://{user}:{password or self._embedded.job_password}@/{name}?host={host}"

    @contextmanager
    def base(self, folder, template="kb"):
        name = f"test_{next(self._numbers)}"
        self.admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        yield Base(folder, self.url(name))
        self.admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    @contextmanager
    def hosted(self, folder):
        """An empty database as a managed host gives it: its owner, of the same name, is no superuser."""
        name = f"hospedada_{next(self._numbers)}"
        self.admin.execute(f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD 'inventada'")
        self.admin.execute(f"CREATE DATABASE {name} OWNER {name} TEMPLATE template0")
        with psycopg.connect(self.url(name)) as superuser:
            superuser.execute("CREATE EXTENSION vector")
        base = Base(folder, self.url(name, name, "inventada"))
        base.name = name
        yield base
        self.admin.execute(f"DROP DATABASE {name} WITH (FORCE)")

    @contextmanager
    def copy_of(self, loaded, folder):
        """A base like `loaded`, with a home and a source file of its own. It is many times quicker than a load."""
        with self.base(folder, template=loaded.database.job_login()["dbname"]) as base:
            shutil.copy2(loaded.file, base.file)
            base.rows("UPDATE controle.base SET fonte = %s", [str(base.file)])
            yield base

    def stop(self):
        self.admin.close()
        self._embedded.stop()


class WarmDatabase(Database):
    """Hands each step of a test's load the sessions that earlier steps left, after a reset.

    A new session's empty caches cost more than most steps do on a few tickets.
    """

    def __init__(self, settings, stack):
        super().__init__(settings)
        self._stack, self._free = stack, defaultdict(SimpleQueue)

    def connect(self, role):
        free = self._free[role]
        with suppress(Empty):
            return free.get_nowait()
        connection = super().connect(role)
        self._stack.callback(connection.close)

        def release():
            connection.execute("CLOSE ALL; RESET ALL; DISCARD TEMP; SELECT pg_advisory_unlock_all()")
            free.put(connection)

        connection.close = release
        return connection


class Base:
    warm = None

    def __init__(self, folder, url):
        self.file = folder / "history.jsonl"
        self.url = url
        self.settings = Settings(home=folder / "home", database_url=url, workers=1)

    @property
    def database(self):
        if self.warm:
            self.warm.settings = self.settings
        return self.warm or Database(self.settings)

    def configure(self, **settings):
        self.settings = Settings(**{**dict(self.settings), **settings})

    def write_rules(self, toml):
        self.settings.home.mkdir(exist_ok=True)
        self.settings.rules_file.write_text(toml, encoding="utf-8")

    def read(self, tickets, **options):
        """Only the pass over the source."""
        return self.run(Task("bruto/entrada"), source=str(write_history(self.file, tickets)), **options)

    def plan(self):
        with self.database.connect(Role.JOB) as job:
            return planner.next_tasks(job, planning.prepare(job, self.settings))

    def run(self, task, database=None, **config):
        return run_task(database or self.database, task, **config)

    def catch_up(self, until=None):
        """Follow the loop of `kb load` up to the step or the check `until`. Tests of the slow benchmark run it."""
        assert until is None or step_of(until)
        with ExitStack() as stack, self.database.connect(Role.JOB) as job:
            warm = WarmDatabase(self.settings, stack)
            for tasks in planning.stale_tasks(job, self.settings):
                for part in STEPS[tasks[0].step].parts:
                    if part == until:
                        return
                    for task in tasks if part != "vetor/avaliacao" else ():
                        self.run(task._replace(step=part), warm)

    def load(self, tickets, until=None, **options):
        """The sums of what the steps counted."""
        with self.database.connect(Role.JOB) as job:
            start = executions.progress_mark(job)
            self.read(tickets, **options)
            self.catch_up(until)
            return executions.work_since(job, start)

    def rows(self, statement, parameters=None):
        with self.database.connect(Role.JOB) as job:
            cursor = job.cursor(row_factory=namedtuple_row).execute(statement, parameters)
            return cursor.fetchall() if cursor.description is not None else None

    def column(self, statement, parameters=None):
        return [row[0] for row in self.rows(statement, parameters)]

    def rewrite(self, view, text, where, parameters=None):
        """Give the rows of `limpo.texto` or `limpo.mensagem` that meet a condition the SQL expression `text`."""
        new = f"jsonb_agg(to_jsonb(t) || jsonb_build_object('texto', {text})) FROM {view} t"
        self.rows(
            f"UPDATE {'limpo.textos' if view == 'limpo.texto' else 'limpo.mensagens'} s "
            f"SET textos = controle.emendar(textos, (SELECT {new} WHERE chamado = s.chamado AND {where}))",
            parameters,
        )

    def dump(self, *options):
        command = [programs() / "pg_dump", "--data-only", *options, self.url]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def search(self, text, k=50, ranking="learned", **filters):
        with open_searcher(self.database) as searcher:
            return searcher.rank(Question(text=text, **filters), k, ranking).tickets

    def suggest(self, text, k=5, ranking="learned", **filters):
        with open_searcher(self.database) as searcher:
            return searcher.suggest(Question(text=text, **filters), k, ranking)

    def kb(self, *arguments, feed=None):
        return run_kb(*arguments, environment=self.settings.environment(), feed=feed)

    def kb_here(self, *arguments, feed=""):
        """The same command in this process, which spares it several seconds of imports and of loading spaCy."""
        command, out, err = ["kb", *map(str, arguments)], io.StringIO(), io.StringIO()
        with (
            patch.dict(os.environ, self.settings.environment(), COLUMNS="200"),
            patch.multiple(sys, argv=command, stdin=io.StringIO(feed), stdout=out, stderr=err),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        return subprocess.CompletedProcess(command, ended.value.code or 0, out.getvalue(), err.getvalue())


@contextmanager
def warmed(base):
    """Have `base` reuse its sessions, for tests that open many."""
    with ExitStack() as stack:
        base.warm = WarmDatabase(base.settings, stack)
        yield
