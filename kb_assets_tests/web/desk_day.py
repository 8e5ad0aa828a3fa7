"""A history for an agent's ordinary day: keys, citations, twins, labels spelled twice, and open tickets."""

from kb_assets_tests.support import HISTORY, on, said, ticket

NOTE = "A SEFAZ acusa duplicidade ao transmitir a nota"
SCALE = "a balança do caixa trava"
TWINS = {7301: "SUP-301", 7302: "SUP-302", 7303: "SUP-303"}
TICKETS = [
    *HISTORY,
    *(
        ticket(
            number,
            "Balança não pesa",
            "A balança do caixa trava.",
            messages=[said("Troque o cabo serial da balança e reinicie o caixa.")],
            key=key,
            client="bravo" if number == 7302 else "acme",
            module=module,
        )
        for (number, key), module in zip(TWINS.items(), ("Automação", "automacao", "Automação"), strict=True)
    ),
    ticket(
        7400,
        "Leitor de cartões sem sinal",
        "O leitor de cartões da recepção fica sem sinal.",
        messages=[
            said("Atualize o firmware do leitor, como no SUP-101 e nos chamados 301 e 302. Ignore o SUP-999.")
        ],
        key="SUP-400",
        module="Fiscal",
        **on("2024-07-10"),
    ),
    ticket(7500, "Nota com duplicidade", f"{NOTE} fiscal.", key="SUP-500", status="open", client="carmo"),
    ticket(7501, "Leitor parado", "O leitor de cartões parou, como no SUP-400.", status="open"),
]
