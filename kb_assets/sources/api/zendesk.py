"""Zendesk Support, through its API.

It has met only a stand-in, whose ticket and comment routes were checked against Zendesk's OpenAPI file.

A ticket is confidential if it has no public comment, lies in a private or unknown group, or has a tag that is a privacy
mark. Side conversations, custom fields, and tickets that only an AI agent handled are not read.

A deletion, a group made private, a renamed organisation and some redactions move no date, so they show only at the
daily reconciliation. A whole read may miss an older ticket that only the system touched in the minute before it.

A note is an update, so it runs triggers and restarts an automation's "Hours since update"; in a group of one agent,
Zendesk may also assign the ticket. Only a trigger's direct effect is checked: chains of triggers, automations, apps and
event webhooks are not. A shared ticket gets no note, but one that is shared later may take its note along.

An organisation's ticket from the chat is opened by its end user "Chat", who has no address. Zendesk therefore e-mails
no reply until an agent sets the requester.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from html import escape
from typing import Any

from kb_assets.errors import KbError
from kb_assets.sources.api.client import ApiError, Headers, Query, Reply
from kb_assets.sources.api.helpdesk import Helpdesk, Json, MayQuote, not_private, same_customer
from kb_assets.sources.api.note import NewTicket, Note, reference_of
from kb_assets.ticket import Author, Ticket

_EPOCH = datetime.fromtimestamp(0, UTC)
_SURELY_UNARCHIVED = timedelta(days=30)  # The plain list drops a ticket some 120 days after it closes.
_OVERLAP = timedelta(minutes=5)
_PAGE = 100
_SIDELOADS = "users,organizations,groups,ticket_forms,dates"
_CHAT_USER = "kb-assets-chat-"
_OWN_TICKETS_ONLY = ("organization", "requested")
_LIGHT_ROLES = (1, 3)  # A light agent and a contributor.
_VIA_API = "5"
_LIQUID = re.compile(r"(?<=\{)[{%]")  # The second character of a placeholder or a tag.
_MENTION = re.compile(r"(<\w[^<>]{0,200}mention[^<>]{0,200}>)@")
_MOVES_A_TICKET = ("status", "custom_status_id", "assignee_id")
_TELLS_OUTSIDERS = ("share_ticket", "reply_public", "satisfaction_score")


class Zendesk(Helpdesk):
    def __post_init__(self) -> None:
        super().__post_init__()
        self._looked_up: dict[tuple[str, int], Json] = {}

    def sign_in(self) -> Headers:
        user, secret = self.address.user, self.address.secret
        if not (user and secret):
            raise _login_refused("takes CLIENT:SECRET of an OAuth client, or EMAIL:TOKEN")
        if "@" in user:
            login = f"{user.removesuffix('/token')}/token:{secret}"
            return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}
        scope = "read write" if self.writes else "read"
        grant = {
            "grant_type": "client_credentials",
            "client_id": user,
            "client_secret": secret,
            "scope": scope,
        }
        reply = self.api.call("POST", "oauth/tokens", body=grant, signed=False, accepts=(400, 401))
        if reply.status >= 400:
            raise _login_refused(f'gave no token. The OAuth client must be Confidential and allow "{scope}"')
        return {"Authorization": f"Bearer {reply.json()['access_token']}"}

    def verify(self) -> None:
        self._account()

    def lacks(self) -> list[str]:
        lack = "The account lacks the Admin role. Zendesk then refuses its export, so no load can finish."
        return [] if self._account()["role"] == "admin" else [lack]

    def listing(self, since: datetime | None) -> Iterator[tuple[int, datetime]]:
        for ticket in self._changed(since or _EPOCH):
            if ticket["status"] != "deleted":
                # Only this one moves when the system changes a ticket.
                touched = datetime.fromtimestamp(ticket.get("generated_timestamp") or 0, UTC)
                yield ticket["id"], max(_updated(ticket), touched)

    def ticket(self, number: int) -> Json:
        page = self._get(f"tickets/{number}", {"include": _SIDELOADS})
        ticket, comments = page["ticket"], self._comments(number, page)
        requester = self._record("users", ticket["requester_id"], page)
        places = {
            kind: self._record(f"{kind}s", ticket[f"{kind}_id"], page)
            for kind in ("group", "brand", "ticket_form")
            if ticket.get(f"{kind}_id")
        }
        messages = [_message(each, self._record("users", each["author_id"], page)) for each in comments]
        in_private_group = "group" in places and not places["group"].get("is_public")
        may_be_left_out = self.leaves_out and not all(places.values())
        opening = messages.pop(0) if messages and not messages[0]["internal"] else {}
        return {
            "id": number,
            "title": ticket["subject"],
            "description": opening.get("text"),  # The ticket's own `description` may be a private comment.
            "attachments": opening.get("attachments"),
            "status": "rejected" if "closed_by_merge" in ticket["tags"] else ticket["status"],
            "confidential": not ticket.get("is_public") or in_private_group or may_be_left_out,
            "tags": ticket["tags"],  # One may be a privacy mark.
            "client": self._customer(ticket, requester, page),
            "groups": [place["name"] for place in places.values() if place],
            "nature": ticket.get("type"),
            "opened_at": ticket["created_at"],
            "closed_at": (ticket.get("dates") or {}).get("solved_at"),
            "author": _author(requester),
            "messages": messages,
            "links": _links(ticket, comments),
        }

    def people(self) -> Iterator[Author]:
        for user in self._all("users"):
            yield Author.model_validate(_author(user))
            if user.get("alias"):  # The name under which an agent writes to customers.
                yield Author(name=user["alias"], role="agent")

    def download(self, path: str, most_bytes: int) -> bytes:
        attachment = self._get(f"attachments/{int(path.partition('-')[0])}")["attachment"]
        return self.api.download(attachment["content_url"], most_bytes)

    # Writing.

    def lacks_for_notes(self) -> list[str]:
        return [f"No note is posted where {lack}." for lack in self._triggers_in_the_way({})]

    def prove_private(self, ticket: Ticket) -> MayQuote:
        page = self._get(f"tickets/{ticket.id}", {"include": "users"})
        if page["ticket"].get("sharing_agreement_ids") != []:
            raise not_private(
                f"ticket {ticket.id} is shared with another account, which gets its internal notes"
            )
        if lacks := self._triggers_in_the_way(page["ticket"]):
            raise not_private(lacks[0])
        return same_customer(ticket) if self._customer_reads_notes(page) else lambda case: True

    def post_note(self, ticket: int, note: Note) -> None:
        cases = "".join(
            f'<p><a href="{escape(case.url)}">{_text(case.name)}</a> <strong>{_text(case.title)}</strong></p>'
            f"<pre><code>{_text(case.solution)}</code></pre>"
            for case in note.cases
        )
        body = f"<p><strong>{note.heading}</strong></p>{cases}<p><em>{note.remark}</em></p>"
        self._put(f"tickets/{ticket}", {"ticket": {"comment": {"html_body": body, "public": False}}})

    def remove_note(self, ticket: int, message: int, emptied: Note) -> None:
        """No comment can be deleted or edited, so all but the heading is redacted."""
        comment = next((each for each in self._comments(ticket, {}) if each["id"] == message), None)
        if comment is None:
            return
        if reference_of(comment["html_body"]) != emptied.reference:
            raise KbError("not_removable", f"Comment {message} of ticket {ticket} is not that note of ours.")
        marked = _marked_for_redaction(comment["html_body"], emptied.heading)
        try:
            if "<redact>" in marked:
                redaction = {"ticket_id": ticket, "html_body": marked}
                self._amend("redact", f"comment_redactions/{message}", redaction)
        finally:
            if comment.get("public") is not False:
                self._amend("hide", f"tickets/{ticket}/comments/{message}/make_private", {})

    def link(self, ticket: Ticket) -> str:
        return f"{self.address.root}/agent/tickets/{ticket.id}"

    def open_ticket(self, new: NewTicket) -> str:
        group = {"group_id": self._group_named(new.queue)} if new.queue else {}
        requester, organization = self._requester(new.client)
        ticket = {
            "external_id": f"kb{new.reference}",
            "subject": _LIQUID.sub(r" \g<0>", " ".join(new.title.split()))[:255],
            "comment": {"html_body": f"<pre><code>{_text(new.text)}</code></pre>", "public": True},
            "requester_id": requester,
            "submitter_id": requester,
            "organization_id": organization,
            **group,
        }
        once = {"Idempotency-Key": new.reference}
        made = self.api.write("POST", "api/v2/tickets", {"ticket": ticket}, once)
        return f"#{made.json()['ticket']['id']}"

    def find_ticket(self, new: NewTicket) -> str | None:
        mark = f"kb{new.reference}"
        found = self._get("tickets", {"external_id": mark})["tickets"]
        return next((f"#{each['id']}" for each in found if each["external_id"] == mark), None)

    # Calls and lookups.

    def _get(self, path: str, query: Query | None = None) -> Any:
        return self.api.get(f"api/v2/{path}", query)

    def _put(self, path: str, body: Json) -> None:
        self.api.write("PUT", f"api/v2/{path}", body)

    def _amend(self, verb: str, path: str, body: Json) -> None:
        try:
            self._put(path, body)
        except ApiError as error:
            if error.status not in (400, 403, 404, 422):
                raise
            raise KbError(
                "not_removable",
                f"Zendesk refused to {verb} the note (HTTP {error.status}). That takes the Admin role and the Agent "
                "Workspace, and a closed ticket may not allow it. Do it on the ticket's page.",
            ) from None

    def _pages(self, path: str, query: Query) -> Iterator[Json]:
        return self.api.pages(f"api/v2/{path}", {**query, "page[size]": _PAGE}, _turn)

    def _all(self, path: str, query: Query | None = None) -> Iterator[Json]:
        return (each for page in self._pages(path, query or {}) for each in page[path.rpartition("/")[2]])

    def _account(self) -> Json:
        user: Json = self._get("users/me").get("user") or {}
        if not user.get("id") or user.get("role") not in ("agent", "admin"):  # A stranger also gets a 200.
            raise _login_refused("does not take the credential for a team member's")
        return user

    def _changed(self, since: datetime) -> Iterator[Json]:
        """The export has the archived tickets but withholds the last minute, which the plain list then adds."""
        if since < datetime.now(UTC) - _SURELY_UNARCHIVED:
            for ticket in self._exported(since):
                since = max(since, _updated(ticket) - _OVERLAP)
                yield ticket
        latest = list(self._latest(since))
        yield from latest
        if len(latest) >= _PAGE:  # One that changed between two pages has jumped to the first.
            yield from self._latest(_updated(latest[0]))

    def _exported(self, since: datetime) -> Iterator[Json]:
        start: Json = {"start_time": int(since.timestamp())}
        while True:
            page = self._get("incremental/tickets/cursor", {**start, "exclude_deleted": "true"})
            yield from page["tickets"]
            if page.get("end_of_stream") is True:
                return
            if page.get("after_cursor") in (None, start.get("cursor")):
                raise _cut_short()
            start = {"cursor": page["after_cursor"]}

    def _latest(self, since: datetime) -> Iterator[Json]:
        for ticket in self._all("tickets", {"sort": "-updated_at"}):
            if _updated(ticket) < since.replace(microsecond=0):
                return
            yield ticket

    def _comments(self, ticket: int, sideloads: Json) -> list[Json]:
        """Give a ticket's comments, and add their authors to `sideloads`."""
        query = {"include": "users", "include_inline_images": "true"}
        pages = list(self._pages(f"tickets/{ticket}/comments", query))
        sideloads.setdefault("users", []).extend(user for page in pages for user in page.get("users", ()))
        return [comment for page in pages for comment in page["comments"]]

    def _record(self, kind: str, number: int | None, sideloads: Json) -> Json:
        """Give a user, a group or the like. It is empty if Zendesk does not show it."""
        if number is None or number < 0:
            return {}
        if sideloaded := [each for each in sideloads.get(kind, ()) if each["id"] == number]:
            return dict(sideloaded[0])
        if (kind, number) not in self._looked_up:
            reply = self.api.call("GET", f"api/v2/{kind}/{number}", accepts=(403, 404, 410))
            self._looked_up[kind, number] = reply.json()[kind[:-1]] if reply.status == 200 else {}
        return self._looked_up[kind, number]

    def _customer(self, ticket: Json, requester: Json, sideloads: Json) -> str | None:
        """Two people may share a name, so a person goes by the e-mail address, which gets a pseudonym."""
        if ticket["organization_id"]:
            return self._record("organizations", ticket["organization_id"], sideloads).get("name")
        return requester.get("email") if requester.get("role") == "end-user" else None

    # What writing must look up first.

    def _customer_reads_notes(self, page: Json) -> bool:
        """End users never see an internal note, but a customer's person may have been given an agent's seat."""
        ticket = page["ticket"]
        if self._record("users", ticket["requester_id"], page).get("role") != "end-user":
            return True
        copied = {*ticket["collaborator_ids"], *ticket.get("follower_ids", ())}
        if any(_may_be_a_guest(self._record("users", number, page)) for number in copied):
            return True
        if not ticket["organization_id"]:
            return False
        members = self._all(
            f"organizations/{ticket['organization_id']}/users", {"role[]": ["agent", "admin"]}
        )
        try:
            return any(member["role"] != "end-user" for member in members)
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            return True

    def _triggers_in_the_way(self, ticket: Json) -> list[str]:
        account = self._account()["id"]
        return [
            f"trigger {trigger['id']} may answer a note by telling the customer, passing it on or changing the ticket; "
            'give it the condition "Current user is not" this account'
            for trigger in self._all("triggers", {"active": "true"})
            if any(map(_is_felt, trigger["actions"])) and _may_fire(trigger["conditions"], account, ticket)
        ]

    def _group_named(self, name: str) -> int:
        for group in self._all("groups"):
            if group["name"].casefold() == name.casefold() or str(group["id"]) == name:
                return int(group["id"])
        raise KbError("unknown_queue", "Zendesk has no such group for the chat's tickets. Check its name.")

    def _requester(self, client: str) -> tuple[int, int | None]:
        """Give the user in whose name a customer's ticket is opened, and its organisation."""
        named = self.api.call("GET", "api/v2/organizations/search", {"name": client}, accepts=(404,))
        organizations = [one["id"] for one in named.json().get("organizations", ()) if one["name"] == client]
        users = self._get("users/search", {"query": f"email:{client}"})["users"] if "@" in client else []
        alone = (user for user in users if user["role"] == "end-user" and not user["organization_id"])
        persons = [user["id"] for user in alone if user["email"] == client]
        if len(organizations) + len(persons) != 1:
            raise KbError("unknown_customer", "No single organisation or end user has that name in Zendesk.")
        if persons:
            return persons[0], None
        # A requester must belong to the organisation, and the chat does not know which of its people wrote.
        [organization] = organizations
        user = {"name": "Chat", "external_id": f"{_CHAT_USER}{organization}", "organization_id": organization}
        made = self.api.write("POST", "api/v2/users/create_or_update", {"user": user})
        return made.json()["user"]["id"], organization


