"""What the operator's home says, carried into the base before any step is planned."""

from kb_assets.db import revocations
from kb_assets.db.locks import Lock, holding
from kb_assets.db.queries import Connection, queries
from kb_assets.layers import cards, erasure, sensitive
from kb_assets.layers.rules import ensure_version
from kb_assets.search.kit import read_rules
from kb_assets.settings import Settings

_OPEN = queries("open_tickets")


def adopt_home(job: Connection, settings: Settings) -> int:
    """Erasures, the sensitive policy, the card route, the webhook and the rules. Gives the rules version."""
    if erasure.pending(job, settings):
        with holding(job, Lock.BASE), job.transaction():
            erasure.reconcile(job, settings)
    sensitive.apply_policy(job, settings)
    revocations.note_keys(job, settings)
    revocations.note_choices(job, settings)
    cards.adopt_route(job, settings)
    job.execute(_OPEN["refresh_due"], {"pushing": bool(settings.webhook_url)})
    return ensure_version(job, read_rules(settings.rules_file))
