"""How the checks stand, recorded once for `kb status`, the metrics and the webhook."""
