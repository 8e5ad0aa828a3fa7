"""Routine 3: numbers that identify a person, a company, a lawsuit, an account or a car."""

import re
from collections.abc import Callable, Iterator
from operator import mul

from stdnum import luhn
from stdnum.br import cnpj, cpf

from kb_assets.cleaning.engine.spans import Page, Recogniser, Span, Validator, any_of
from kb_assets.cleaning.identifiers import context
from kb_assets.cleaning.identifiers.context import ENDS, FAR, NEAR, STARTS, after, anywhere, is_near, shaped
from kb_assets.cleaning.lang import identifier_words as words

_UF = "(?:a[clmp]|ba|ce|df|es|go|m[agst]|p[abeir]|r[jnors]|s[cep]|to)"
_RG = rf"(?<![a-z\d]) (?:{_UF}[ -]?|m-?)? \d(?:[ .-]?\d){{5,13}} (?:-?x\b)? (?!/?\d)"
_ISSUERS = "ssp|sspds|sesp|sds|ifp|igp|sejusp|detran|pc/|pc-"
_GROUPED = r"\d\d?\.\d{3}\.\d{3}"
_NO_COUNT = rf"(?![\w/%]|[.,:-]\d|[ ]{words.COUNTED}\b)"
_NO_YEAR = r"(?!20[1-3]\d(?![\d-]|\.\d+\.))"
_STAFF = rf"(?<!\w) {_NO_YEAR} (?:[a-z]{{1,2}}-?)? \d(?:[.-]?\d){{2,13}} (?:-x|/\d\d?)? {_NO_COUNT}"
_BRANCH = r"\d{3,5}(?:-[\dx]|/\d\b)?"
_ACCOUNT = r"\d[\d.]{1,14}(?<!\.) (?:[ ]?-[ ]?[\dx]|/\d\b)?"
_BANKING = (
    rf"\b{any_of(words.BANKS)}\b|banc[oa]|caixa|conta\b|deposit|transfer|reembols|estorn|favorecid|\[CONTA"
)
_VEHICLE = rf"\b{any_of(words.VEHICLES)}s?\b(?![ -](?:de |mae))|\[PLACA"
_UUID = r"[\da-f]{8} (?:-[\da-f]{4}){3} -[\da-f]{12}"
_WRAPPED = re.compile(r"\d(?<![\w./-].)[\d./-]{0,17}+\n[> ]{0,4}[\d./-]{0,17}\d(?!\w)")


def _checked(is_valid: Callable[[str], bool]) -> Validator:
    def check(page: Page, start: int, end: int) -> bool:
        number = re.sub(r"[ ./-]", "", page.folded[start:end])
        if len(set(number)) == 1 or not is_valid(number):
            return False
        # In "CPF na nota", the number is not the invoice's.
        is_named = re.search(r"\b(?:cpf|cnpj|pis|cns|cartao)\b\D*\Z", page.before(start))
        return bool(is_named) or context.has_no_technical_label(page, start, end)

    return check


def _is_pis(number: str) -> bool:
    weighted = sum(map(mul, map(int, number), (3, 2, 9, 8, 7, 6, 5, 4, 3, 2)))
    return -weighted % 11 % 10 == int(number[10])


def _is_cns(number: str) -> bool:
    return sum(int(digit) * (15 - place) for place, digit in enumerate(number)) % 11 == 0


def _is_short_cpf(page: Page, start: int, end: int) -> bool:
    """Whether a CPF lost its zeros. One ticket or Unix time in 100 checks too, so those need a cue."""
    number = page.folded[start:end]
    if not cpf.is_valid(number.zfill(11)) or not context.is_not_technical(page, start, end):
        return False
    return int(number) > 2e9 or is_near(page, start, end, "cpf|zero", 120)


def _is_not_a_date(page: Page, start: int, end: int) -> bool:
    is_date = re.match(r"\d\d?/\d\d?/\d\d|\d\d/\d{4}$|\d{4}-\d\d-\d\d|[\d.]+,\d\d$", page.folded[start:end])
    return not is_date and context.is_not_technical(page, start, end)


def _is_staff_number(page: Page, start: int, end: int) -> bool:
    is_of_goods = is_near(page, start, end, rf"\b{words.GOODS}\b", 40)
    return not is_of_goods and context.has_no_technical_label(page, start, end)


