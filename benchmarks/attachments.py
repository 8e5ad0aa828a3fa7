"""What survives the cleaning of invented screenshots and PDFs, and how many of their error codes are kept.

    pip install -e '.[integration]'                # and Chromium, and Tesseract with Portuguese
    python benchmarks/attachments.py FOLDER [--files 120] [--seed 2]

Each file shows a password, a CPF, an e-mail address, a name that is in no directory, and an error code. A value
survives if three quarters of it can be read in order; a name, if any one of its words does. FOLDER also gets
history.jsonl and questions.jsonl, for `kb load` and `kb search --batch`.
"""

import argparse
import io
import json
import random
import re
import shutil
import time
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from pathlib import Path

from PIL import Image, ImageFilter
from playwright.sync_api import Page, sync_playwright
from tabulate import tabulate

from kb_assets.cleaning.cleaner import Cleaner
from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.verdict import without_markers
from kb_assets.cleaning.extraction import extract
from kb_assets.cleaning.ocr import extract_misread
from kb_assets.models.ner import name_finder
from kb_assets.sources.attachments.folder import read_file
from kb_assets.sources.attachments.outcomes import Skipped
from kb_assets.sources.attachments.parsing import ocr_languages, text_of

GIVEN = "Marina Rogério Tatiane Cleber Iolanda Fabrício Débora Wagner Luciana Heitor Simone Otávio Kátia Jonas Priscila"
SURNAMES = (
    "Albuquerque Siqueira Nogueira Tavares Figueiredo Kowalski Bezerra Yamamoto Pacheco Schneider Magalhães"
)
WORDS = "girassol pitanga abacate tucano jabuti mamute violeta cometa farofa pipoca"
FONTS = ("Liberation Sans", "DejaVu Sans", "Liberation Serif", "Liberation Mono", "DejaVu Sans Condensed")
THEMES = (("#fff", "#111"), ("#f0f0f0", "#333"), ("#1e1e1e", "#ddd"), ("#e8eef7", "#456"))
MEDIA = ("png", "png", "jpeg", "shrunk jpeg", "scanned pdf", "pdf")
LAYOUTS = (
    "<p>{error}</p><table><tr><td>Nome:<td>{name}<tr><td>CPF:<td>{cpf}<tr><td>E-mail:<td>{email}"
    "<tr><td>Senha:<td>{password}</table><button>OK</button> <button>Cancelar</button>",
    "Nome completo<br><input value='{name}'><br>CPF<br><input value='{cpf}'><br>E-mail<br><input value='{email}'>"
    "<br>Senha<br><input value='{password}'><p style='color:#d33'>{error}</p>",
    "<p>12/03/2024 09:14:07 INFO conectando user={email} password={password}<br>12/03/2024 09:14:08 WARN cadastro de "
    "{name} doc {cpf} pendente<br>12/03/2024 09:14:09 {error}</p>",
    "<table border=1 cellpadding=4 style='border-collapse:collapse'><tr><th>Funcionário<th>CPF<th>E-mail<th>Senha"
    "<tr><td>{name}<td>{cpf}<td>{email}<td>{password}</table><p>{error}</p>",
    "<p>Bom dia, aqui é {name}. Tentei entrar com {email} e a senha {password}, mas aparece:</p><p>{error}</p>"
    "<p>Meu CPF é {cpf}.</p>",
)
ERRORS = ("Erro {}: falha ao gravar o registro.", "Não foi possível concluir a operação ({}).")
PLANTED = ("password", "cpf", "email", "name")


def invent(chance: random.Random) -> dict[str, str]:
    pick, number = chance.choice, chance.randrange
    digits = [number(10) for _ in range(9)]
    for _ in range(2):
        digits.append(sum(d * (len(digits) + 1 - at) for at, d in enumerate(digits)) * 10 % 11 % 10)
    name = [pick(GIVEN.split()), *chance.sample(SURNAMES.split(), 2)]
    word = pick(WORDS.split())
    scrambled = "".join(chance.choices("abcdefghjkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789", k=10))
    code = pick(
        [
            f"ORA-{number(10**5):05}",
            f"0x8007{number(16**4):04X}",
            f"E{number(1000, 9999)}",
            f"FIS-{number(1000, 9999)}",
        ]
    )
    return {
        "name": " ".join(pick([name, name, map(str.upper, name)])),
        "cpf": pick(["{}{}{}.{}{}{}.{}{}{}-{}{}"] * 2 + ["{}" * 11]).format(*digits),
        "email": f"{pick(['lrp', 'vqz', 'dkm'])}{pick(['.', '_', ''])}{pick(['brandt', 'ferraz', 'xavier'])}@"
        + pick(["gmail.com", "acme.com.br", "hotmail.com"]),
        "password": pick(
            [f"{word.title()}{pick('@#!')}{number(10**4)}", f"{word}{number(10, 999)}", scrambled, word,
             str(number(10**5, 10**8))]
        ),
        "code": code,
        "error": pick(ERRORS).format(code),
    }  # fmt: skip


