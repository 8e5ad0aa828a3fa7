"""What a data-protection officer needs: lineage, erasure, retention and the report."""
