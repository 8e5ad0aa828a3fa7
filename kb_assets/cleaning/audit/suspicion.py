"""What the audit and the gate object to in a cleaned text."""

from kb_assets.cleaning.audit.detectors import Auditor, Finding
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import Page, Span


def suspect(text: str, auditor: Auditor, rules: OperatorRules) -> list[Finding]:
    """Give the findings in a text, except personal data that the operator's rules keep."""
    findings = auditor.scan(text)
    spans = [Span(found.start, found.end, found.routine) for found in findings]
    unkept = set(rules.unless_kept(Page(text), spans)) if spans else set()
    left = [f for f, span in zip(findings, spans, strict=True) if f.routine == "secrets" or span in unkept]
    # In one text, a detector's first finding stands for its others.
    return list({found.detector: found for found in reversed(left)}.values())
