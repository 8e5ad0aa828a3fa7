"""A history with markup in it. Normalisation takes tags out of prose, but leaves a code block alone."""

from kb_assets_tests.support import HISTORY, on, said, ticket

SCRIPT = "<script>window.ran=1</script>"
IMAGE = "<img src=x onerror=window.ran=1>"
MARKUP = SCRIPT + IMAGE
BLOCK = f"\n```\n{MARKUP}\n```"
MARKED_CLIENT = f"loja {MARKUP}"
HUGE_ID = 2**53 + 1  # The first that a JavaScript number rounds.

TICKETS = [
    *HISTORY,
    ticket(
        HUGE_ID,
        f"Vitrine quebrada {SCRIPT}",
        f"A vitrine do portal quebra com este banner:{BLOCK}\n{'vitrine/' * 40}",
        messages=[said(f"Remova do banner da vitrine este trecho e publique de novo:{BLOCK}", solution=True)],
        client=MARKED_CLIENT,
    ),
    ticket(
        201,
        f"Vitrine não abre {SCRIPT}",
        f"O banner quebra a vitrine do portal:{BLOCK}",
        status="open",
        client=MARKED_CLIENT,
        **on("2024-08-01"),
    ),
    ticket(
        202,
        "Nota com duplicidade",
        "A SEFAZ acusa duplicidade ao transmitir a nota fiscal.",
        status="open",
        client="bravo",
        **on("2024-09-01"),
    ),
]