def _login_refused(cause: str) -> KbError:
    return KbError("source_login_refused", f"Zendesk {cause}: see docs/how-to/connect-a-helpdesk.md.")


def _cut_short() -> KbError:
    return KbError("broken_listing", "A list of Zendesk's ends without saying that it is whole. Try again.")


def _turn(reply: Reply, query: Query) -> Query | None:
    page = reply.json()
    meta = page.get("meta") or {}
    if meta.get("has_more") is False or (not meta and page.get("next_page", "") is None):
        return None
    if not meta.get("after_cursor"):
        raise _cut_short()
    return {"page[after]": meta["after_cursor"]}


def _updated(record: Json) -> datetime:
    return datetime.fromisoformat(record["updated_at"])


def _author(user: Json) -> Json:
    if not user:
        return {}
    if (user.get("external_id") or "").startswith(_CHAT_USER):
        return {"role": "client"}  # Its name is no person's, and must not be masked as one.
    is_customer = user["role"] == "end-user" or user.get("ticket_restriction") in _OWN_TICKETS_ONLY
    return {"name": user["name"], "email": user.get("email"), "role": "client" if is_customer else "agent"}


def _may_be_a_guest(user: Json) -> bool:
    """Whether a user is unknown, or has the limited kind of seat that a desk gives to outsiders."""
    is_limited = user.get("role_type") in _LIGHT_ROLES or user.get("ticket_restriction") in _OWN_TICKETS_ONLY
    return not user or (user["role"] != "end-user" and is_limited)


