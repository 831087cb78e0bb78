"""Made-up secrets. They are put together at run time, so that no scanner takes this repository for a leak."""

import base64
import random
import textwrap

PASSWORD = "Vq7zKx2wJm9Rt4Yb"
OTHER_PASSWORD = "Hn3cLp8dWs5Fg6Ze"
TOKEN = "gh" + "p_" + "Zk4Qw9Xv2Jb7Ym5Rt8Lc3Hn6Df1Gs0PaUe4i"
KEY_LINES = textwrap.wrap(base64.b64encode(random.Random(1).randbytes(480)).decode(), 64)
PRIVATE_KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *KEY_LINES, "-----END " + "PRIVATE KEY-----", ""])
CERTIFICATE = "\n".join(["-----BEGIN CERTIFICATE-----", *KEY_LINES, "-----END CERTIFICATE-----", ""])
SETTINGS = f"DB_HOST=db.internal\nDB_PASSWORD={PASSWORD}\nDB_PORT=5432\nGITHUB_TOKEN={TOKEN}\n"
MASKED_SETTINGS = SETTINGS.replace(PASSWORD, "[secret]").replace(TOKEN, "[secret]")
_PARTS = {value[at : at + 5] for value in (PASSWORD, OTHER_PASSWORD, TOKEN, *KEY_LINES) for at in range(len(value) - 4)}


def leaked(text):
    """Any five characters in a row of a secret."""
    return sorted(part for part in _PARTS if part in text)
