"""What the audit and the gate object to in a cleaned text."""

from kb_assets.cleaning.audit.detectors import Auditor, Finding
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import Page, Span


def suspect(text: str, auditor: Auditor, rules: OperatorRules) -> list[Finding]:
    """Give each detector's first finding in a text, except personal data that the operator's rules keep."""
    findings = auditor.scan(text)
    unkept = set(rules.unless_kept(Page(text), list(map(_core, findings)))) if findings else set()
    left = [found for found in findings if found.routine == "secrets" or _core(found) in unkept]
    return list({found.detector: found for found in reversed(left)}.values())


def _core(found: Finding) -> Span:
    """Give what a rule must keep: not a phone's prefixes, nor a street's number."""
    start, end = found.start, found.end
    if found.detector == "phone":
        start = max(start, end - 8)
    elif found.detector == "address":
        end -= (end - start) // 3
    return Span(start, end, found.routine)
