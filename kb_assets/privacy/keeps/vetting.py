"""What is never proposed, however often it is written."""

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.operator_rules import OperatorRules
from kb_assets.cleaning.engine.spans import WORD, Page, Span
from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.cleaning.engine.views import find_in, views
from kb_assets.cleaning.extraction import extract_again
from kb_assets.cleaning.identifiers.finder import find_identifiers
from kb_assets.cleaning.lang.lexicon import GIVEN, SURNAME, kind_of
from kb_assets.cleaning.lang.name_words import SHARED_ACCOUNTS
from kb_assets.cleaning.names.directory import Directory, Person
from kb_assets.cleaning.suppression import Suppression
from kb_assets.privacy.keeps import contacts, products
from kb_assets.privacy.keeps.proposal import Value

_LONGEST = 200


class Vetting:
    def __init__(self, people: list[Person], rules: OperatorRules, erased: Suppression) -> None:
        self._directory, self._rules, self._erased = Directory(people), rules, erased
        # A department's account, such as "Suporte Técnico", has no word of a person's name.
        owners = [each for each in people if each.role != "system" and Directory([each]).words]
        self._own_emails = {fold(each.email) for each in owners if each.email}
        self._own_logins = {fold(each.login) for each in owners if each.login}
        self._has_colleagues = len({fold(each.name) for each in owners if each.role == "agent"}) > 1

    def vetted(self, value: Value) -> Value:
        """Give the spellings that may be proposed. One on the erasure list takes the others with it."""
        vetted = Value(value.kind)
        if not (any(map(self._erased.find, value.spellings)) or self._is_one_agents(value)):
            for spelling, holders in value.spellings.items():
                if self._is_plain(spelling) and not self._names_someone(value.kind, spelling):
                    vetted.add(spelling, holders)
        return vetted

    def _is_one_agents(self, value: Value) -> bool:
        """What appears only where one agent wrote may well be that agent's own."""
        known = [each.agents for each in value.holders if each.agents]
        return self._has_colleagues and bool(known and frozenset.intersection(*known))

    def _is_plain(self, spelling: str) -> bool:
        """Whether it holds no secret, no document and nothing that the operator has already ruled on."""
        if len(spelling) > _LONGEST or not spelling.isprintable() or MARKER.search(spelling):
            return False
        page, markers = Page(spelling), {each.marker for each in find_in(views(spelling), find_identifiers)}
        return (
            markers <= {*contacts.KINDS, "LOGIN"}
            and extract_again(spelling, self._rules).text == spelling
            and not any(self._rules.removed(page))
            and bool(self._rules.unless_kept(page, [Span(0, len(spelling), "")]))
        )

    def _names_someone(self, kind: str, spelling: str) -> bool:
        plain = fold(views(spelling, split=False)[-1].text)
        if kind == "email":
            return self._is_someones_mailbox(plain)
        words = WORD.findall(plain)
        if kind == products.KIND:
            return not self._directory.words.isdisjoint(words)
        return any(self._directory.knows(first, other) for first in words for other in words)

    def _is_someones_mailbox(self, email: str) -> bool:
        mailbox = email.partition("@")[0]
        if mailbox in SHARED_ACCOUNTS:
            return False
        names = (
            word in self._directory.words or kind_of(word) & (GIVEN | SURNAME)
            for word in WORD.findall(mailbox)
        )
        return email in self._own_emails or mailbox in self._own_logins or any(names)
