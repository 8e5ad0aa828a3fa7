"""Messages cleaned per CPU second, side by side with Presidio set up for Portuguese.

    pip install -e '.[benchmark]'
    python benchmarks/cleaning_speed.py FOLDER     # FOLDER holds forum.jsonl and people.csv

Each cleaner runs in a process of its own. "Cold" counts imports and model loading; "warm" does not.
"""

import argparse
import csv
import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

Clean = Callable[[Sequence[str]], object]
People = list[dict[str, str]]

# It makes both cleaners load their model, and shares no unusual word with the measured messages.
WARM_UP = "A nota foi para Xandu Kirotê, CPF 111.444.777-35, em 02/05/1970, e a senha é abacaxi."


def kb_assets(people: People) -> Clean:
    from kb_assets.cleaning.cleaner import Cleaner
    from kb_assets.cleaning.engine.operator_rules import OperatorRules
    from kb_assets.cleaning.names.directory import Person
    from kb_assets.models.ner import name_finder

    find_names = name_finder("portuguese")
    assert find_names
    find_names([WARM_UP])
    directory = [Person(row["name"], row["role"], row["email"], row["login"]) for row in people]
    return Cleaner("portuguese", directory, OperatorRules(), find_names).clean


def presidio(people: People) -> Clean:
    import tldextract
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine, Pattern, PatternRecognizer
    from presidio_analyzer.nlp_engine import SpacyNlpEngine
    from presidio_analyzer.predefined_recognizers import PhoneRecognizer
    from presidio_anonymizer import AnonymizerEngine

    from kb_assets.models.ner import fetch_model

    # Its e-mail check would otherwise download the list of public suffixes.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())
    engine = SpacyNlpEngine(models=[{"lang_code": "pt", "model_name": str(fetch_model())}])
    analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=["pt"])
    shapes = {"CPF": r"\b\d{3}\.?\d{3}\.?\d{3}-?\d\d\b", "CNPJ": r"\b\d\d\.?\d{3}\.?\d{3}/?\d{4}-?\d\d\b"}
    for recogniser in (
        PhoneRecognizer(supported_language="pt", supported_regions=("BR",)),
        PatternRecognizer("PERSON", supported_language="pt", deny_list=[row["name"] for row in people]),
        *(
            PatternRecognizer(name, supported_language="pt", patterns=[Pattern(name, shape, 0.8)])
            for name, shape in shapes.items()
        ),
    ):
        analyzer.registry.add_recognizer(recogniser)
    batches, anonymizer = BatchAnalyzerEngine(analyzer), AnonymizerEngine()

    def clean(texts: Sequence[str]) -> list[str]:
        found = batches.analyze_iterator(texts, language="pt", batch_size=64)
        return [anonymizer.anonymize(text, each).text for text, each in zip(texts, found, strict=True)]

    return clean


def measure(build: Callable[[People], Clean], folder: Path) -> dict[str, float]:
    texts = [json.loads(line)["text"] for line in (folder / "forum.jsonl").read_bytes().splitlines()]
    with (folder / "people.csv").open(encoding="utf-8", newline="") as rows:
        people = list(csv.DictReader(rows))
    started = time.process_time()
    clean = build(people)
    clean([WARM_UP])
    ready = time.process_time()
    clean(texts)
    done = time.process_time()
    return {"warm": len(texts) / (done - ready), "cold": len(texts) / (done - started)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rates = {}
    for build in (kb_assets, presidio):
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
            rates[build.__name__] = process.submit(measure, build, folder).result()
    rates["ratio"] = {start: rate / rates["presidio"][start] for start, rate in rates["kb_assets"].items()}
    print(f"{'messages per CPU second':<24}{'warm':>9}{'cold':>9}")
    for name, rate in rates.items():
        print(f"{name:<24}{rate['warm']:>9.1f}{rate['cold']:>9.1f}")


if __name__ == "__main__":
    main()
