"""The embedded server, the operator's own server, and the migrations."""

import hashlib
import os
import signal
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from kb_assets.db.database import Database
from kb_assets.db.roles import Role
from kb_assets.db.server import EmbeddedServer
from kb_assets.errors import KbError
from kb_assets.files import SHIPPED
from kb_assets.settings import Settings
from kb_assets_tests.support import HISTORY, Base

# A migration that has been released never changes: add a new one instead, and its hash here.
FROZEN = {
    "0001_controle.sql": "ef75192cbef3b743",
    "0002_bruto_limpo.sql": "e75ce6db728f48ab",
    "0003_pronto_servico.sql": "8f2dc676068fc504",
    "0004_atendimento.sql": "b51425142f1f365c",
    "0005_conversa.sql": "fbb11231d335e296",
    "0006_investigacao.sql": "4855b8ddf320fd12",
    "0007_anexos.sql": "bebc46d3313e9c83",
    "0008_cartoes.sql": "b18119077e584005",
    "0009_so_para_a_equipe.sql": "5c504cd8373b2dbf",
    "0010_pseudonimos.sql": "f5716f6aa788d8a4",
    "0011_escopo.sql": "55ba3af925056c78",
    "0012_pre_treinado.sql": "1ba5b156b9e58aca",
    "0013_menos_parecidos.sql": "09931b4cd00e8f1e",
    "0014_avaliacao_do_mostrado.sql": "f9b2a3c66f80a95c",
    "0015_uso_das_palavras.sql": "b2219b9d2c53904c",
    "0016_helpdesk.sql": "8f607289aaf995fa",
    "0017_chamados_do_chat.sql": "413257c68ca40fd7",
    "0018_encarregado.sql": "15220eb47b4be50b",
    "0019_correcoes.sql": "17ada3eaf1f4f52f",
    "0020_artigos.sql": "6b5a807805794fb7",
    "0021_problemas.sql": "28fbad225bbad1e9",
    "0022_retidos.sql": "58a26ec2ce2af536",
    "0023_titulares.sql": "5669068c268bf587",
    "0024_registro.sql": "c5e77df52385a206",
    "0025_pagina_do_agente.sql": "3a030442af9b06fb",
    "0026_grupos.sql": "780f68a1f620753a",
    "0027_sessoes.sql": "0f21f92a84e61acf",
    "0028_indice_refeito.sql": "cbe6bf5590562dd9",
    "0029_vigia.sql": "e84fe38d0df2fd13",
    "0030_whatsapp.sql": "4f24db82f0ceeeb0",
    "0031_envio_do_whatsapp.sql": "d693746c393a33fd",
    "0032_palpites.sql": "b176b1bf1bf5419f",
    "0033_alertas.sql": "57d9fcdf99ea9842",
    "0034_cota_e_retencao.sql": "d1572aaf1a9daadb",
    "0035_decisoes.sql": "1e6a23d5ec5e9ad2",
    "0036_relatores.sql": "1ea35e8c03253f65",
    "0037_busca.sql": "beaa93615a7bfb8e",
    "0038_textos.sql": "dde5a36db220b7ee",
    "0039_linhas.sql": "2aa8507757d50a02",
}


@pytest.fixture
def embedded(tmp_path):
    home = tmp_path / ".kb"
    yield Database(Settings(home=home))
    EmbeddedServer(home).stop()


@pytest.fixture(scope="module")
def created(tmp_path_factory):
    """One server for the tests that stop or crash it, since making one takes seconds."""
    database = Database(
        Settings(home=tmp_path_factory.mktemp("own") / ("a deep folder with spaces " * 5) / ".kb")
    )
    database.create()
    yield database
    database.server.stop()


def test_migrations_are_frozen():
    files = sorted((SHIPPED / "sql" / "migrations").glob("*.sql"))
    assert {file.name: hashlib.sha256(file.read_bytes()).hexdigest()[:16] for file in files} == FROZEN


