"""Everything by which text leaves the machine: the gate, spending, the outbox and the webhook."""
