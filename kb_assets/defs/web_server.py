"""Dagster's web server on a Unix socket. Its own command takes only a port, which any local account can open."""

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver import cli
from dagster_webserver.app import create_app_from_workspace_process_context


def serve(workspace: str, socket: str) -> None:
    with dg.DagsterInstance.get() as instance:
        instance.optimize_for_webserver(
            cli.DEFAULT_DB_STATEMENT_TIMEOUT, cli.DEFAULT_POOL_RECYCLE, cli.DEFAULT_POOL_MAX_OVERFLOW
        )
        with WorkspaceProcessContext(instance, WorkspaceFileTarget([workspace]), dg.__version__) as context:
            uvicorn.run(
                create_app_from_workspace_process_context(context),
                uds=socket,
                forwarded_allow_ips="*",
                access_log=False,
                log_level="warning",
                server_header=False,
                timeout_graceful_shutdown=10,
            )