def test_the_server_starts_on_demand_and_admits_no_other_user(created):
    server = EmbeddedServer(created.settings.home)
    assert server.stop()
    assert not server.stop()

    with created.connect(Role.JOB) as job:
        assert job.info.server_version // 10000 == 18
        assert job.execute("SHOW listen_addresses").fetchone()[0] == ""
    assert stat.S_IMODE(server.socket_folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((created.settings.home / "logins" / "job").stat().st_mode) == 0o600
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(host=str(server.socket_folder), dbname="kb", user="kb_job", password="guess")


def test_a_start_in_the_middle_of_a_stop_spoils_neither(created):
    server = created.server
    server.start()
    stopping = ThreadPoolExecutor(1).submit(server.stop)
    while (created.settings.home / "postgres" / "postmaster.pid").exists() and not stopping.done():
        time.sleep(0.001)
    server.start()
    assert stopping.result(timeout=30)
    psycopg.connect(**created.job_login()).close()


def test_the_server_comes_back_after_a_crash_with_its_data(created):
    with created.connect(Role.JOB) as job:
        job.execute("INSERT INTO controle.quarentena VALUES (7, 'no_text')")
    pid = int((created.settings.home / "postgres" / "postmaster.pid").read_text().split()[0])
    os.kill(pid, signal.SIGKILL)
    with created.connect(Role.INSPECTOR) as inspector:
        assert inspector.execute("SELECT linha FROM controle.quarentena").fetchall() == [(7,)]


def test_a_connection_waits_while_the_server_recovers_from_a_crashed_session(created):
    with created.connect(Role.JOB) as job:
        os.kill(job.info.backend_pid, signal.SIGKILL)
        with pytest.raises(psycopg.OperationalError):
            job.execute("SELECT")
    log = created.settings.home / "postgres.log"
    while "terminated by signal" not in log.read_text():
        time.sleep(0.01)
    with created.connect(Role.READER) as reader:
        assert reader.one(int, "SELECT count(*) FROM pronto.fio") == 0


def test_each_failure_to_connect_is_one_line_without_the_password(server, tmp_path):
    for url, cause in (
        (server.url("kb", password="inventada"), "it refused the login"),
        (server.url("inventada"), "it refused the login"),
        (f"postgresql://ana:inventada@/kb?host={tmp_path}&port=5432", "nothing answers there"),
    ):
        with pytest.raises(KbError, match=f"{cause}.*database_unreachable") as failure:
            Base(tmp_path, url).database.connect(Role.READER)
        assert "inventada" not in str(failure.value)
        assert failure.value.__context__ is None


def test_a_saved_login_needs_no_job_and_a_wrong_one_is_replaced(server, base):
    base.database.create()
    saved = base.settings.home / "logins" / Role.READER
    password = saved.read_text()
    saved.write_text("outra")
    base.database.connect(Role.READER).close()
    assert saved.read_text() == password
    base.configure(database_url=server.url(base.database.job_login()["dbname"], password="withheld"))
    with base.database.connect(Role.READER) as reader:
        assert reader.info.user.endswith(Role.READER)


def test_a_socket_folder_that_others_can_enter_is_refused(embedded):
    folder = EmbeddedServer(embedded.settings.home).socket_folder
    folder.mkdir()
    folder.chmod(0o777)
    with pytest.raises(KbError, match="socket_folder_taken"):
        embedded.create()
    folder.rmdir()


def test_reading_a_home_with_no_base_creates_nothing(embedded):
    with pytest.raises(KbError, match="no_base"):
        embedded.connect(Role.READER)
    assert not embedded.settings.home.exists()


def test_a_failed_statement_leaves_no_text_in_the_servers_log(server, loaded):
    with pytest.raises(psycopg.DataError, match="tamandua"):
        loaded.rows("SELECT 'tamandua'::integer")
    assert "tamandua" not in (server.home / "postgres.log").read_text()


def test_an_owner_who_is_no_superuser_can_run_the_base_from_two_homes(server, tmp_path):
    server.admin.execute("CREATE ROLE dona LOGIN CREATEROLE PASSWORD 'inventada'")
    server.admin.execute("CREATE DATABASE propria OWNER dona")
    base = Base(tmp_path, server.url("propria", "dona", "inventada"))
    with pytest.raises(KbError, match="CREATE EXTENSION vector"):
        base.database.create()
    with psycopg.connect(server.url("propria")) as superuser:
        superuser.execute("CREATE EXTENSION vector")

    base.database.create()
    base.load(HISTORY)
    elsewhere = Base(tmp_path / "elsewhere", base.url)
    assert elsewhere.search("boleto")[0] == base.search("boleto")[0] == 103
    with base.database.connect_as_customer("bravo") as customer:
        assert len(customer.execute("SELECT FROM pronto.fio").fetchall()) == 2


def test_a_lock_left_by_a_killed_migration_does_not_block_the_next(base):
    with psycopg.connect(base.url) as job:
        job.execute("INSERT INTO migracao.yoyo_lock VALUES (1, now(), 1)")
    assert base.load(HISTORY)["cleaned"] == 6


def test_a_base_from_a_newer_release_is_refused(base):
    with psycopg.connect(base.url) as job:
        job.execute("INSERT INTO migracao._yoyo_migration VALUES ('unknown', '9999_future', now())")
    with pytest.raises(KbError, match="newer_base"):
        base.database.create()
