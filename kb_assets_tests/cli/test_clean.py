"""`kb clean`, which needs no database."""

import json

from kb_assets_tests.support import CPF, run_kb


def clean(tmp_path, *arguments, feed=None):
    run = run_kb("clean", *arguments, environment={"KB_HOME": str(tmp_path / "home")}, feed=feed)
    assert not (tmp_path / "home").exists()
    return run


def test_every_line_gets_an_answer_and_a_refused_one_carries_no_text(tmp_path):
    people = tmp_path / "people.csv"
    people.write_text("id,name,role,email,login\n1,Olegario Bittencourt,agent,,\n")
    lines = [
        json.dumps({"id": 1, "text": f"Olegario Bittencourt alterou o CPF {CPF} no cadastro."}),
        json.dumps({"id": "b", "text": "Obrigado!"}),
        json.dumps({"id": 3, "texto": CPF}),
        f"CPF {CPF}",
    ]
    run = clean(tmp_path, "--people", people, feed="\n".join(lines))
    answers = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(each["id"], each["text"], each["action"], sorted(each["reasons"])) for each in answers] == [
        (1, "[ATENDENTE] alterou o CPF [CPF] no cadastro.", "kept", ["agent_name", "cpf"]),
        ("b", "", "discarded", ["courtesy"]),
        (3, "", "held", ["missing_field"]),
        (None, "", "held", ["invalid_json"]),
    ]
    assert CPF not in run.stdout + run.stderr


def test_plain_text_is_explained_and_stays_text(tmp_path):
    shown = clean(tmp_path, "-", feed=f"O CPF {CPF} falha em [bold]Cadastro[/bold]\n").stdout
    assert f"{CPF} -> [CPF]" in shown
    assert "Reasons: cpf." in shown
    assert "Found by: CPF.label." in shown
    assert shown.count("[bold]Cadastro[/bold]") == 2


def test_a_rules_file_can_be_tried_before_it_is_used(tmp_path):
    (tmp_path / "try.toml").write_text('[[remove]]\nwords = ["jaguatirica"]\n')
    run = clean(tmp_path, "O projeto Jaguatirica parou.", "--rules", tmp_path / "try.toml", "--json")
    assert json.loads(run.stdout)["text"] == "O projeto [REMOVIDO] parou."
