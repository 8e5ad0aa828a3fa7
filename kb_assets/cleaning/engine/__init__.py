"""What every routine is built on: folded text, spans and their overlaps, verdicts and the operator's rules."""