def _is_plate(page: Page, start: int, end: int) -> bool:
    """Whether a code is a number plate. `ABC-1234` could be a ticket key, so it needs a vehicle near it."""
    plate = page.text[start:end].upper()
    is_mercosur = re.fullmatch(r"(?!CID|NBR|[\dA-F]{7})[A-Z]{3}[ -]?\d[A-Z]\d\d", plate)
    has_vehicle = is_near(page, start, end, _VEHICLE) and not re.match(
        "(?:ANO|ATE|POR|COM|ISO|[GR]TX) |... 20", plate
    )
    return bool(is_mercosur or has_vehicle) and context.is_not_technical(page, start, end)


def _is_near_a_bank(page: Page, start: int, end: int) -> bool:
    return is_near(page, start, end, _BANKING, 80) and context.is_not_technical(page, start, end)


def find_wrapped(page: Page) -> Iterator[Span]:
    for match in _WRAPPED.finditer(page.folded) if "9\n" in page.shape or "\n9" in page.shape else ():
        number = context.digits(page, *match.span())
        if len(number) == 11 and (cpf.is_valid(number) or "cpf" in page.before(match.start(), 15)):
            yield Span(*match.span(), "CPF", "CPF.wrapped")
        elif cnpj.is_valid(number):
            yield Span(*match.span(), "CNPJ", "CNPJ.wrapped")


def _number(name: str, labels: str, fewest: int, most: int, gap: str = FAR) -> Recogniser:
    """Recognise so many digits after a label, however grouped or starred."""
    value = (
        rf"(?:\*{{3}}\.?)? \d (?:(?:[ ]?[./-][ ]?|[ ,])?[\d*]){{{fewest - 1},{most - 1}}} (?:-?x\b)? (?!\d)"
    )
    return after(name, labels, rf"{gap} (?<![\d*])", value, _is_not_a_date)


def _with_check(name: str, shape: str, digits: int, is_valid: Callable[[str], bool]) -> Recogniser:
    """Recognise a number by its check digits, even in a file's name."""
    pattern = rf"(?<![\da-z]) (?<!\d\.) {shape} (?![\da-z]|\.\d)"
    return anywhere(name, pattern, "999", _checked(is_valid), digits=digits)


