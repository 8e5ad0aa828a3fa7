"""Which routine gives each reason code. The names are those of `kb audit`."""

from collections.abc import Iterable

_CODES = {
    "normalisation": "html encoded_html",
    "secrets": "secret encrypted_block",
    "personal_data": "client_name agent_name person_name cpf cnpj pis cns rg cnh document lawsuit_number card "
    "bank_account pix plate email phone ip login address cep birth_date",
    "operator_rules": "operator_rule",
    "quotes_and_notices": "quoted_reply forwarded_header footer automatic",
    "templates": "template",
    "courtesy": "greeting closing signature courtesy empty",
    "limits": "too_long routine_failed unsettled",
    "erasure": "erased",
}
_ROUTINES = {code: routine for routine, codes in _CODES.items() for code in codes.split()}


def by_routine(reasons: Iterable[str]) -> dict[str, list[str]]:
    """Group reason codes by routine. A stored one that today's rules no longer give goes under `other`."""
    grouped: dict[str, list[str]] = {}
    for reason in reasons:
        grouped.setdefault(_ROUTINES.get(reason, "other"), []).append(reason)
    return grouped
