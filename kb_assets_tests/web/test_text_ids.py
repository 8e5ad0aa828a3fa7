"""A ticket whose id is text is shown by it, and found by it."""

from kb_assets.ticket import id_of
from kb_assets_tests.support import said, ticket
from kb_assets_tests.web.serving import app_of, bearer


def test_people_see_and_type_the_key(base):
    solved = {"messages": [said("Limpe o filtro de depósito e gere o relatório de novo.")]}
    base.load(
        [ticket("2024/00123", **solved), ticket("INC0012345", **solved), ticket("2024/9", status="Novo")]
    )
    with app_of(base) as http:
        http.headers.update(bearer(base, "joana", is_lead=True))
        case = http.get("/v1/tickets/2024%2F00123").json()
        assert (case["ticket"], case["key"]) == (id_of("2024/00123"), "2024/00123")
        (first,) = http.get("/v1/tickets/2024%2F9/suggestions").json()["suggestions"]
        assert {first["key"], *first["duplicate_keys"].values()} == {"2024/00123", "INC0012345"}
        assert http.put("/v1/tickets/inc0012345/retirement").status_code == 204
        assert http.get(f"/v1/tickets/{id_of('INC0012345')}").json()["retired"]
