"""The serving process, which `kb serve` becomes."""

import logging
import os
import sys

import uvicorn

from kb_assets.db.serving import ServingDatabase
from kb_assets.errors import without_text
from kb_assets.search.question import Question
from kb_assets.serving.keys import SERVER
from kb_assets.settings import Settings
from kb_assets.web.app import build_app
from kb_assets.web.handover import VARIABLE, Handover

# The person's name makes spaCy load at the start, and not during the first request.
_WARM_UP = Question(text="O relatório que Clara Valente Rocha pediu ao Bento sai em branco.")


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    handover = Handover.model_validate_json(os.environ[VARIABLE])
    database = ServingDatabase(Settings(_env_file=None), handover.logins)
    try:
        link_key = bytes.fromhex(handover.link_key) if handover.link_key else None
        app = build_app(database, link_key, handover.has_webhook, runs_jobs=True)
        with app.state.searchers.searcher(SERVER) as searcher:
            searcher.gate.objects_to(searcher.clean(_WARM_UP).text)
    except Exception as error:
        sys.exit(f"kb: {without_text(error)}")
    # There is no access log, because an address can hold whatever a caller types.
    uvicorn.run(
        app,
        host=handover.host,
        port=handover.port,
        uds=handover.socket,
        forwarded_allow_ips="*" if handover.socket else None,  # Only the proxy can open the socket.
        access_log=False,
        log_level="warning",
        server_header=False,
    )


if __name__ == "__main__":
    main()
