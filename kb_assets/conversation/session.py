"""A turn's own connection. The turn keeps it while a model reads, so that no search waits for a model."""

from kb_assets.db.pool import Session
from kb_assets.outbound.gate import Gate
from kb_assets.search.question_cleaner import QuestionCleaner


class TurnSession(Session):
    _gate: Gate | None = None
    _gate_arguments: object = None

    def gate(self, cleaner: QuestionCleaner) -> Gate:
        """Give a gate like the cleaner's, on this connection. It is kept because its HTTP clients are slow to make."""
        arguments = (cleaner.language, cleaner.people, cleaner.rules)
        if not self._gate or self._gate_arguments != arguments:
            self.close()
            self._gate, self._gate_arguments = Gate(cleaner.settings, self.service, *arguments), arguments
        return self._gate

    def close(self) -> None:
        if self._gate:
            self._gate.close()
