"""Routine 3: numbers that identify a person, a company, a lawsuit, an account or a car.

A number is masked when its punctuation is unmistakable, when its check digits hold, or when a label
announces it, even with wrong check digits.
"""

import re
from collections.abc import Callable

from stdnum import luhn
from stdnum.br import cnpj, cpf

from kb_assets.cleaning.engine.spans import Page, Recogniser, Validator, any_of
from kb_assets.cleaning.identifiers.context import (
    ENDS,
    FAR,
    NEAR,
    STARTS,
    has_no_technical_label,
    is_not_technical,
)
from kb_assets.cleaning.lang import identifier_words as words

_UF = "(?:a[clmp]|ba|ce|df|es|go|m[agst]|p[abeir]|r[jnors]|s[cep]|to)"
_PLATE = r"[a-z]{3} [ -]? \d[a-z0-9]\d{2}"
_VEHICLE = re.compile(rf"\b{any_of(words.VEHICLES)}\b|\[PLACA")
_BANKING = re.compile(rf"\b(?:{words.BANKS}\b|deposit|transfer|repass|reembols|estorn)|\[CONTA")
_ACCOUNT = r"\d[\d.]{1,14} (?:[ ]?-[ ]?[\dx])?"
# A ledger account (1.1.02.001) has short groups, while a bank account is grouped in thousands.
_LEDGER_GROUP = re.compile(r"\.\d{1,2}(?!\d)")
_UUID = r"[\da-f]{8} (?:-[\da-f]{4}){3} -[\da-f]{12}"


def _number(fewest: int, most: int) -> str:
    """Build a pattern for so many digits, however grouped. A star may hide any, and the last may be an x."""
    return rf"""(?<![\d*]) (?P<value> (?:\*{{3}}\.?)? \d
        (?: (?:[ ]?[./-][ ]?|[ ,])? [\d*] ){{{fewest - 1},{most - 1}}} (?:-?x\b)? ) (?!\d)"""


def _is_not_a_date(page: Page, start: int, end: int) -> bool:
    is_date = re.match(r"\d\d?/\d\d?/\d\d|\d\d/\d{4}$|\d{4}-\d\d-\d\d|[\d.]+,\d\d$", page.folded[start:end])
    return not is_date and is_not_technical(page, start, end)


def _checked(is_valid: Callable[[str], bool]) -> Validator:
    def check(page: Page, start: int, end: int) -> bool:
        number = re.sub(r"[ ./-]", "", page.folded[start:end])
        return len(set(number)) > 1 and is_valid(number) and has_no_technical_label(page, start, end)

    return check


def _is_pis(number: str) -> bool:
    weighted = sum(int(digit) * int(weight) for digit, weight in zip(number[:10], "3298765432", strict=True))
    return -weighted % 11 % 10 == int(number[10])


def _is_cns(number: str) -> bool:
    return sum(int(digit) * (15 - place) for place, digit in enumerate(number)) % 11 == 0


def _is_cnj(number: str) -> bool:
    """Check a lawsuit's number by ISO 7064 mod 97-10, with the two check digits moved to the end."""
    return int(number[:7] + number[9:] + number[7:9]) % 97 == 1


def _is_plate(page: Page, start: int, end: int) -> bool:
    """Whether a code is a number plate. `ABC-1234` could be a ticket key, so it needs a vehicle near it."""
    around = page.folded[max(0, start - 60) : end + 25]
    plate = page.text[start:end]
    is_mercosur = plate.isupper() and plate[-3].isalpha() and not re.fullmatch("[0-9A-F]+| .*", plate)
    if plate.startswith("CID") and not _VEHICLE.search(around):  # CID 6A70 is a disease's code.
        return False
    is_hardware = re.search(r"placas?[ -](?:de |mae)", around)
    is_word_and_year = plate[3] == " " and (plate[:3] in ("ANO", "ATE", "POR", "COM") or plate[4:6] == "20")
    has_vehicle = _VEHICLE.search(around) and not is_hardware and not is_word_and_year
    return bool(is_mercosur or has_vehicle) and is_not_technical(page, start, end)


