"""What the operator's home says, carried into the base before any step is planned."""

from kb_assets.cleaning.engine.operator_rules import read_rules
from kb_assets.db import revocations
from kb_assets.db.queries import Connection, queries
from kb_assets.outbound import endpoint
from kb_assets.pipeline import sensitive
from kb_assets.pipeline.pronto import cards
from kb_assets.pipeline.rules_version import ensure_version
from kb_assets.settings import Settings

_OPEN = queries("open_tickets")


def adopt_home(job: Connection, settings: Settings) -> int:
    """Adopt the sensitive policy, the card route, the webhook and the rules; give the rules version."""
    sensitive.apply_policy(job, settings)
    revocations.note_keys(job, settings)
    revocations.note_choices(job, settings)
    cards.adopt_route(job, settings)
    endpoint.adopt(job, settings)
    job.execute(_OPEN["refresh_due"], {"pushing": bool(settings.webhook_url)})
    return ensure_version(job, read_rules(settings.rules_file))
