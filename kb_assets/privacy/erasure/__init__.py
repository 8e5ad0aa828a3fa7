"""Access and erasure requests. The pipeline knows only their rows, in `db/erasure_list.py`."""