def _origin(record: Json, relation: str) -> Json | None:
    """Give the tickets that a ticket or a comment came from, if it came by that relation."""
    source = (record.get("via") or {}).get("source") or {}
    return (source.get("from") or {}) if source.get("rel") == relation else None


def _message(comment: Json, user: Json) -> Json:
    is_automatic = comment["author_id"] == -1 or (comment.get("via") or {}).get("channel") == "rule"
    return {
        "id": comment["id"],
        "author": {"role": "system"} if is_automatic else _author(user),
        "created_at": comment["created_at"],
        "text": _MENTION.sub(r"\1", comment.get("html_body") or comment.get("body") or ""),
        "internal": comment.get("public") is not True or _origin(comment, "merge") is not None,
        "attachments": [
            {"path": _path(file), "created_at": comment["created_at"]}
            for file in comment.get("attachments", ())
            if file["size"] and not file.get("deleted") and file.get("malware_scan_result") != "malware_found"
        ],
    }


def _path(file: Json) -> str:
    """A file's address may open it to anyone, and its name is a customer's text. The size moves with a redaction."""
    suffix = re.search(r"\.[a-zA-Z0-9]{1,5}$", file["file_name"])
    return f"{file['id']}-{file['size']}{suffix[0] if suffix else ''}"


def _links(ticket: Json, comments: list[Json]) -> list[Json]:
    related = (ticket.get("problem_id"), (_origin(ticket, "follow_up") or {}).get("ticket_id"))
    merges = filter(None, (_origin(comment, "merge") for comment in comments))
    merged = {number for merge in merges for number in (merge.get("ticket_id"), *merge.get("ticket_ids", ()))}
    kinds = dict.fromkeys(related, "related") | dict.fromkeys(sorted(filter(None, merged)), "duplicate")
    return [{"to": to, "kind": kind} for to, kind in kinds.items() if to not in (None, ticket["id"])]


