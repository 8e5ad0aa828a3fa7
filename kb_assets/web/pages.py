"""The pages. They hold no data: their scripts fetch it from the API, with the reader's key."""

from fastapi import FastAPI


def add_to(app: FastAPI) -> None:
    pass
