"""The invented sentence by which `kb audit` shows a finding without its value."""

import random
import string
from collections.abc import Iterator

from kb_assets.cleaning.audit import vocabulary
from kb_assets.cleaning.audit.credentials import ANNOUNCEMENT
from kb_assets.cleaning.audit.detectors import Auditor, Finding
from kb_assets.cleaning.audit.passage import Passage
from kb_assets.cleaning.audit.shapes import in_case_of, mask_of
from kb_assets.cleaning.names.directory import Person

_ALPHABETS = {"9": string.digits, "A": string.ascii_uppercase, "a": string.ascii_lowercase, "#": "#"}
_DRAWS = 200

# Each detector has a sentence, and invented values that it fires on. `{label}` is a vocabulary word.
_EXAMPLES = {
    "cpf": ("Segue o dado: {value}", "529.310.846-89"),
    "cnpj": ("Segue o dado: {value}", "73.918.264/0001-00", "7K.9B8.2Z4/0001-20"),
    "cnj": ("Segue o dado: {value}", "0041873-19.2021.5.09.0664"),
    "pis": ("Segue o dado: {value}", "163.48207.59-6"),
    "cns": ("Segue o dado: {value}", "708 4031 9526 7108"),
    "card": ("Segue o dado: {value}", "4929 5173 0864 2217", "3714 803952 61741"),
    "cep": ("Segue o dado: {value}", "88715-340"),
    "phone": ("Segue o dado: {value}", "(47) 99612-0358", "(47) 3321-0358", "55 47 99612-0358",
              "55 47 3321-0358", "99612-0358", "047 99612-0358"),
    "ip": ("O IP é {value}", "192.168.14.37", "10.4.7.21"),
    "birth_date": ("Data de nascimento: {value}", "17/08/1983", "17/08/83"),
    "labelled_number": ("Segue {label}: {value}", "48213-7", "481.203.957.160.284"),
    "remote_access_id": ("Meu anydesk é {value}", "731 508 264", "1 731 508 264"),
    "email": ("Escreva para {value}", "zuleica@vimeiro.example"),
    "address": ("Fica na {value}", "Rua das Gaivotas, 418"),
    "pix_key": ("Minha chave pix é {value}", "3b7e1c52-9a04-4d68-b1f3-70c5e2a9d846"),
    "login": ("O usuário {value} não entra.", "zuleica.vimeiro"),
    "plate": ("O veículo tem placa {value}", "QTV4C18", "QTV-4718"),
    "announced_secret": ("Segue {label}: {value}", "Jabuti7294"),
    "url_password": ("Use ftp://carga:{value}@arquivos/entrada", "Jabuti7294"),
    "private_key": ("-----BEGIN PRIVATE KEY-----\n{value}", "Inventada0" * 4),
    "known_key": ("Segue o dado: {value}", "sk-" + "inventada0" * 3),
    "random_token": ("Segue o dado: {value}", "q7Zk2Vm9Xb4Tn8Lw3Rc6Hy5P"),
    "directory_name": ("Combinei com {value} ontem.", "Zuleica Vimeiro"),
    "directory_email": ("Escreva para {value}", "zuleica@vimeiro"),
    "directory_login": ("Entrei como {value} ontem.", "zuleica.vimeiro"),
    "announced_name": ("Combinei com a Sra. {value} ontem.", "Zuleica Vimeiro"),
    "full_name": ("Combinei com a {value} ontem.", "Zuleica Peixoto"),
}  # fmt: skip
_GIVEN_BY_LENGTH = {
    len(name): name
    for name in ("Ada", "Zita", "Nilda", "Odilia", "Zuleica", "Filomena", "Hortencia", "Clementina")
}
_LONG_SURNAME = "Vimeirandola" + "vimeirandola" * 3
_PARTICLE_BY_MASK = {"aa": "de", "aaa": "dos", "AA": "DE", "AAA": "DOS"}
_LABELS = {*vocabulary.DOCUMENT_LABELS, *vocabulary.ACCOUNT_LABELS}


def invented_example(text: str, finding: Finding) -> str:
    """Write a sentence on which the finding's detector fires, with an invented value of the finding's shape.

    The original gives only its mask and a vocabulary label, so two values of one shape get the same example.
    Where no value of that shape will do, the detector's customary one stands in. A directory detector
    fires once the invented value is in the directory.
    """
    sentence, *customary = _EXAMPLES[finding.detector]
    mask = mask_of(text[finding.start : finding.end])
    label = _label(text, finding)
    for value in _candidates(finding.detector, mask, customary):
        example = sentence.format(label=label, value=value)
        people = [_listed(finding.detector, value)]
        if any(
            found.detector == finding.detector and example[found.start : found.end] == value
            for found in Auditor("portuguese", people).scan(example)
        ):
            return example
    return sentence.format(label="senha" if finding.routine == "secrets" else "conta", value=customary[0])


def _label(text: str, finding: Finding) -> str:
    before = Passage(text[max(0, finding.start - 200) : finding.start])
    if finding.routine == "secrets":
        return str(["senha", *ANNOUNCEMENT.findall(before.folded)][-1])
    return next((word for word in before.labels_before(len(before.text)) if word in _LABELS), "conta")


def _listed(detector: str, value: str) -> Person:
    """Invent the directory's entry that makes a directory detector fire on this value."""
    fields = {detector.removeprefix("directory_"): value} if detector.startswith("directory_") else {}
    return Person(**{"name": "", "role": "client", **fields})


def _candidates(detector: str, mask: str, customary: list[str]) -> Iterator[str]:
    """Invent values of the mask's shape, the most lifelike first."""
    if detector.endswith("_name"):
        yield from _names(mask)
        return
    for value in customary:
        # Writing a valid identifier with other punctuation keeps its check digits.
        letters = [letter for letter in value if letter.isalnum()]
        if [mask_of(letter) for letter in letters] == [kind for kind in mask if kind.isalnum()]:
            yield "".join(letters.pop(0) if kind.isalnum() else kind for kind in mask)
    draw = random.Random(mask)
    for _ in range(_DRAWS):
        yield "".join(draw.choice(_ALPHABETS.get(kind, kind)) for kind in mask)


def _names(mask: str) -> Iterator[str]:
    first, *later = mask.split()
    given = in_case_of(first, _GIVEN_BY_LENGTH.get(len(first), "Zuleica"))
    if not later:
        yield given
        return
    made_up = [in_case_of(word, _PARTICLE_BY_MASK.get(word) or _LONG_SURNAME[: len(word)]) for word in later]
    yield " ".join([given, *made_up])
    for surname in sorted(vocabulary.SURNAMES):
        if len(surname) == len(later[-1]):
            yield " ".join([given, *made_up[:-1], in_case_of(later[-1], surname.title())])
