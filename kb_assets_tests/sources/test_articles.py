"""Articles from files, as people save them."""

import io
import zipfile

import openpyxl
import pytest

from kb_assets.errors import KbError
from kb_assets.sources.articles.files import read_articles

STEPS = '1. Abra o menu; escolha "Boletos".\n2. Clique em Emissão, depois em Salvar.'
CELL = STEPS.replace('"', '""')
MARKDOWN = """---
title: "Rejeição 539: duplicidade"
author: Zuleide Paranhos
---
<!-- rever depois -->
# Rejeição 539: duplicidade

Veja o **[manual](https://ajuda.example/539)**.

### Passos

1. Abra o monitor.
   - Baixe o XML.
1. Confira a tag <vICMS>:

   ```
   <ide>
     <nNF>1</nNF>
   ```

| Código | Causa |
|---|---|
| 539 | Chave |
"""
PAGE = """<!doctype html><title>VPN | Ajuda</title><script>alert(1)</script>
<header><h1>Central de Ajuda</h1><nav><a href="/">Início</a></nav></header><aside>Populares</aside>
<h1>Configurar a VPN</h1><p>Antes de come&ccedil;ar,<br>instale o
cliente.<p hidden>Nota interna</p><ol start=3><li><p>Abra-o.</p><li>Informe<ul><li>porta<li>SSL</ul>
<li>Clique em <a href="javascript:x()">Conectar</a></ol>
<table><tr><th>Erro<th>Causa<tr><td>455<td>Permissão</table><footer>© 2024</footer>"""


def read(name, content):
    entries = read_articles(name, content if isinstance(content, bytes) else content.encode())
    return [(each.title, each.text) for each in entries]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def packed(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "")
        for name, content in members.items():
            archive.writestr(f"xl/worksheets/{name}.xml", content)
    return file.getvalue()


@pytest.mark.parametrize("saved", [MARKDOWN, "\ufeff" + MARKDOWN.replace("\n", "\r\n").replace(" ", "\xa0")])
def test_markdown_keeps_its_structure_and_loses_its_front_matter_and_comments(saved):
    assert read("a.MD", saved) == [
        (
            "Rejeição 539: duplicidade",
            "Veja o manual (https://ajuda.example/539).\n\n## Passos\n\n1. Abra o monitor.\n   - Baixe o XML.\n"
            "2. Confira a tag <vICMS>:\n   ```\n   <ide>\n     <nNF>1</nNF>\n   ```\n\nCódigo | Causa\n539 | Chave",
        )
    ]


def test_a_page_gives_its_article_without_the_site_around_it():
    assert read("a.html", PAGE) == [
        (
            "Configurar a VPN",
            "Antes de começar,\ninstale o cliente.\n\n3. Abra-o.\n4. Informe\n   - porta\n   - SSL\n"
            "5. Clique em Conectar\n\nErro | Causa\n455 | Permissão",
        )
    ]


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("---\nTítulo: Erro: 539\n---\nTexto.", "Erro: 539"),
        ('+++\ntitle = "Boleto"\n+++\nTexto.', "Boleto"),
        ("## Boleto\nTexto.", "Boleto"),
        ("Texto.", "segunda via"),
    ],
)
def test_the_title_comes_from_the_front_matter_a_heading_or_the_files_name(content, title):
    assert read("segunda-via.md", content) == [(title, "Texto.")]


@pytest.mark.parametrize(
    "content",
    [
        f'title,body\nEmissão,"{CELL}"\n'.encode(),
        f'Base de artigos;\r\n;\r\n TÍTULO ;Conteúdo\r\n;\r\nEmissão;"{CELL}"\r\n'.encode("cp1252"),
        f'sep=;\nResposta;Id;Pergunta\n"{CELL}";7;Emissão'.encode("utf-8-sig"),
        f'Titulo\tTexto\r\nEmissão\t"{CELL}"\r\nTitulo\tTexto\r\n'.encode("utf-16"),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(content):
    assert read("faq.csv", content) == [("Emissão", STEPS)]


def test_every_sheet_with_a_header_gives_articles_and_a_problem_and_a_solution_get_headings():
    content = workbook(
        Capa=[["Manual"]],
        Fiscal=[
            ["Artigos"],
            [],
            ["Título", "Problema", "Solução"],
            [539, "Duplica.", "<ol><li>Baixe.</li></ol>"],
        ],
        Banco=[["Question", "Answer"], ["Emissão", STEPS]],
    )
    assert [each[:3] for each in read_articles("faq.xlsx", content)] == [
        ("539", "## Problema\n\nDuplica.\n\n## Solução\n\n1. Baixe.", "Fiscal!4"),
        ("Emissão", STEPS, "Banco!2"),
    ]


def test_a_row_that_an_unquoted_separator_cuts_short_is_faulted():
    entries = read_articles("faq.csv", b"title,text\nA,Abra o menu, depois salve\nB,Certo,\n")
    assert [(each.place, each.fault) for each in entries] == [("2", "stray_cells"), ("3", None)]


REFUSED = {
    "a.pdf": (b"%PDF", "unknown_format"),
    "blank.md": (b" \n", "empty_file"),
    "binary.md": (b"\x89PNG\0\0", "unreadable_file"),
    "deep.html": (b"<span>" * 1500, "unreadable_file"),
    "columns.csv": (b"a,b\n1,2\n", "no_header"),
    "quote.csv": (b'title,text\nA,"never closed\nB,b\n', "broken_quotes"),
    "rows.csv": (b"title,text\n" + b"a,b\n" * 5001, "file_too_large"),
    "text.xlsx": (b"title,text\n", "unreadable_file"),
    "broken.xlsx": (packed(), "unreadable_file"),
    "bomb.xlsx": (packed(sheet1=b" " * 50_000_001), "file_too_large"),
    "corner.xlsx": (packed(sheet1='<c t="n" r="XFD1048576"><v>1</v></c>'), "file_too_large"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_by_its_cause(name):
    content, code = REFUSED[name]
    with pytest.raises(KbError) as refusal:
        read_articles(name, content)
    assert refusal.value.code == code
