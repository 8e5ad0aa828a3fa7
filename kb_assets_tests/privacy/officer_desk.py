"""A history with two people in one thread and a namesake, and an officer who uses the API."""

from contextlib import contextmanager

from kb_assets.privacy.officer.runner import carry_out
from kb_assets_tests.support import CPF, said, ticket
from kb_assets_tests.web.serving import app_of, bearer

PATH = "/v1/privacy/requests"
NAME, PHONE, OTHER_CPF = "Marlene Quirino Teixeira", "(48) 99555-0142", "529.982.247-25"
MARLENE = {"name": NAME, "role": "client", "login": "mqteixeira", "email": "marlene@acme.example"}
NAMESAKE = {"name": NAME, "role": "client", "login": "mteixeira2", "email": "rh@bravo.example"}
COLLEAGUE = {"name": "Osvaldo Brandalise", "role": "client", "login": "obranda", "email": "ob@acme.example"}
HER = {"names": [NAME], "cpfs": [CPF], "emails": [MARLENE["email"]], "phones": [PHONE]}
TICKETS = [
    ticket(
        1,
        "Holerite não abre",
        f"Sou {NAME}, CPF {CPF}, telefone {PHONE}. O de Osvaldo Brandalise, CPF {OTHER_CPF}, abre. senha: Jabuti#90417",
        key="SUP-1",
        author=MARLENE,
        messages=[
            said("Marlene, limpe o cache do portal. O servidor novo chega em março.", solution=True),
            said(
                "Marlene ligou irritada. Osvaldo Brandalise e Marlene serão advertidos. Fila quasar.",
                internal=True,
            ),
            said(
                "Segue.\n\nEm 01/03/2024 10:15, Osvaldo Brandalise escreveu:\n> Pedi demissão ontem.", MARLENE
            ),
            said("Funcionou <b>agora</b>, ligue para (11) 98877-6655 se precisar.", MARLENE),
        ],
    ),
    ticket(
        2,
        "Ponto duplicado",
        "O espelho de ponto duplica as minhas batidas de sábado.",
        key="SUP-2",
        author=COLLEAGUE,
        messages=[
            said(f"Aqui é {NAME}. Comigo acontece no domingo.", MARLENE),
            said("Meu salário de nove mil veio descontado.", COLLEAGUE),
            said("Exclua a batida repetida."),
        ],
    ),
    ticket(
        3,
        "Pensão",
        f"Sou {NAME} e a pensão alimentícia não desconta.",
        key="SUP-3",
        author=NAMESAKE,
        client="bravo",
    ),
    ticket(4, "Fusão", f"A fusão secreta foi avisada ao CPF {CPF}.", key="SUP-4", client="bravo"),
    ticket(5, "Férias", f"As férias de {NAME} vencem em maio.", key="SUP-5"),
    ticket(
        6, "Inventário", "O inventário trava no almoxarifado.", key="SUP-6", author=MARLENE, status="open"
    ),
]


class Officer:
    def __init__(self, base, app):
        self.base, self.app, self.key = base, app, bearer(base, "dpo", is_officer=True)

    def post(self, kind, **body):
        return self.app.post(PATH, json={"kind": kind, **body}, headers=self.key)

    def read(self, request):
        return self.app.get(f"{PATH}/{request['id']}", headers=self.key).json()

    def ran(self, kind, **body):
        request = self.post(kind, **body).raise_for_status().json()
        carry_out(self.base.database)
        return self.read(request)

    def confirmed(self, kind, **body):
        """The request that waits once its preview is confirmed."""
        preview = self.ran(f"preview_{kind}", **body)
        return self.post(kind, preview=preview["id"], **body).raise_for_status().json()

    def done(self, kind, **body):
        request = self.confirmed(kind, **body)
        carry_out(self.base.database)
        return self.read(request)

    def past(self):
        return self.app.get(PATH, headers=self.key).json()["requests"]


@contextmanager
def officer_of(base):
    with app_of(base) as app:
        yield Officer(base, app)
