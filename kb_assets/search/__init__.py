"""Reads the base: candidates, rankings and suggestions, from `pronto` and the cleaning kit only."""
