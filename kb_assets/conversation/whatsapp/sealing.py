"""Seals a message while it waits, since its passwords are removed only when its turn is taken."""

import hmac
import json

from joserfc import jwe
from joserfc.errors import JoseError
from joserfc.jwk import OctKey

from kb_assets.conversation.whatsapp.deliveries import Content

_HEADER = {"alg": "dir", "enc": "A256GCM"}
LOST = Content("lost")


class Seal:
    """Its key comes from the app secret, which neither the database nor a backup holds."""

    def __init__(self, app_secret: str) -> None:
        self._key = OctKey.import_key(hmac.digest(app_secret.encode(), b"kb: waiting messages", "sha256"))

    def close(self, content: Content) -> bytes:
        return jwe.encrypt_compact(_HEADER, json.dumps(content, ensure_ascii=False), self._key).encode()

    def open(self, sealed: bytes) -> Content:
        """Give `LOST` for what was sealed under another secret."""
        try:
            return Content(*json.loads(jwe.decrypt_compact(sealed, self._key).plaintext or b""))
        except JoseError:
            return LOST