def _is_near_a_bank(page: Page, start: int, end: int) -> bool:
    is_near = _BANKING.search(page.folded, max(0, start - 80), end + 40)
    is_ledger = _LEDGER_GROUP.search(page.folded[start:end])
    return bool(is_near) and not is_ledger and is_not_technical(page, start, end)


def _labelled(marker: str, labels: str, fewest: int, most: int, gap: str = FAR) -> Recogniser:
    return Recogniser(marker, gap + _number(fewest, most), labels=labels, accepts=_is_not_a_date)


def _shaped(marker: str, shape: str, needs: str, accepts: Validator | None = None) -> Recogniser:
    return Recogniser(
        marker, f"{STARTS} {shape} {ENDS}", needs=tuple(needs.split(",")), accepts=accepts, numeric=True
    )


DOCUMENTS = (
    _labelled("CPF", "*cpf cpfs c_p_f cpftrab", 8, 12),
    _labelled("CNPJ", "*cnpj cnpjs cgc", 12, 15),
    _labelled("CNPJ", "cnpj", 8, 11, NEAR),
    Recogniser(
        "CNPJ",
        rf"{FAR} (?<!\w) (?P<value> (?=[a-z.]{{0,8}}\d) \w{{2}}\.?\w{{3}}\.?\w{{3}}/?\w{{4}}-?\d\d ) {ENDS}",
        labels="*cnpj",
    ),
    # Beside a name, eleven digits are that person's, whatever their check digits.
    Recogniser(
        "CPF",
        rf"\] [ :;,|(-]{{1,3}} (?P<value> \d{{9}}-?\d\d ) {ENDS}",
        labels="CLIENTE ATENDENTE PESSOA",
    ),
    _labelled("CPF", "doc documento", 11, 11, NEAR),
    _labelled("PIS", "pis pasep nis nit inss", 10, 12),
    _labelled("CNS", "cns sus cartao_nacional_de_saude", 14, 16),
    _labelled("CNH", "cnh habilitacao carteira_de_motorista", 9, 12),
    _labelled("CNH", "condutor condutora motorista", 11, 11),
    Recogniser(
        "RG",
        rf"""{FAR} (?<![a-z\d])
        (?P<value> (?:{_UF}[ -]?|m-?)? \d (?:[ .-]?\d){{5,13}} (?:-?x\b)? ) (?![\d/])""",
        labels="rg rgs r_g identidade registro_geral",
        accepts=_is_not_a_date,
    ),
    _labelled("PROCESSO", "processo processos autos proc", 15, 20, NEAR),
    _labelled(
        "DOCUMENTO",
        "titulo_de_eleitor titulo_eleitoral ctps carteira_de_trabalho renavam reservista carteirinha "
        "carteira_do_convenio carteira_do_plano numero_do_beneficio certidao_de_nascimento",
        6,
        32,
    ),
    _labelled("DOCUMENTO", "nb beneficio carteira dni nif ssn inscricao_estadual ie cei caepf", 8, 17, NEAR),
    _labelled("DOCUMENTO", "prontuario ra siape", 4, 14, NEAR),
    Recogniser(
        "DOCUMENTO",
        rf"""(?:[ /-]{{1,3}}{_UF}\b)? {NEAR} (?:{_UF}[ -]?)?
        (?P<value> (?:\d\d/)? \d(?:\.?\d){{3,8}} (?:-[\da-z]\b)? ) (?!\d)""",
        labels="oab crm cro crc crea coren crp crf crn crmv crefito creci cref crbm crfa cress cau rqe",
    ),
    Recogniser(
        "DOCUMENTO",
        rf"""{FAR} (?<!\w)
        (?P<value> [a-z]{{1,2}}\d{{6,7}}(?:-?[a-z\d])? | (?=[a-z]{{0,8}}\d)\w{{17}} ) (?!\w)""",
        labels="passaporte passport rne rnm chassi",
    ),
    _labelled("CARTAO", "cartao cartoes card", 13, 19, rf"(?!(?:[ ]do)?[ ]sus|[ ]nacional) {FAR}"),
    _labelled("CARTAO", "visa mastercard master elo amex", 13, 19, NEAR),
    Recogniser(
        "CARTAO",
        r"\[CARTAO\] [ ,;-]{1,3} (?:com[ ]|e[ ])? (?:val|venc)[a-z.:]{0,8}[ ] (?P<value> \d\d/\d{2,4} )",
        needs=("[CARTAO",),
    ),
    Recogniser(
        "CARTAO",
        rf"\] [^\d\[]{{0,30}}? \b(?:cod|codigo|seguranca|verso|atras|cv)\b {NEAR} (?P<value> \d{{3}} ) {ENDS}",
        labels="CARTAO",
    ),
    Recogniser(
        "CARTAO",
        r"[^\d\n.\[]{0,30}? (?:final|terminado[ ]em|termina[ ]em|ending[ ]in):?[ ] (?P<value>\d{4}) (?!\d)",
        labels="cartao card visa mastercard master",
    ),
    Recogniser(
        "CONTA",
        rf"{NEAR} (?P<value> \d{{3,5}} (?:-[\dx])? (?:[ ]?/[ ]?{_ACCOUNT})? ) (?!\w|[.,]\d)",
        labels="agencia ag agenc cooperativa coop",
    ),
    Recogniser(
        "CONTA",
        rf"{NEAR} (?=[\d.-]{{4}}) (?P<value> (?:\d{{3,4}}[ ](?=\d{{4}}))? {_ACCOUNT} ) (?![\w/]|[.,]\d)",
        labels="conta cc c_c c_p conta_corrente poupanca conta_salario conta_bancaria",
        accepts=lambda page, start, end: not _LEDGER_GROUP.search(page.folded[start:end]),
    ),
    Recogniser(
        "CONTA",
        rf"{FAR} {STARTS} (?P<value> \d[\d.]{{3,12}}-[\dx] ) {ENDS}",
        labels="conta banco",
        accepts=is_not_technical,
    ),
    Recogniser(
        "CONTA",
        r"(?<![\w/.<=-]) (?:ag|cc) (?P<value> \d{3,12} (?:-[\dx])? ) (?![\w-])",
        needs=("ag999", "cc999"),
    ),
    Recogniser(
        "CONTA",
        rf"{STARTS} (?<![a-z]-) (?: \d{{4}}(?:-[\dx])? [ ,]{{1,2}} )? \d[\d.]{{3,12}}-[\dx] {ENDS}",
        needs=("999-9", "999-x"),
        accepts=_is_near_a_bank,
    ),
    # This is a branch and an account, each with its check digit.
    _shaped("CONTA", r"\d{4}(?:-[\dx])? [ ]?/[ ]? \d[\d.]{3,10}-[\dx]", "/", is_not_technical),
    Recogniser("CONTA", r"(?<!\w) br\d\d (?:[ ]?\d){23} [ ]?[a-z][ ]?\w (?!\w)", needs=("br99",)),
    Recogniser(
        "PIX",
        rf"[^\[]{{0,70}}? (?<![\w-]) (?P<value> {_UUID} | [\da-f]{{32}} ) (?![\w-])",
        labels="pix chave_aleatoria",
    ),
    Recogniser("PIX", rf"{NEAR} (?P<value> {_UUID} )", labels="chave"),
    _labelled("PIX", "pix", 10, 14),
    Recogniser("PIX", r"000201 [^\n]{0,40}? br\.gov\.bcb\.pix [^\n]{1,400}? 6304\w{4}", needs=("bcb.pix",)),
    Recogniser("PLACA", rf"{NEAR} (?P<value> {_PLATE} ) (?!\w)", labels="placa placas"),
    Recogniser(
        "PLACA",
        rf"{FAR} (?<!\w) (?P<value> [a-z]{{3}}-?\d[a-z\d]\d\d ) (?!\w)",
        labels=words.VEHICLES,
        accepts=_is_plate,
    ),
    Recogniser(
        "PLACA",
        r"[A-Z](?<![\w/-].) [A-Z]{2} [ -]? \d[A-Z\d]\d\d (?![\w-])",
        needs=("99",),
        accepts=_is_plate,
        cased=True,
    ),
    _shaped("CPF", r"\d{3}\.\d{3}\.\d{3}[ ]?[-/.][ ]?\d\d", "999.999.999"),
    _shaped("CPF", r"\d{9}-\d\d", "999999999-99", is_not_technical),
    _shaped("CPF", r"\d{3}[ .-]?\d{3}[ .-]?\d{3}[ ./-]?\d\d", "999", _checked(cpf.is_valid)),
    Recogniser("CPF", r"[*x]{3}\.\d{3}\.\d{3}-[*x]{2}", needs=(".999.999-",)),
    # In a file name or a delimited row, the neighbours are letters, commas and underscores.
    Recogniser(
        "CPF",
        r"(?<=[_,-]) \d{11} (?![\da-z]) | (?<!\w) \d{11} (?=[_,])",
        needs=("9" * 11,),
        numeric=True,
        accepts=_checked(cpf.is_valid),
    ),
    Recogniser(
        "CNPJ",
        rf"{STARTS} [\da-z]{{2}}\.[\da-z]{{3}}\.[\da-z]{{3}}/[\da-z]{{4}}[ ]?-[ ]?\d\d {ENDS}",
        needs=("-99", "- 99"),
    ),
    _shaped("CNPJ", r"\d\d\.?\d{3}\.?\d{3}/\d{4}-\d\d", "999/9999"),
    Recogniser(
        "CNPJ",
        r"(?<![\da-z]) (?<!\d\.) \d\d[ .]?\d{3}[ .]?\d{3}[ ./]?\d{4}[ .-]?\d\d (?![\da-z])",
        needs=("9999",),
        accepts=_checked(cnpj.is_valid),
        numeric=True,
    ),
    Recogniser(
        "CNPJ",
        r"[\dA-Z](?<![\w/-].) [\dA-Z]{7}/?[\dA-Z]{4}-?\d\d (?![\w-])",
        needs=("99",),
        accepts=_checked(cnpj.is_valid),
        cased=True,
    ),
    _shaped("PROCESSO", r"\d{1,7}[-.]?\d\d\.\d{4}\.\d\.?\d\d\.\d{4}", "99.9999.9"),
    _shaped("PROCESSO", r"\d{7}-?\d\d (?:199|20[0-3])\d [4-8] [0-2]\d \d{4}", "9" * 13, is_not_technical),
    _shaped("PROCESSO", r"\d{7}-?\d{13}", "9" * 13, _checked(_is_cnj)),
    _shaped("PIS", r"\d{3}\.\d{5}\.\d\d-\d", "999.99999.99-9"),
    _shaped("PIS", r"[12]\d{10}", "9" * 11, _checked(_is_pis)),
    _shaped("CNS", r"[12789]\d\d (?:[ .]\d{4}){3}", "999 9999 9999,999.9999.9999", _checked(_is_cns)),
    _shaped("CNS", r"[12789]\d{14}", "9" * 15, _checked(_is_cns)),
    _shaped("RG", r"\d\d?\.\d{3}\.\d{3}-[\dx]", "9.999.999-", is_not_technical),
    Recogniser("RG", rf"{STARTS} \d[\d.-]{{5,12}}x? (?=[ ,-]{{1,3}}ssp\b)", needs=("ssp",)),
    _shaped(
        "CARTAO",
        r"""(?<!\d{4}[ ])
        (?: (?:2[2-7]|[3-6]\d)\d\d(?:[ .-]?\d{4}){3} | 3[47]\d\d[ .-]?\d{6}[ .-]?\d{5} ) (?![ ]\d{4})""",
        "9999",
        _checked(luhn.is_valid),
    ),
)
