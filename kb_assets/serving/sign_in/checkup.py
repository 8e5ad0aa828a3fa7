"""What `kb doctor` finds of the sign-in. No load makes this check, since none should wait for a provider."""

import asyncio
from collections.abc import Iterator

from kb_assets.errors import KbError
from kb_assets.pipeline.doctor import Check
from kb_assets.serving.sign_in.provider import Provider
from kb_assets.serving.sign_in.registration import registration_of
from kb_assets.settings import Settings


def examine(settings: Settings) -> Iterator[Check]:
    try:
        if registration := registration_of(settings):
            yield Check("sign-in", *asyncio.run(Provider(registration).examine()))
    except KbError as error:
        yield Check("sign-in", "", [], error)