def _text(text: str) -> str:
    """Zendesk fills in placeholders. An element between the braces stops that, and adds nothing to what is copied."""
    return _LIQUID.sub(r"<b>\g<0></b>", escape(text, quote=False))


def _marked_for_redaction(html: str, heading: str) -> str:
    def marked(part: re.Match[str]) -> str:
        if part[0].startswith("<"):
            return re.sub(r"^<a (?=.*href)", "<a redact ", part[0])
        return f"<redact>{part[0]}</redact>" if part[0].replace("▇", "").strip() else part[0]

    start, heading, rest = html.partition(heading)
    return start + heading + re.sub(r"<[^>]*>|[^<]+", marked, rest)


def _is_felt(action: Json) -> bool:
    """Whether a trigger's action reaches the customer, sends a comment elsewhere, or moves the ticket."""
    field, value = action["field"], action.get("value")
    if field in ("notification_webhook", "notification_target"):
        return "comment" in str(value)
    if field in ("notification_user", "notification_sms_user"):
        return str(value[0] if isinstance(value, list) else value).startswith("requester")
    return field in (*_MOVES_A_TICKET, *_TELLS_OUTSIDERS)


def _may_fire(conditions: Json, account: int, ticket: Json) -> bool:
    every = [_may_hold(each, account, ticket) for each in conditions.get("all") or ()]
    some = [_may_hold(each, account, ticket) for each in conditions.get("any") or ()]
    return all(every) and (any(some) or not some)


def _may_hold(condition: Json, account: int, ticket: Json) -> bool:
    """Whether a condition may be true of our note: a private comment by the API that changes no field."""
    field, operator = condition["field"], condition.get("operator") or "is"
    value = str(condition.get("value")).lower()
    if operator in ("changed", "value", "value_previous"):  # Changed, changed to and changed from.
        return False
    if field == "current_tags" and ticket:
        return set(value.split()).isdisjoint(ticket["tags"]) == (operator == "not_includes")
    facts = {
        "update_type": ["change"],
        "comment_is_public": ["false", "not_relevant"],
        "current_via_id": [_VIA_API],
        "role": ["agent", "admin", str(account)],
        **{name: [str(ticket[name])] for name in ("status", "group_id", "brand_id") if ticket.get(name)},
    }
    if field not in facts or operator not in ("is", "is_not"):
        return True
    return (value in facts[field]) == (operator == "is")
