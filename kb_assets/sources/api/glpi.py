"""GLPI 10 and 11 through the legacy REST API. Tickets are mapped as in sql/sources/glpi.sql.

It has met only a stand-in, which was checked against GLPI's apirest.md and source. GLPI silently leaves out what the
account may not see. Validations and satisfaction surveys are not read.

A note quotes another customer's case only if everyone who may read it is also staff in that case's entity. Deleting or
emptying a note may mark an unanswered ticket as taken into account, and GLPI has no flag against that. A merge can copy
a note to another ticket, where the copy stays private but is not removed with the note.

The account itself opens a ticket from the chat, so the customer sees it only once an agent adds them as requester.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property
from html import escape
from itertools import count
from typing import Any

from kb_assets.cleaning.engine.normalise import GLPI_ID, decoded_label
from kb_assets.errors import KbError
from kb_assets.sources.api.client import ApiError, Headers, Query
from kb_assets.sources.api.helpdesk import Helpdesk, Json, MayQuote, not_private, same_customer
from kb_assets.sources.api.note import NewTicket, Note, reference_of
from kb_assets.ticket import MAX_LABEL_CHARACTERS, Author, Ticket, in_utc, tidy

_API = "apirest.php"
_PAGE, _OVERLAP = 500, 50
_FEW_TICKETS = 20  # Past these, it is cheaper to read all links at once.
_ROOT, _REQUESTER, _ASSIGNED, _DUPLICATE, _REFUSED = 0, 1, 2, 2, 4
_READ, _UPDATE, _PURGE, _SEE_ALL, _ADD_TO_ALL, _SEE_PRIVATE = 1, 2, 16, 1024, 4096, 8192
_NOTES = {"ITILFollowup": "followup", "TicketTask": "task"}  # With the name of each one's right.
_MENTION = re.compile(r'(data-user-mention="true"[^<>&]{0,200}(?:>|&#62;))@')

# A right's name, its bits of which one will do, its place in a profile, and what is lost without it.
_TO_READ = (
    ("ticket", _SEE_ALL, "Tickets > See all tickets", "other people's tickets are left out"),
    ("followup", _READ, "Followups > See public ones", "public follow-ups are lost"),
    (
        "followup",
        _SEE_PRIVATE,
        "Followups > See private ones",
        "they are lost, and tickets' files are internal",
    ),
    ("task", _READ, "Tasks > See public ones", "public tasks are lost"),
    ("task", _SEE_PRIVATE, "Tasks > See private ones", "they are lost, and tickets' files are internal"),
    ("user", _READ, "Users > Read", "authors are unknown, so fewer names are masked"),
    ("profile", _READ, "Profiles > Read", "only those who were assigned a ticket count as agents"),
    ("entity", _READ, "Entities > Read", "with KB_EXCLUDE set, every ticket stays out"),
    (
        "itilcategory",
        _READ,
        "ITIL categories > Read",
        "modules are lost; with KB_EXCLUDE set, their tickets too",
    ),
)
_TO_OPEN_FILES = (("document", _READ, "Documents > Read", "no attachment is read"),)
_TO_POST = (
    ("followup", _ADD_TO_ALL, "Followups > Add to all tickets", "no note is posted"),
    (
        "followup",
        _SEE_PRIVATE,
        "Followups > See private ones",
        "no note is posted, as none could be read back",
    ),
    ("followup", _PURGE | _UPDATE, "Followups > Purge", "no note is posted, as none could be removed"),
)
_TO_QUOTE = (
    ("profile", _READ, "Profiles > Read", "a note quotes only its own customer's cases"),
    ("user", _READ, "Users > Read", "a note quotes only its own customer's cases"),
    ("entity", _READ, "Entities > Read", "a note quotes only its own customer's cases"),
)
_SIGN_IN_FAULTS = {
    "ERROR_WRONG_APP_TOKEN_PARAMETER": "The application token, after the colon in the URL, is wrong",
    "ERROR_APP_TOKEN_PARAMETERS_MISSING": "It asks for an application token. Write USER_TOKEN:APP_TOKEN in the URL",
    "ERROR_NOT_ALLOWED_IP": "No active API client covers this machine's address. Add one in Setup > General > API",
    "ERROR_LOGIN_PARAMETERS_MISSING": "Its web server drops the Authorization header. Let that header reach PHP",
}


class Glpi(Helpdesk):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._known, self._author = cache(self._maybe), cache(self._read_author)
        self._tickets_read = count()

    # The session.

    def sign_in(self) -> Headers:
        user, secret = self.address.user, self.address.secret
        app = {"App-Token": secret} if user and secret else {}
        login = {"Authorization": f"user_token {user or secret}", **app}
        reply = self.api.call("GET", f"{_API}/initSession", headers=login, signed=False, accepts=(400,))
        if not isinstance(session := reply.json(), dict) or "session_token" not in session:
            fault = str(session[0]) if isinstance(session, list) and session else ""
            cause = _SIGN_IN_FAULTS.get(fault, "Enable the REST API and its login with an external token")
            raise KbError("source_login_refused", f"GLPI opens no session. {cause}.")
        headers = {"Session-Token": session["session_token"], **app}

        def ask(method: str, action: str, body: Json | None = None) -> Any:
            return self.api.call(method, f"{_API}/{action}", body=body, headers=headers, signed=False)

        # A session starts in the default profile, which is often Self-Service, and in the default entity.
        for profile in ask("GET", "getMyProfiles").json()["myprofiles"]:
            if ask("GET", "getActiveProfile").json()["active_profile"].get("ticket", 0) & _SEE_ALL:
                break
            ask("POST", "changeActiveProfile", {"profiles_id": profile["id"]})
        ask("POST", "changeActiveEntities", {"is_recursive": True})  # Naming no entity means all of them.
        return headers

    def sign_out(self) -> None:
        self.api.call("GET", f"{_API}/killSession", retries=())

    def verify(self) -> None:
        self.api.get(f"{_API}/getActiveProfile")

    @cached_property
    def _session(self) -> Json:
        return dict(self.api.get(f"{_API}/getFullSession")["session"])

    def _may(self, right: str, bits: int) -> bool:
        return bool(self._session["glpiactiveprofile"].get(right, 0) & bits)

    def _lacking(self, rights: Iterable[tuple[str, int, str, str]]) -> list[str]:
        return [
            f'The account\'s profile lacks "{name}": {loss}.'
            for right, bits, name, loss in rights
            if not self._may(right, bits)
        ]

    def lacks(self) -> list[str]:
        lacks = self._lacking(_TO_READ + _TO_OPEN_FILES * self.opens_files)
        clock = self._session["glpi_currenttime"]
        if abs(self._moment(clock) - datetime.now(UTC)) > timedelta(minutes=20):
            lacks.append(f"GLPI's clock says {clock}. Set KB_TIMEZONE to its zone, or every time is misread.")
        return lacks

    # Rows.

    def _page(self, path: str, query: Query, start: int, size: int) -> tuple[list[Json], int]:
        asked = {"get_hateoas": "false", "range": f"{start}-{start + size - 1}", **query}
        reply = self.api.call("GET", f"{_API}/{path}", asked)
        rows, total = reply.json(), int(reply.headers.get("content-range", "0").rpartition("/")[2])
        if not isinstance(rows, list) or (total and not rows):  # So GLPI 10 answers when its query fails.
            raise _broken(path)
        return rows, total

    def _rows(self, path: str, query: Query | None = None) -> Iterator[Json]:
        """Give every row, by id. Pages go by position, so they overlap, which shows that no row slipped between."""
        last = -1
        for start in count(0, _PAGE - _OVERLAP):
            rows, _ = self._page(path, {"sort": "id", "order": "ASC", **(query or {})}, start, _PAGE)
            if start and not (
                rows and rows[0]["id"] <= last and (rows[-1]["id"] > last or len(rows) < _PAGE)
            ):
                raise _broken(path)
            yield from (row for row in rows if row["id"] > last)
            if len(rows) < _PAGE:
                return
            last = rows[-1]["id"]

    def _maybe(self, path: str) -> Json:
        """Give an item, or nothing if it is gone or hidden."""
        with _unless(403, 404):
            return dict(self.api.get(f"{_API}/{path}", {"get_hateoas": "false"}))
        return {}

    def _visible(self, path: str, query: Query | None = None) -> list[Json]:
        with _unless(403, 404):
            return list(self._rows(path, query))
        return []

    def _moment(self, written: str | None) -> datetime:
        """Give a time that may be null, or MySQL's zero, as one long ago."""
        return in_utc(datetime.fromisoformat(max(written or "", "1970-01-02")), self.timezone)

    # The listing. It takes in the bin, so that a ticket that is sent there shows as a change.

    def listing(self, since: datetime | None) -> Iterator[tuple[int, datetime]]:
        for place in ({"is_deleted": 0}, {"is_deleted": 1}):
            for row in self._latest(place, since) if since else self._rows("Ticket", place):
                stamp = self._moment(row["date_mod"])
                if since is None or stamp >= since:
                    yield row["id"], stamp

    def _latest(self, place: Query, since: datetime) -> Iterable[Json]:
        """Ask for ever longer first pages, since equal dates have no fixed order from one page to the next."""
        for size in (50, 200, 800, 3200):
            rows, _ = self._page("Ticket", {"sort": "date_mod", "order": "DESC", **place}, 0, size)
            if len(rows) < size or self._moment(rows[-1]["date_mod"]) < since:
                return rows
        return self._rows("Ticket", place)

    def count(self) -> int | None:
        if not self._may("ticket", _SEE_ALL):  # GLPI then counts a ticket once for each of its actors.
            return None
        return sum(self._page("Ticket", {"is_deleted": at, "only_id": "true"}, 0, 1)[1] for at in (0, 1))

    # A ticket. Its text goes as it is stored: the cleaning tells GLPI's encodings apart.

    def ticket(self, number: int) -> Json:
        asked = {
            "get_hateoas": "false",
            "add_keys_names[]": "entities_id",
            "with_documents": int(self.opens_files),
        }
        row = self.api.get(f"{_API}/Ticket/{number}", asked)
        posts, links = self._thread(row), self._links(number)
        actors = self._rows(f"Ticket/{number}/Ticket_User")
        requester = next((actor for actor in actors if actor["type"] == _REQUESTER), None)
        pairs = [({link["tickets_id_1"], link["tickets_id_2"]}, link["link"]) for link in links]
        return {
            "id": number,
            "title": row["name"],
            "description": _text(row),
            "status": "deleted"
            if row["is_deleted"]
            else {5: "solved", 6: "closed"}.get(row["status"], "open"),
            "opened_at": row["date"],
            "closed_at": row["solvedate"] or row["closedate"],
            "nature": {1: "incidente", 2: "requisição"}.get(row["type"]),
            **self._placed(row),
            "author": requester and self._requester(requester),
            "messages": [self._message(post) for post in posts if _text(post).strip()],
            "links": [
                {"to": min(pair), "kind": "duplicate" if kind == _DUPLICATE else "related"}
                for pair, kind in sorted(pairs, key=lambda link: str(min(link[0])))
                if min(pair) < number
            ],
            "attachments": self._files(row, posts, links) if self.opens_files else [],
        }

    def _placed(self, row: Json) -> Json:
        """Give a ticket's customer, module and groups. Where those are hidden, it may be one to leave out."""
        entities = [self._known(f"Entity/{row['entities_id']}")]
        while entities[-1].get("id", _ROOT) != _ROOT:
            entities.append(self._known(f"Entity/{entities[-1]['entities_id']}"))
        category = (
            self._known(f"ITILCategory/{row['itilcategories_id']}") if row["itilcategories_id"] else None
        )
        subject = decoded_label(category["completename"]) if category else None
        paths = [decoded_label(each["completename"]) for each in (category, *entities) if each]
        entity = entities[0] or {"id": row["entities_id"], "name": row["_keys_names"]["entities_id"]}
        groups = {*paths, *map(_customer, filter(None, entities))}
        return {
            "client": _customer(entity),
            "module": subject and subject.partition(" > ")[0],
            "subject": subject,
            "groups": sorted(group[:MAX_LABEL_CHARACTERS] for group in groups),
            "confidential": self.leaves_out and {} in (entities[0], category),
        }

    def _notes(self, number: int) -> list[Json]:
        return [
            {**row, "kind": kind, "internal": row.get("is_private") != 0}
            for kind, right in _NOTES.items()
            if self._may(right, _READ | _SEE_PRIVATE)
            for row in self._rows(f"Ticket/{number}/{kind}")
        ]

    def _thread(self, ticket: Json) -> list[Json]:
        """Give follow-ups, tasks and solutions by time, less the copies from a ticket that has left the bin."""
        posts = []
        for note in self._notes(ticket["id"]):
            if (origin := note["sourceitems_id"]) in (0, ticket["id"]):
                posts.append(note)
            elif self._known(f"Ticket/{origin}").get("is_deleted", True):
                is_own = self._is_of(ticket["entities_id"], origin)
                posts.append(note if is_own else {**note, "internal": True})
        for row in self._rows(f"Ticket/{ticket['id']}/ITILSolution"):
            marks = {"solution": row["status"] != _REFUSED, "refused": row["status"] == _REFUSED}
            posts.append(
                {**row, **marks, "kind": "ITILSolution", "internal": False, "date": row["date_creation"]}
            )
        return sorted(posts, key=lambda post: post["date"] or "9")

    def _is_of(self, entity: int, origin: int, passed: frozenset[int] = frozenset()) -> bool:
        """Whether a merged ticket is surely this entity's, as is every ticket that was merged into it."""
        if self._known(f"Ticket/{origin}").get("entities_id") != entity or not self._may("followup", _READ):
            return False
        with _unless(403, 404):
            earlier = {note["sourceitems_id"] for note in self._notes(origin)} - {0, origin, *passed}
            return all(self._is_of(entity, each, passed | {origin}) for each in earlier)
        return False

    def _message(self, post: Json) -> Json:
        marks = {name: post.get(name) for name in ("id", "internal", "solution", "refused")}
        author = self._author(post["users_id"]) or None
        return {**marks, "text": _text(post), "created_at": post["date"], "author": author}

    def _links(self, number: int) -> list[Json]:
        """GLPI cannot narrow `Ticket/N/Ticket_Ticket` to one ticket, so each end is searched."""
        if next(self._tickets_read) >= _FEW_TICKETS:
            return self._all_links.get(number, [])
        searches = ({f"searchText[tickets_id_{end}]": f"^{number}$"} for end in (1, 2))
        return [link for search in searches for link in self._visible("Ticket_Ticket", search)]

    @cached_property
    def _all_links(self) -> dict[int, list[Json]]:
        return _by(self._visible("Ticket_Ticket"), "tickets_id_1", "tickets_id_2")

    # Files.

    def _files(self, ticket: Json, posts: list[Json], links: list[Json]) -> list[Json]:
        own = self._visible(f"Ticket/{ticket['id']}/Document_Item")
        # `_documents` tells whether any message has a file, but leaves out the images in a text.
        elsewhere = {each["assocID"] for each in ticket["_documents"]} - {filing["id"] for filing in own}
        held = self._held_back(ticket, own, links) if own else set()
        filings = [(filing, filing["documents_id"] in held) for filing in own] + [
            (filing, post["internal"])
            for post in posts
            if elsewhere or "docid=" in _text(post)
            for filing in self._visible(f"{post['kind']}/{post['id']}/Document_Item")
        ]
        files = []
        for filing, is_internal in sorted(filings, key=lambda each: each[0]["date_creation"] or "9"):
            document = self._maybe(f"Document/{filing['documents_id']}")
            if document.get("filepath") and not document["is_deleted"]:
                path = f"{document['id']}/{document['filepath']}"  # A stored file is named by its checksum.
                internal = is_internal or filing.get("is_private", 0) != 0  # GLPI 10 has no such column.
                files.append({"path": path, "internal": internal, "created_at": filing["date_creation"]})
        return files

    def _held_back(self, ticket: Json, own: list[Json], links: list[Json]) -> set[int]:
        """Give the documents under the ticket itself that may be a private note's or another customer's."""
        number = ticket["id"]
        if all(self._may(right, bit) for right in _NOTES.values() for bit in (_READ, _SEE_PRIVATE)):
            with _unless(403, 404):
                notes = self._notes(number)
                held = self._of_private_notes(notes, own)
                # A merge's follow-up may have been deleted, but its link to the ticket in the bin stays.
                linked = {link["tickets_id_1"] for link in links} - {number}
                binned = {each for each in linked if self._known(f"Ticket/{each}").get("is_deleted", True)}
                for origin in {note["sourceitems_id"] for note in notes} - {0, number} | binned:
                    there = list(self._rows(f"Ticket/{origin}/Document_Item"))
                    is_own = self._is_of(ticket["entities_id"], origin)
                    held |= (
                        self._of_private_notes(self._notes(origin), there) if is_own else _documents(there)
                    )
                return held
        return _documents(own)

    def _of_private_notes(self, notes: list[Json], filings: list[Json]) -> set[int]:
        """A note's file may be filed under the ticket too, or only there, within a minute of the note."""
        held = set()
        for note in (note for note in notes if note["internal"]):
            held |= _documents(self._rows(f"{note['kind']}/{note['id']}/Document_Item"))
            gaps = ((each, self._moment(each["date_mod"]) - self._moment(note["date"])) for each in filings)
            held |= _documents(each for each, gap in gaps if abs(gap) <= timedelta(minutes=1))
        return held

    def download(self, path: str, most_bytes: int) -> bytes:
        return self.api.download(f"{_API}/Document/{int(path.partition('/')[0])}?alt=media", most_bytes)

    # People. An agent has been assigned a ticket, or has a profile that may update tickets.

    def _rights(self, name: str) -> dict[int, int]:
        rows = self._visible("ProfileRight", {"searchText[name]": f"^{name}$"})
        return {row["profiles_id"]: row["rights"] for row in rows}

    @cached_property
    def _agent_profiles(self) -> set[int]:
        return {profile for profile, bits in self._rights("ticket").items() if bits & _UPDATE}

    def _read_author(self, number: int) -> Json:
        if not (user := self._maybe(f"User/{number}") if number else {}):
            return {}
        grants = self._visible(f"User/{number}/Profile_User")
        is_agent = any(grant["profiles_id"] in self._agent_profiles for grant in grants)
        with _unless(403, 404):
            search = {"searchText[type]": _ASSIGNED}
            is_agent = is_agent or bool(self._page(f"User/{number}/Ticket_User", search, 0, 1)[0])
        return _person(user, self._visible(f"User/{number}/UserEmail"), is_agent)

    def _requester(self, actor: Json) -> Json | None:
        return _by_address(actor) | self._author(actor["users_id"]) or None

    def people(self) -> list[Author]:
        emails, actors = self._visible("UserEmail"), self._visible("Ticket_User")
        grants = self._visible("Profile_User")
        agents = {grant["users_id"] for grant in grants if grant["profiles_id"] in self._agent_profiles}
        agents |= {actor["users_id"] for actor in actors if actor["type"] == _ASSIGNED}
        users, owned = (
            self._visible("User") + self._visible("User", {"is_deleted": 1}),
            _by(emails, "users_id"),
        )
        people = [_person(user, owned.get(user["id"], []), user["id"] in agents) for user in users]
        people += [{"email": row["email"]} for row in emails if not row["is_default"]]
        people += [_by_address(actor) for actor in actors if actor["alternative_email"]]
        return sorted({Author.model_validate(person) for person in people}, key=repr)

    # Notes.

    def lacks_for_notes(self) -> list[str]:
        lacks = self._lacking(_TO_POST + _TO_QUOTE)
        if self._may("entity", _READ) and not self._maybe(f"Entity/{_ROOT}"):
            lacks.append(
                "The account is not in the root entity: a note quotes only its own customer's cases."
            )
        return lacks

    def prove_private(self, ticket: Ticket) -> MayQuote:
        """GLPI keeps the private mark whoever sets it. What varies is who may read what is private."""
        vars(self).pop("_session", None)
        if missing := [name for right, bits, name, _ in _TO_POST if not self._may(right, bits)]:
            raise not_private(f'the account\'s profile lacks "{missing[0]}"')
        is_own = same_customer(ticket)
        parents = {row["id"]: row["entities_id"] for row in self._visible("Entity")}
        here = _lineage(_entity_of(ticket.client), parents)
        if _ROOT not in here or not (grants := self._private_readers()):
            return is_own
        readers = {grant["users_id"] for grant in grants if _covers(grant, here)}

        def may_quote(case: Ticket) -> bool:
            there = [*_lineage(_entity_of(case.client), parents), _ROOT]
            staff = {grant["users_id"] for grant in grants if grant["is_staff"] and _covers(grant, there)}
            return is_own(case) or readers <= staff

        return may_quote

    def _private_readers(self) -> list[Json]:
        """Give each grant of a profile that sees private follow-ups, or none if that cannot be told."""
        tickets = self._rights("ticket")
        standard = {row["id"] for row in self._visible("Profile") if row["interface"] == "central"}
        staff = {profile for profile in standard if tickets.get(profile, 0) & (_UPDATE | _SEE_ALL)}
        with _unless(403, 404):
            return [
                {**grant, "is_staff": profile in staff}
                for profile, bits in self._rights("followup").items()
                if bits & _SEE_PRIVATE
                for grant in self._rows(f"Profile/{profile}/Profile_User")
            ]
        return []

    def post_note(self, ticket: int, note: Note) -> None:
        # A flag counts by its presence. So does `pending`, which as false would end the ticket's waiting.
        quiet = {"_disablenotif": True, "_no_reopen": True, "_do_not_compute_takeintoaccount": True}
        fields = {"itemtype": "Ticket", "items_id": ticket, "is_private": 1, "content": _kept(note.html())}
        self.api.write("POST", f"{_API}/ITILFollowup", {"input": fields | quiet})

    def remove_note(self, ticket: int, message: int, emptied: Note) -> None:
        path, note = f"{_API}/ITILFollowup", None
        with _unless(404):
            note = self.api.get(f"{path}/{message}")
        if note is None:
            return
        if (note["itemtype"], note["items_id"]) != ("Ticket", ticket) or not reference_of(note["content"]):
            raise KbError(
                "note_not_removed", f"Follow-up {message} is not a note of ours on ticket {ticket}."
            )
        # With the id in the path, GLPI would drop the flag and tell of the deletion.
        quiet = {"id": message, "_disablenotif": True}
        for method, fields in (("DELETE", {}), ("PUT", {"content": emptied.html(), "is_private": 1})):
            with _unless(400, 403):
                self.api.write(method, path, {"input": quiet | fields})
                return
        raise KbError(
            "note_not_removed",
            f'GLPI keeps the note on ticket {ticket}. Give the account\'s profile "Followups > Purge".',
        )

    def link(self, ticket: Ticket) -> str:
        return f"{self.address.root}/front/ticket.form.php?id={ticket.id}"

    # Tickets from the chat.

    def open_ticket(self, new: NewTicket) -> str:
        if not self._may("entity", _READ):
            raise KbError("source_forbidden", 'No ticket is opened: the profile lacks "Entities > Read".')
        number = _entity_of(new.client)
        entity = {} if number is None else self._maybe(f"Entity/{number}")
        if not entity or _customer(entity) != new.client:
            raise KbError("unknown_customer", "GLPI shows the account no entity with this customer's name.")
        text = "<br>".join(map(escape, new.text.splitlines()))
        content = _kept(f"<p>{text}</p><p>Aberto pelo chat, kb{new.reference}</p>")
        fields = {"entities_id": number, "name": tidy(new.title)[:250], "content": content}
        with _unless(400, 403):
            return f"#{self.api.write('POST', f'{_API}/Ticket', {'input': fields}).json()['id']}"
        raise KbError(
            "source_forbidden", 'GLPI refuses the ticket. Check that the profile has "Tickets > Create".'
        )

    def find_ticket(self, new: NewTicket) -> str | None:
        search = {
            "searchText[users_id_recipient]": f"^{self._session['glpiID']}$",
            "searchText[content]": f"kb{new.reference}",
        }
        found = (row for at in (0, 1) for row in self._rows("Ticket", {**search, "is_deleted": at}))
        return next((f"#{row['id']}" for row in found), None)