# Of two that find one number, the first gives the marker.
DOCUMENTS = (
    _number("CPF.label", "*cpf cpfs c_p_f cpftrab", 8, 12),
    _number("CPF.as_document", "doc documento", 11, 11, NEAR),
    after("CPF.beside_name", context.PEOPLE, r"\][ :;,|(-]{1,3}", rf"\d{{9}}-?\d\d {ENDS}"),
    anywhere(
        "CPF.punctuated",
        rf"{STARTS} (?:\d\d?|[\d*x]{{3}})(?:\.\d{{3}}){{2}}[ ]?[-/.][ ]?[\d*x]{{2}} {ENDS}",
        ".999.999",
    ),
    shaped("CPF.hyphenated", r"\d{8,9}-\d\d", "99999999-99", context.is_not_technical),
    _with_check("CPF.check_digits", r"(?:\d{3}[ .-]?){2}\d{3}[ ./-]?\d\d", 11, cpf.is_valid),
    shaped("CPF.lost_zeros", r"[1-9]\d{7,9}", "9" * 8, _is_short_cpf),
    _number("CNPJ.label", "*cnpj cnpjs cgc", 8, 15),
    after("CNPJ.label_letters", "*cnpj", FAR, r"\b(?=[a-z.]{0,8}\d) \w\w(?:\.?\w{3}){2}/?\w{4}-?\d\d\b"),
    anywhere(
        "CNPJ.punctuated",
        rf"{STARTS} (?:\w\w\.\w{{3}}\.\w{{3}}|\d{{8}})/\w{{4}}[ ]?-[ ]?\d\d {ENDS}",
        "-99|- 99",
        sign="/.... ?-",
    ),
    _with_check("CNPJ.check_digits", r"\d\d(?:[ .]?\d{3}){2}[ ./]?\d{4}[ .-]?\d\d", 14, cnpj.is_valid),
    anywhere(
        "CNPJ.letters",
        r"[\dA-Z](?<![\w/-].)[\dA-Z]{7}/?[\dA-Z]{4}-?\d\d(?![\w-])",
        "99",
        _checked(cnpj.is_valid),
        cased=True,
        sign=r"99(?!9)(?<=[\w/-]{14})",
    ),
    _number("PIS.label", "pis pasep nis nit inss", 10, 12),
    shaped("PIS.punctuated", r"\d{3}\.\d{5}\.\d\d-\d", "999.99999.99-9"),
    _with_check("PIS.check_digit", r"[12]\d{10}", 11, _is_pis),
    _number("CNS.label", "cns sus cartao_nacional_de_saude", 14, 16),
    _with_check("CNS.check_digit", r"[12789]\d\d(?:[ .]?\d{4}){3}", 15, _is_cns),
    _number("CNH.label", "cnh habilitacao carteira_de_motorista", 9, 12),
    _number("CNH.further_on", "cnh habilitacao", 11, 11, rf"\D{{0,70}}? \b(?:registro|numero) {NEAR}"),
    _number("CNH.driver", "condutor condutora motorista", 11, 11),
    after("RG.label", "rg rgs r_g identidade registro_geral ssp sesp sds ifp c_i", FAR, _RG, _is_not_a_date),
    anywhere("RG.issuer_after", rf"{_RG} (?=[ ,/(-]{{1,3}}(?:{_ISSUERS})[ /-]?{_UF}?\b)", _ISSUERS),
    shaped(
        "RG.punctuated",
        rf"(?:{_UF}-?)?{_GROUPED}-[\dx] | {_UF}-?{_GROUPED} | (?=\d\d){_GROUPED}(?=[/-]{_UF}\b)",
        "9.999.999",
        context.is_not_technical,
    ),
    _number("PROCESSO.label", "processo processos autos proc", 15, 20),
    shaped("PROCESSO.punctuated", r"\d{1,7}[-.]?\d\d\.\d{4}\.\d\.?\d\d\.\d{4}", "99.9999.9"),
    shaped(
        "PROCESSO.bare", r"\d{7}-?\d\d (?:199|20[0-3])\d [1-9][0-2]\d{5}", "9" * 13, context.is_not_technical
    ),
    _number(
        "DOCUMENTO.label",
        "titulo_de_eleitor titulo_eleitoral ctps carteira_de_trabalho renavam reservista carteirinha "
        "carteira_do_convenio carteira_do_plano numero_do_beneficio certidao_de_nascimento imei "
        "unidade_consumidora renach",
        6,
        32,
    ),
    _number(
        "DOCUMENTO.short_label",
        "nb apolice beneficio carteira dni nif ssn inscricao_estadual ie cei caepf",
        8,
        17,
        NEAR,
    ),
    after("DOCUMENTO.staff", words.STAFF_NUMBERS, context.OWNER + NEAR, _STAFF, _is_staff_number),
    after(
        "DOCUMENTO.staff_short",
        "ra rf func funcionario funcionaria colaborador colaboradora empregado servidora",
        r"(?:[:.]|[ ]no|(?:[ ]de)?[ ]codigo)? [ ](?=[\d.]{4})",
        _STAFF,
    ),
    after(
        "DOCUMENTO.council",
        "oab crm cro crc crea coren crp crf crn crmv crefito creci cref crbm crfa cress cau rqe",
        rf"(?:[ /-]{{1,3}}{_UF}\b)? {NEAR} (?:{_UF}[ -]?)? {_NO_YEAR}",
        r"(?:\d\d/)? \d(?:\.?\d){3,8} (?:-[\da-z]\b)? (?!\d)",
    ),
    after(
        "DOCUMENTO.lettered",
        "passaporte passport rne rnm crnm chassi renach documento doc",
        FAR,
        rf"""\b(?: [a-z]{{1,2}}\d{{6,7}}(?:-?[a-z\d])? | {_UF}-?\d{{9}}
          | (?=[a-z]{{0,8}}\d)\w{{17}} | {_GROUPED}(?![.,-]\d) )\b""",
    ),
    _number("CARTAO.label", words.CARDS, 13, 19, rf"(?!.{{1,4}}(?:sus|nacional)) {FAR}"),
    _with_check(
        "CARTAO.check_digit",
        r"(?<!\d{4}[ ]) (?:(?:2[2-7]|[3-6]\d)\d\d(?:[ .-]?\d{4}){3}|3[47]\d\d[ .-]?\d{6}[ .-]?\d{5}) (?![ ]\d{4})",
        15,
        luhn.is_valid,
    ),
    shaped(
        "CARTAO.with_code", r"[2-6]\d{3}(?:[ .-]?\d{4}){3} (?=\W{1,3}(?:cv[vc]|validade))", "9999", digits=16
    ),
    after(
        "CARTAO.code",
        "CARTAO",
        rf"\][^\d\[]{{0,30}}? \b(?:cod|seguranca|verso|atras|cv|val|venc)[a-z]{{0,6}} {NEAR}",
        r"(?:\d{3}|\d\d/\d{2,4}) (?![\w/]|,\d)",
    ),
    after(
        "CARTAO.ending",
        words.CARDS,
        r"[^\d\n.\[]{0,30}? (?:final|termina(?:do)?[ ]em|ending[ ]in):?[ ]",
        r"\d{4}\b",
    ),
    after(
        "CONTA.branch",
        "agencia ag agenc cooperativa coop",
        rf"(?:[ /e]{{1,3}}(?:conta(?:[ ]corrente)?|c[/.]?c))? {NEAR}",
        rf"{_BRANCH} (?:(?:[ /|-]{{1,3}}|,[ ]|[ ]e[ ]) (?=[\d.]{{4}}){_ACCOUNT})? {_NO_COUNT}",
    ),
    after(
        "CONTA.label",
        "conta cta cc c_c c_p conta_corrente poupanca conta_salario conta_bancaria conta_no_banco",
        rf"(?<!custo[ ]cc) {NEAR} (?<!de[ ]) {_NO_YEAR} (?!\d+\.\d\d?\b)",
        rf"(?:\d{{2,4}}[ ])? (?=[\d.-]{{4}}){_ACCOUNT} (?:[ ]dig\w*\.?[ ][\dx])? {_NO_COUNT}",
    ),
    after(
        "CONTA.bank",
        words.BANKS,
        f"(?<!c[0-57-9]) ,?{NEAR}",
        rf"{_BRANCH} (?: [ ,/]{{1,3}}(?=\d{{5}}){_ACCOUNT}{_NO_COUNT} | (?<=\d{{4}})(?=,?[ ](?:c/?c|conta)\b) )",
    ),
    anywhere(
        "CONTA.glued", r"(?<![\w/.<=-])(?:ag|cc) (?P<value>\d{3,12}(?:-[\dx])?) (?![\w-])", "ag999|cc999"
    ),
    anywhere(
        "CONTA.near_bank",
        rf"{STARTS} (?<![a-z]-) (?:{_BRANCH}[ ,/]{{1,3}})? \d[\d.]{{3,12}}-[\dx] {ENDS}",
        "999-9|999-x",
        _is_near_a_bank,
    ),
    shaped("CONTA.with_branch", rf"{_BRANCH} [ ]?/[ ]? \d[\d.]{{3,10}}-[\dx]", "/", context.is_not_technical),
    anywhere("CONTA.iban", r"\b(?:br|pt)\d\d (?:[ ]?\d){21,23} (?:[ ]?[a-z][ ]?\d)?\b", "br99|pt99"),
    after(
        "PIX.random",
        "pix chave_aleatoria",
        r"[^\[]{0,70}? (?<![\w-])",
        rf"(?:{_UUID}|[\da-f]{{32}}) (?![\w-])",
    ),
    after("PIX.key", "chave", NEAR, _UUID),
    _number("PIX.number", "pix", 10, 14),
    anywhere("PIX.code", r"000201 .{0,40}? br\.gov\.bcb\.pix .{1,400}? 6304\w{4}", "bcb.pix"),
    after("PLACA.label", "placa placas", NEAR, r"(?!gtx|rtx)[a-z]{3}[ .-]{0,3}\d[ -]?[a-z\d][ -]?\d\d\b"),
    after("PLACA.vehicle", words.VEHICLES, FAR, r"\b[a-z]{3}-?\d[a-z\d]\d\d\b", _is_plate),
    anywhere(
        "PLACA.shape",
        r"(?<![\w/-]) (?: [A-Z]{3}[ -]?\d[A-Z\d] | (?<!\S)[a-z]{3}\d[a-z] ) \d\d (?![\w-])",
        "99",
        _is_plate,
        cased=True,
        sign=r"99(?!9)(?:(?<=[a-z]{3}9\w99)|(?<=[a-z]{3}[ -]9\w99))",
    ),
)
