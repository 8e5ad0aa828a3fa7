"""What the audit and the gate object to in a cleaned text."""

from bisect import bisect_right

from kb_assets.cleaning.audit.detectors import Auditor, Finding
from kb_assets.cleaning.operator_rules import OperatorRules
from kb_assets.cleaning.spans import Page, settle


def suspect(text: str, auditor: Auditor, rules: OperatorRules) -> list[Finding]:
    """The findings in a text, but for personal data that the operator has declared fit to keep."""
    findings = auditor.scan(text)
    kept = settle(rules.kept(Page(text))) if findings else []
    starts = [span.start for span in kept]

    def is_kept(finding: Finding) -> bool:
        at = bisect_right(starts, finding.start)
        return finding.routine != "secrets" and at > 0 and kept[at - 1].end >= finding.end

    # In one text, a detector's first finding stands for its others.
    return list({found.detector: found for found in reversed(findings) if not is_kept(found)}.values())