@contextmanager
def _unless(*statuses: int) -> Iterator[None]:
    """Leave the block if a call fails with one of these statuses."""
    try:
        yield
    except ApiError as error:
        if error.status not in statuses:
            raise


def _broken(path: str) -> KbError:
    return KbError("broken_listing", f"GLPI's list of {path} is cut short, or shifted meanwhile. Try again.")


def _by(rows: Iterable[Json], *columns: str) -> dict[int, list[Json]]:
    grouped = defaultdict(list)
    for row in rows:
        for column in columns:
            grouped[row[column]].append(row)
    return grouped


def _text(row: Json) -> str:
    """Drop a mention's @, after which the cleaning would take a first name for a login."""
    return _MENTION.sub(r"\1", row["content"] or "")


def _documents(filings: Iterable[Json]) -> set[int]:
    return {filing["documents_id"] for filing in filings}


def _customer(entity: Json) -> str:
    return tidy(f"{decoded_label(entity['name'] or 'entity')} #{entity['id']}")


def _entity_of(client: str | None) -> int | None:
    found = GLPI_ID.search(client or "")
    return int(found[0].removeprefix(" #")) if found else None


def _lineage(entity: int | None, parents: dict[int, int]) -> list[int | None]:
    """Give an entity and those above it, as far as they are visible."""
    parent = parents.get(entity) if entity else None
    return [entity, *(_lineage(parent, parents) if parent in parents else ())]


def _covers(grant: Json, lineage: list[int | None]) -> bool:
    return grant["entities_id"] in (lineage if grant["is_recursive"] else lineage[:1])


def _person(user: Json, emails: list[Json], is_agent: bool) -> Json:
    name = " ".join(filter(None, (user["firstname"], user["realname"])))
    email = max(emails, key=lambda row: row["is_default"])["email"] if emails else None
    role = "system" if user["name"] == "glpi-system" else "agent" if is_agent else "client"
    fields = {"name": decoded_label(name), "login": decoded_label(user["name"] or ""), "email": email}
    return {"role": role} | {key: value[:MAX_LABEL_CHARACTERS] for key, value in fields.items() if value}


def _by_address(actor: Json) -> Json:
    """A requester without an account is user 0, known only by an address."""
    is_guest = (actor["users_id"], actor["type"]) == (0, _REQUESTER)
    fields = {"email": actor["alternative_email"], "role": "client" if is_guest else None}
    return {key: value for key, value in fields.items() if value}


def _kept(html: str) -> str:
    """Keep a command's spaces, and its backslashes, which GLPI 10 may take for its own SQL escapes."""
    return html.replace("<blockquote>", '<blockquote style="white-space: pre-wrap">').replace("\\", "&#92;")
