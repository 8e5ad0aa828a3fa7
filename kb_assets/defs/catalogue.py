"""What the UI says about each asset. Its tables and columns are described in `privacy/tables.toml`."""

from typing import NamedTuple

from kb_assets.defs.columns import column_metadata
from kb_assets.layers.steps import Step


class Entry(NamedTuple):
    description: str
    metadata: dict[str, object]


_DESCRIPTIONS = {
    Step.INTAKE: (
        "Reads the source once. Stages changed tickets, normalised and without secrets; withdraws those "
        "that left scope; quarantines bad lines. Materialize it to pick up a changed source."
    ),
    Step.PEOPLE: ("The people directory, from which names are masked with their role."),
    Step.EXTRACT: (
        "Closed, non-confidential tickets, with their messages in bruto.mensagem. Secrets are gone; "
        "personal data stays, so that new rules can clean it again without the source."
    ),
    Step.MASK: ("Every text with its personal data replaced by markers."),
    Step.TEMPLATES: ("Messages that repeat across the history, counted on masked text."),
    Step.CLEAN: (
        "Each ticket's solution and tier, with the action taken on each message in limpo.mensagem and its "
        "citations in limpo.citacao."
    ),
    Step.PUBLISH: (
        "The search text and its word index, from audited tickets only. What is shown is in pronto.caso, "
        "and BM25's postings in pronto.ocorrencia."
    ),
    Step.MODEL: (
        "A model for each wanted embedder. The history model is fitted again when the history has grown by a "
        "tenth, or with `refit: true`."
    ),
    Step.EMBED: (
        "A vector for each chunk of up to 1,000 characters. Unchanged text is never embedded again."
    ),
    Step.INDEX: (
        "Links and tiers by join, the HNSW index, and the `learned` ranker with its confidence bands, fitted on "
        "the history's own citations; then the switch to a new model. `refit: true` fits the ranker again."
    ),
    Step.OPEN: "The complaints of open tickets, cleaned and audited. They are never search candidates.",
    Step.SUGGEST: (
        "Solved cases for the newest 200 open tickets, for staff and for each customer that has a key; "
        "what changed is pushed to the webhook."
    ),
    Step.CARDS: (
        "Each case's symptom, cause and fix, written by a chat model. Off, and never run, until the `card` route "
        "has a model. A run is bounded; `stopped` says why cards are still due."
    ),
}
CATALOGUE = {step: Entry(description, column_metadata(step)) for step, description in _DESCRIPTIONS.items()}