def render(page: Page, facts: dict[str, str], medium: str, chance: random.Random) -> bytes:
    paper, ink = THEMES[0] if "pdf" in medium else chance.choice(THEMES)
    page.set_content(
        f"<style>*{{font:{chance.randint(11, 16)}px '{chance.choice(FONTS)}';color:{ink}}} input{{width:320px}}"
        f"body,input,button{{background:{paper}}}</style><div style='background:#246;color:#fff;padding:6px'>"
        f"Gestão Empresarial - Cadastro</div>{chance.choice(LAYOUTS).format(**facts)}"
    )
    if medium == "pdf":
        return page.pdf()
    if medium == "png":
        return page.screenshot()
    image, saved = Image.open(io.BytesIO(page.screenshot())).convert("RGB"), io.BytesIO()
    if medium == "scanned pdf":
        image = image.resize((1640, 600)).rotate(
            chance.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor="white"
        )
        image.filter(ImageFilter.GaussianBlur(0.6)).save(saved, "PDF", resolution=200)
    else:
        image.resize((656, 240) if "shrunk" in medium else image.size).save(saved, "JPEG", quality=60)
    return saved.getvalue()


def make(folder: Path, count: int, seed: int) -> list[dict[str, str]]:
    chance, cases = random.Random(seed), []
    folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 820, "height": 300})
        for number in range(count):
            medium, facts = MEDIA[number % len(MEDIA)], invent(chance)
            cases.append({**facts, "medium": medium, "path": f"{number}.{medium.split()[-1]}"})
            (folder / cases[-1]["path"]).write_bytes(render(page, facts, medium, chance))
    ticket = {"status": "closed", "opened_at": "2024-03-01T09:00:00Z", "title": "Erro ao salvar"}
    with (folder / "history.jsonl").open("w") as history, (folder / "questions.jsonl").open("w") as questions:
        for number, case in enumerate(cases):
            message = {"text": "A tela mostra isto.", "attachments": [{"path": case["path"]}]}
            print(json.dumps({**ticket, "id": number, "messages": [message]}), file=history)
            print(json.dumps({"id": number, "text": case["code"]}), file=questions)
    return cases


def survives(kind: str, value: str, text: str) -> bool:
    parts = {"name": value.split(), "email": value.split("@")[:1]}.get(kind, [value])
    text = re.sub(r"[\W_]", "", fold(without_markers(text)))
    return any(
        SequenceMatcher(None, part, text[start : start + len(part)]).ratio() >= 0.75
        for part in (re.sub(r"[\W_]", "", fold(each)) for each in parts)
        for start in range(len(text))
    )


def stages(raw: str, cleaner: Cleaner) -> dict[str, str]:
    usual, careful = extract(raw, OperatorRules()).text, extract_misread(raw, OperatorRules()).text
    masked = cleaner.mask([usual, careful])
    return {"as read": raw, "a message's cleaning": masked[0].text, "an attachment's": masked[1].text}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=120)
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    cleaner = Cleaner("portuguese", (), OperatorRules(), name_finder("portuguese"))
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    cases, languages = make(arguments.folder, arguments.files, arguments.seed), ocr_languages()
    started = time.monotonic()
    for case in cases:
        try:
            raw = text_of(read_file(arguments.folder, case["path"]), languages)[0]
        except Skipped:
            raw = ""
        for stage, text in stages(raw, cleaner).items():
            found = [kind for kind in PLANTED if survives(kind, case[kind], text)]
            for medium in (case["medium"], "all"):
                counts[medium, stage].update(["files", *found, *["code"] * (case["code"] in text)])
    columns = ("files", *PLANTED, "code")
    rows = [(*key, *(count[name] for name in columns)) for key, count in sorted(counts.items())]
    print(tabulate(rows, ("medium", "text", *columns)))
    print(f"{(time.monotonic() - started) / len(cases):.1f} s a file")


if __name__ == "__main__":
    main()
