"""The `rules.toml` of a restored home: its own, and whatever else the backup's removed."""

import json

from kb_assets.cleaning.engine.operator_rules import OperatorRules, Rule, parse_rules
from kb_assets.db import erasure_list
from kb_assets.db.backup import archive
from kb_assets.errors import KbError
from kb_assets.settings import Settings


def rules_in(backup: bytes) -> OperatorRules:
    """Parse a backup's rules. A broken file gives no rules, since no load could have applied it."""
    try:
        return parse_rules(backup.decode("utf-8-sig"))
    except (KbError, UnicodeDecodeError):
        return OperatorRules()


def merged(settings: Settings, backup: bytes) -> bytes:
    """Add the backup's [[remove]] rules to the home's. Its [[keep]] unmasks, so it goes only to a new home."""
    if not settings.rules_file.exists():
        return backup
    own = settings.rules_file.read_bytes()
    present = parse_rules(own.decode("utf-8-sig", "replace")).remove
    lacking = [rule for rule in rules_in(backup).remove if rule not in present]
    # The operator was told to take an erased name out of the file, and the list masks it anyway.
    erasures = erasure_list.read_file(settings.erasures_file)
    erased = erasure_list.suppression_of(erasure_list.home_key(settings) or b"", erasures)
    added = [rule for rule in lacking if not any(erased.find_in_ticket([rule.source]))]
    both = own + "".join(map(_entry, added)).encode()
    parse_rules(both.decode("utf-8-sig", "replace"))
    return both


def put_back(settings: Settings, backup: bytes) -> None:
    file, rules = settings.rules_file, merged(settings, backup)
    if rules != (file.read_bytes() if file.exists() else b""):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with archive.private_file(file) as stream:
            stream.write(rules)


def _entry(rule: Rule) -> str:
    text = json.dumps(rule.source, ensure_ascii=False)
    matched = f"words = [{text}]" if rule.is_word else f"pattern = {text}"
    secret = "secret = true\nconfirmed = true\n" if rule.secret else ""
    return f'\n# From a restored backup.\n[[remove]]\n{matched}\nmarker = "{rule.marker}"\n{secret}'
