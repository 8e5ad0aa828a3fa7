"""Screenshots and scans, read by the real Tesseract."""

import io
import json

import pypdfium2 as pdfium
import pytest

from kb_assets_tests.attached import pdf, screenshot, with_files
from kb_assets_tests.support import CPF, HISTORY, PASSWORD, run_kb, write_history

pytestmark = pytest.mark.integration


def typed_then_scanned(typed, scanned):
    document, saved = pdfium.PdfDocument(pdf(typed)), io.BytesIO()
    document.import_pages(pdfium.PdfDocument(screenshot(scanned, "PDF")))
    document.save(saved)
    return saved.getvalue()


def test_a_code_that_is_only_in_a_screenshot_finds_its_ticket_once_tesseract_is_there(base, tmp_path):
    (folder := tmp_path / "files").mkdir()
    form = f"Erro ORA-12541 ao gravar\nNome: Zuleide Tavora\nCPF: {CPF}\nSenha: {PASSWORD}"
    (folder / "form.png").write_bytes(screenshot(form))
    (folder / "dark.jpg").write_bytes(screenshot("Falha 0x80070643 ao instalar", "JPEG", "#222", "#e55"))
    (folder / "scan.pdf").write_bytes(typed_then_scanned("Segue o comprovante", "Retorno FIS-4471 do banco"))
    (folder / "blank.png").write_bytes(screenshot(""))
    (folder / "cut.png").write_bytes(screenshot(form)[:200])
    names = ("form.png", "dark.jpg", "scan.pdf", "blank.png", "cut.png")
    write_history(base.file, [*HISTORY, *(with_files(n, name) for n, name in enumerate(names, 1))])
    base.configure(attachments_dir=folder, workers=2)

    without = run_kb("load", base.file, environment={**base.settings.environment(), "PATH": str(folder)})
    assert without.returncode == 0, without.stderr
    assert "1 read, 4 skipped" in without.stdout
    assert "4 images or scans, which need Tesseract" in without.stdout
    assert "[pages_need_ocr]" in without.stdout

    summary = json.loads(base.kb("load", "--json").stdout)
    assert {a["reason"]: a["files"] for a in summary["attachments"]} == {
        "read": 3,
        "no_text": 1,
        "broken_file": 1,
    }
    assert [base.search(code)[0] for code in ("ORA-12541", "0x80070643", "FIS-4471")] == [1, 2, 3]
    assert "Jabuti" not in base.dump()
    assert not any(text in base.dump("--schema=pronto") for text in ("Zuleide", "604.275"))
    assert base.read([json.loads(line) for line in base.file.read_text().splitlines()])["changed"] == 0
