"""The people CSV as spreadsheets save it."""

import pytest

from kb_assets.cleaning.names.directory import Person
from kb_assets.errors import KbError
from kb_assets.sources.people import read_people


def read(tmp_path, content):
    (tmp_path / "people.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_people(tmp_path / "people.csv")


@pytest.mark.parametrize(
    "content",
    [
        "id,name,role,email,login\n1,Iná Sá,client,ina@a.example,isa\n",
        "\ufeffID;Name;Role;Email;Login;\r\n1;Iná Sá;CLIENT;ina@a.example;isa;\r\n;;;;;\r\n",
        'Cadastro de pessoas\n\nlogin\tNome\tPapel\tE-mail\n\nisa\t"Iná Sá"\tCliente\tina@a.example',
        "id,name,role,email,login\n1,Ina\u0301\xa0Sa\u0301,client,ina@a.example,isa\n",
        "id, name, role, email, login\r1, Iná Sá , client, ina@a.example, isa\r",
    ],
)
def test_another_way_of_saving_gives_the_same_people(tmp_path, content):
    assert read(tmp_path, content) == [Person("Iná Sá", "client", "ina@a.example", "isa")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,Iná Sá,client\n", "no header"),
        ("name,role\nIná Sá,gerente\n", "line 2: the role"),
        ("role,name\nclient,Sá, Iná\n", "line 2: it has too many cells"),
        ('name,role\n"Iná Sá,client\nIvo Reis,agent\n', "never closed"),
        ("name,role\nIná Sá,client\n".encode("latin-1"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause_and_no_person(tmp_path, content, cause):
    with pytest.raises(KbError, match=cause) as failure:
        read(tmp_path, content)
    assert "Iná" not in str(failure.value)
