"""What stands around a value: the gap after its label, and words that show a number to be technical."""

import re

from kb_assets.cleaning.spans import Page, any_of

# A number starts and ends here, and is no part of a longer code, path or amount.
STARTS = r"(?<![0-9a-z_]) (?<![0-9][.,/-])"
ENDS = r"(?![0-9a-z_]) (?![.,/-][0-9])"

NAME_MARKER = r"\[(?:CLIENTE|ATENDENTE|PESSOA)\]"

_LINKS = any_of(
    "n no nr nro num numero numeros e eh era sao sob o a de do da dele dela meu minha novo nova correto "
    "correta certo atual para pra pelo no ou is number final cadastrado cadastrada informado informada"
)
# Only punctuation and linking words: for labels that also have everyday meanings.
NEAR = rf"""(?: [\s:=.#°"'*_()>|/-]{{0,20}}+ {_LINKS} (?![a-z]) ){{0,4}} [\s:=.#°"'*_()>|/-]{{0,20}}+"""
# The rest of the clause, which may name a person and end its line: for labels that mean one thing.
FAR = rf"""\.? (?: [^\d\[\n.!?;] | (?<=\b[a-z])\. | (?<=\b(?:no|nr|sr|dr))\. | {NAME_MARKER} ){{0,45}}?
    {NEAR}"""

_TECHNICAL = any_of(
    "protocolo protocolos chamado chamados ticket tickets atendimento ocorrencia solicitacao os issue bug "
    "erro erros error code codigo cod rejeicao status versao version build release revisao patch "
    "pedido pedidos nota notas nf nfe nf-e nfs-e nfse cte ct-e rps lote serie recibo cupom fatura boleto "
    "empenho orcamento guia remessa nosso_numero nsu ean gtin ncm cest cfop sku produto item barras "
    "id pid tid uid timestamp time size bytes offset porta port linha line lei decreto portaria "
    "resolucao edital licitacao pregao contrato valor total saldo r$ exercicio periodo competencia "
    "timestamps commit sob_o patrimonio transacao autorizacao sequencial rastreio"
)
_AFTER_TECHNICAL_WORD = re.compile(
    rf"""(?<![a-z]) {_TECHNICAL}
    (?: [ ] (?:de[ ]|do[ ]|da[ ])? (?:atendimento|envio|venda|compra|entrega|fiscal|erro|servico|retorno) )?
    (?: [ .:=#°"'(-]{{0,4}} (?:n|no|nr|num|numero|e|foi) ){{0,2}} [ .:=#°"'(-]{{0,4}} \Z""",
    re.VERBOSE,
)


def is_not_technical(page: Page, start: int, end: int) -> bool:
    """False for a number announced as a protocol, ticket, invoice, version, amount or the like."""
    before = page.before(start)
    is_in_address = "/" in before[-1:] and ("//" in before or before.count("/") > 2) and "cpf" not in before
    return (not is_in_address or before.endswith("tel://")) and not _AFTER_TECHNICAL_WORD.search(before)


def is_no_protocol(page: Page, start: int, end: int) -> bool:
    """The same for a number whose check digits hold, which only its label can outweigh."""
    label = _AFTER_TECHNICAL_WORD.search(page.before(start))
    return not label or label[0].startswith(("sob o", "id", "cod"))


def digits(page: Page, start: int, end: int) -> str:
    return "".join(filter(str.isdecimal, page.folded[start:end]))
