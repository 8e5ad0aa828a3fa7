"""Runs on other machines, through Celery, when KB_BROKER_URL is set."""
