"""A company's machine, under one temporary folder: certificates, the job's folder, and what `kb deploy` wrote."""

import os
import ssl
import subprocess
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path

import httpx2
from typer.testing import CliRunner

from kb_assets.cli.main import app
from kb_assets_tests.integration.processes import free_port
from kb_assets_tests.integration.production.manager import Manager

OPERATOR = ("olivia", "cavalo correto bateria")


def openssl(*arguments, **options):
    command = ["openssl", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


class Site:
    def __init__(self, folder):
        self.folder, self.job, self.manager = folder, folder / "job", Manager(folder / "root")
        self.page, self.dagster = (f"https://127.0.0.1:{free_port()}" for _ in range(2))
        self.http_port = free_port()
        self.job.mkdir()
        names = "subjectAltName=IP:127.0.0.1,DNS:kb.test,DNS:dagster.test"
        self.certificate, self.key = self.certify("site", "-addext", names)
        self.operators = folder / "operators"
        self.operators.write_text(f"{OPERATOR[0]}:{openssl('passwd', '-6', '-stdin', input=OPERATOR[1])}")

    def certify(self, name, *options):
        files = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        openssl(
            "req", "-x509", *kind, "-subj", f"/CN={name}", "-out", files[0], "-keyout", files[1], *options
        )
        return files

    def deploy(self, *options, **settings):
        lines = (f"{name}={value}\n" for name, value in {"KB_PUBLIC_URL": self.page, **settings}.items())
        (self.job / ".env").write_text("".join(lines))
        (self.job / ".env").chmod(0o600)
        arguments = ["deploy", self.folder / "written", "--account", "kb", "--listen", "127.0.0.1"]
        arguments += ["--certificate", self.certificate, "--key", self.key, "--dagster-url", self.dagster]
        with chdir(self.job):
            result = CliRunner().invoke(
                app, list(map(str, [*arguments, "--http-port", self.http_port, *options]))
            )
        assert result.exit_code == 0, result.exception
        self.manager.install(result.stdout)
        user, group, _ = self.manager.ids("kb")
        subprocess.run(["chown", "-R", f"{user}:{group}", self.job], check=True)

    def tls(self, client=None):
        context = ssl.create_default_context(cafile=self.certificate)
        if client:
            context.load_cert_chain(*client)
        return context

    def client(self, url, certificate=None, source="127.0.0.1", **options):
        transport = httpx2.HTTPTransport(verify=self.tls(certificate), local_address=source)
        return httpx2.Client(base_url=url, transport=transport, trust_env=False, timeout=120, **options)


@contextmanager
def new_site():
    assert os.geteuid() == 0, "These tests change accounts and mounts, so they need root."
    # pytest's own folders are closed to other accounts, which would then be refused for the wrong reason.
    with tempfile.TemporaryDirectory(prefix="kb-site-", dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield Site(Path(folder))
