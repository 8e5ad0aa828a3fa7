"""Jira Cloud, with or without Service Management.

It has met only a stand-in, which was checked against Atlassian's OpenAPI description and the client jira.js.

Jira shows internal notes to any licensed account that may browse the project. So a note keeps to its own customer's
cases if anyone on the request has a licence. A licensed customer who is not on the request cannot be seen.

Jira has no exact count of issues, so one that is deleted or hidden leaves only at the daily reconciliation. Where the
account belongs to each security level, an issue that gets one leaves at once. The search may lag, and a note with it.
Custom fields and forms are not read.

A ticket from the chat needs a create screen with Description, Labels, Organizations, Reporter and Request Type, which
requires nothing else but Summary. Its label keeps it from being opened twice after a crash, and so must stay.
"""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache, cached_property
from urllib.parse import quote

from kb_assets.errors import KbError
from kb_assets.sources.api.client import ApiError, Headers, Query, Reply
from kb_assets.sources.api.helpdesk import Helpdesk, Json, MayQuote, not_private, same_customer
from kb_assets.sources.api.note import NewTicket, Note
from kb_assets.sources.column_names import VERDICTS
from kb_assets.ticket import Author, Ticket, tidy
from kb_assets.vocabulary import key, keys, link_kind, status_of

_API, _DESK = "rest/api/3", "rest/servicedeskapi"
_FIELDS = (
    "summary,description,project,issuetype,status,resolution,resolutiondate,created,reporter,security,"
    "components,versions,comment,attachment,issuelinks"
)
# Each site gives these fields ids of its own, so they are known by their type.
_ORGANISATIONS = "com.atlassian.servicedesk:sd-customer-organizations"
_PARTICIPANTS = "com.atlassian.servicedesk:sd-request-participants"
_REQUEST_TYPE = "com.atlassian.servicedesk:vp-origin"
_PLAIN_PROJECTS = ("software", "business", "product_discovery")
_ROLES = {"customer": "client", "app": "system"}
_PERMISSIONS = {
    "SERVICEDESK_AGENT": "Service Project Agent",
    "ADD_COMMENTS": "Add Comments",
    "DELETE_OWN_COMMENTS": "Delete Own Comments",
    "USER_PICKER": "Browse users and groups",
}
_FOR_NOTES = ["SERVICEDESK_AGENT", "ADD_COMMENTS", "DELETE_OWN_COMMENTS"]
# A known error, or what works as designed, has still been answered.
_NOT_SOLVED = VERDICTS.difference(keys("known error, erro conhecido, not a bug, works as designed")).union(
    keys("não é possível reproduzir, não foi possível reproduzir, não fazer, não farei")
)
_MOST_READERS = 30  # Each costs a call before a note, so with more the note holds back unasked.
_LONGEST_CASE = 9_000  # Three of them fit in a comment's 32,767 characters.
_WIKI_MENTION_OR_FILE = re.compile(
    r"\[[~^][^\]\n]{1,200}\]|![^\s!|][^!|\n]{0,200}\.\w{3,4}(?:\|[^!\n]{0,200})?!"
)
_ACTS_IN_A_BLOCK = re.compile(r"\{(?=noformat)|\[(?=~(?:accountid|[\w:.@-]+\]))", re.IGNORECASE)


class Jira(Helpdesk):
    def sign_in(self) -> Headers:
        if not (self.address.user and self.address.secret):
            raise KbError("source_login_refused", "Jira needs both parts: jira+https://EMAIL:API_TOKEN@site.")
        login = f"{self.address.user}:{self.address.secret}"
        return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}

    def verify(self) -> None:
        self._own_id()

    def listing(self, since: datetime | None) -> Iterator[tuple[int, datetime]]:
        # A written date would be read in the account's zone; a bare number is milliseconds since 1970.
        which = f"updated >= {int(since.timestamp()) // 60 * 60_000}" if since else "project is not EMPTY"
        query = {"jql": f"{which} ORDER BY created ASC, key ASC", "fields": "updated", "maxResults": 5000}
        for page in self.api.pages(f"{_API}/search/jql", query, _by_token):
            for issue in page["issues"]:
                yield int(issue["id"]), datetime.fromisoformat(issue["fields"]["updated"])
        if not since:
            self.verify()  # A token that expired meanwhile was shown a stranger's pages, with no error.

    def ticket(self, number: int) -> Json:
        query = {"fields": ",".join((_FIELDS, *self._custom_fields)), "expand": "changelog"}
        issue = self.api.get(f"{_API}/issue/{number}", query)
        fields, project = issue["fields"], issue["fields"]["project"]
        is_plain = project.get("projectTypeKey") in _PLAIN_PROJECTS
        comments = self._whole(fields.get("comment"), "comments", f"{_API}/issue/{number}/comment")
        messages = [self._message(comment, is_plain) for comment in comments]
        changes = self._whole(issue.get("changelog"), "histories", f"{_API}/issue/{number}/changelog")
        organisations, components = (
            _names(self._custom(fields, _ORGANISATIONS)),
            _names(fields.get("components")),
        )
        types = _names(each.get("requestType") for each in self._custom(fields, _REQUEST_TYPE))
        types += _names([fields.get("issuetype")])
        places = [project["key"], *_names([project, project.get("projectCategory")])]
        status = _status(fields)
        return {
            "id": int(issue["id"]),
            "key": issue["key"],
            "title": fields.get("summary"),
            "description": _text(fields.get("description")).strip(),
            "original_description": _first_description(changes),
            "client": project["name"] if is_plain else self._customer(organisations, fields.get("reporter")),
            "confidential": fields.get("security") is not None,
            "status": status,
            "opened_at": fields["created"],
            "closed_at": None if status == "open" else fields.get("resolutiondate"),
            "nature": next(iter(types), None),
            "module": next(iter(components), None),
            "version": next(iter(_names(fields.get("versions"))), None),
            "groups": [*places, *types, *components, *organisations],
            "author": self._author(fields.get("reporter")),
            "messages": messages,
            "links": [
                {"to": int(other["id"]), "kind": link["type"]["name"]}
                for link in fields.get("issuelinks") or ()
                if (other := link.get("outwardIssue") or link.get("inwardIssue"))
            ],
            "attachments": self._files(number, fields.get("attachment") or [], messages, is_plain),
        }

    def people(self) -> Iterator[Author]:
        def turn(reply: Reply, query: Query) -> Query | None:
            return {"startAt": query["startAt"] + len(users)} if (users := reply.json()) else None

        if not self._missing(["USER_PICKER"]):
            for page in self.api.pages(f"{_API}/users/search", {"startAt": 0, "maxResults": 1000}, turn):
                yield from (Author.model_validate(self._author(user)) for user in page)

    def download(self, path: str, most_bytes: int) -> bytes:
        return self.api.download(f"{_API}/attachment/content/{int(path.partition('/')[0])}", most_bytes)

    def lacks(self) -> list[str]:
        projects = list(self._values(f"{_API}/project/search"))
        lacks = ["The account has Browse Projects in no project, so no ticket is read."] * (not projects)
        for name in self._missing(["USER_PICKER"]):
            lacks.append(
                f"The account lacks the global permission {name}: only the names of tickets' authors are known "
                "for masking, and an Atlassian account is known neither as an agent's nor as a customer's."
            )
        for project in filter(_is_desk, projects):
            for name in self._missing(["SERVICEDESK_AGENT"], projectId=project["id"]):
                lacks.append(
                    f"The account lacks {name} in {project['key']}: its files may all count as internal."
                )
        return lacks

    def lacks_for_notes(self) -> list[str]:
        projects, lacks = list(self._values(f"{_API}/project/search")), []
        if plain := [project["key"] for project in projects if not _is_desk(project)]:
            lacks.append(
                f"Only service projects have internal notes, so none is posted in {', '.join(plain)}."
            )
        for project in filter(_is_desk, projects):
            if names := self._missing(_FOR_NOTES, projectId=project["id"]):
                lacks.append(f"The account lacks {' and '.join(names)} in {project['key']}.")
        for name in self._missing(["USER_PICKER"]):
            lacks.append(
                f"The account lacks the global permission {name}: where a request is shared with an Atlassian "
                "account, its note quotes only that customer's cases."
            )
        return lacks

    def prove_private(self, ticket: Ticket) -> MayQuote:
        own_id, wanted = self._own_id(), ",".join(("project,reporter", *self._custom_fields))
        fields = self.api.get(f"{_API}/issue/{ticket.id}", {"fields": wanted})["fields"]
        project = fields["project"]
        if not _is_desk(project):
            raise not_private(f"{project['key']} is not a service project, so it has no internal notes")
        if names := self._missing(_FOR_NOTES, issueId=ticket.id):
            raise not_private(f"the account lacks {' and '.join(names)} in {project['key']}")
        return (lambda case: True) if self._is_portal_only(fields, own_id) else same_customer(ticket)

    def post_note(self, ticket: int, note: Note) -> None:
        # The platform's own route makes a comment public by default; this one takes no comment without the flag.
        self.api.write("POST", f"{_DESK}/request/{ticket}/comment", {"body": _wiki(note), "public": False})

    def remove_note(self, ticket: int, message: int, emptied: Note) -> None:
        path = f"rest/api/2/issue/{ticket}/comment/{message}"  # Version 2 takes wiki markup.
        internal = {"key": "sd.public.comment", "value": {"internal": True}}
        edit = {"body": _wiki(emptied), "properties": [internal]}
        for attempt in (("DELETE", path, None), ("PUT", f"{path}?notifyUsers=false", edit)):
            try:
                self.api.write(*attempt)
                return
            except ApiError as error:
                if error.status == 404:  # The note is gone, unless it is the ticket that is out of sight.
                    self.api.get(f"{_API}/issue/{ticket}", {"fields": "project"})
                    return
                if error.status not in (400, 403):  # Jira answers 400 to a missing permission here.
                    raise
        raise KbError(
            "note_not_removed",
            f"Jira lets the account neither delete nor edit its note on ticket {ticket}. "
            "Give it Delete Own Comments, and check that the ticket's status allows edits.",
        )

    def link(self, ticket: Ticket) -> str:
        return f"{self._site}/browse/{ticket.key}"

    def open_ticket(self, new: NewTicket) -> str:
        desk, request_type = self._queue(new)
        ids = {kind: field for field, kind in self._custom_fields.items()}
        if not {_ORGANISATIONS, _REQUEST_TYPE} <= ids.keys():
            raise KbError(
                "source_forbidden", "The account does not see Jira's Organizations and Request Type."
            )
        lines = [[{"type": "text", "text": line}] if line else [] for line in new.text.splitlines()]
        paragraphs = [{"type": "paragraph", "content": line} for line in lines]
        fields = {
            "project": {"id": desk["projectId"]},
            "issuetype": {"id": request_type["issueTypeId"]},
            ids[_REQUEST_TYPE]: request_type["id"],
            "summary": tidy(new.title)[:255],
            "description": {"type": "doc", "version": 1, "content": paragraphs},
            "labels": [f"kb{new.reference}"],
            **self._owner(new.client, desk["id"], ids[_ORGANISATIONS]),
        }
        try:
            return str(self.api.write("POST", f"{_API}/issue", {"fields": fields}).json()["key"])
        except ApiError as error:
            if error.status not in (400, 403):
                raise
            raise KbError(
                "ticket_refused",
                f"Jira refuses the new ticket in {desk['projectKey']}. Check Create Issues, Modify Reporter "
                "and the fields of the create screen: see docs/how-to/connect-a-helpdesk.md.",
            ) from None

    def find_ticket(self, new: NewTicket) -> str | None:
        project, label = self._queue(new)[0]["projectKey"], f"kb{new.reference}"
        newest = self._first_key(f'project = "{project}" ORDER BY key DESC')
        if found := self._first_key(f'labels = "{label}" ORDER BY created ASC'):
            return found
        # The search lags and a fetch by key does not, so the keys around the newest that it knows are fetched.
        first = max(1, int(newest.rpartition("-")[2]) - 30) if newest else 1
        asked = {"issueIdsOrKeys": [f"{project}-{first + more}" for more in range(100)], "fields": ["labels"]}
        issues = self.api.call("POST", f"{_API}/issue/bulkfetch", body=asked).json()["issues"]
        self.verify()  # A stranger finds nothing, and the ticket would be opened twice.
        return next((each["key"] for each in issues if label in each["fields"].get("labels", ())), None)

    def _own_id(self) -> str:
        """Most routes serve a wrong credential as a stranger's; this one refuses it."""
        return str(self.api.get(f"{_API}/myself")["accountId"])

    @cached_property
    def _site(self) -> str:
        """A token with scopes is used at Atlassian's gateway, which has no pages."""
        is_gateway = "/ex/jira/" in self.address.root
        return self.api.get(f"{_API}/serverInfo")["baseUrl"] if is_gateway else self.address.root

    @cached_property
    def _custom_fields(self) -> dict[str, str]:
        """The type of each of Service Management's fields, by its id."""
        reply = self.api.call("GET", f"{_API}/field", accepts=(403, 404, 410))
        if reply.status != 200:
            raise KbError(
                "source_forbidden", "Jira does not list its fields, so no ticket's customer is known."
            )
        kinds = {field["id"]: (field.get("schema") or {}).get("custom", "") for field in reply.json()}
        return {
            at: kind for at, kind in kinds.items() if kind in (_ORGANISATIONS, _PARTICIPANTS, _REQUEST_TYPE)
        }

    def _custom(self, fields: Json, kind: str) -> list[Json]:
        values = (fields.get(field) for field, its_kind in self._custom_fields.items() if its_kind == kind)
        return [each for value in values if value for each in (value if isinstance(value, list) else [value])]

    def _values(self, path: str, query: Query | None = None, name: str = "values") -> Iterator[Json]:
        """Give a list to its end. The platform and the service desk name their offsets differently."""
        start, size = ("start", "limit") if path.startswith(_DESK) else ("startAt", "maxResults")

        def turn(reply: Reply, asked: Query) -> Query | None:
            page = reply.json()
            reached = asked[start] + len(page[name])
            is_last = page["isLastPage"] if "isLastPage" in page else reached >= page["total"]
            return None if is_last else {start: reached}

        for page in self.api.pages(path, {**(query or {}), start: 0, size: 100}, turn):
            yield from page[name]

    def _whole(self, page: Json | None, name: str, path: str) -> list[Json]:
        """An issue comes with one page of its comments and of its changes, which is nearly always all."""
        if page and len(page[name]) >= page["total"]:
            return list(page[name])
        return list(self._values(path, name="comments" if name == "comments" else "values"))

    def _missing(self, permissions: list[str], **where: object) -> list[str]:
        told = self.api.get(f"{_API}/mypermissions", {"permissions": ",".join(permissions), **where})
        held = {name for name, each in told["permissions"].items() if each.get("havePermission") is True}
        return [_PERMISSIONS[name] for name in permissions if name not in held]

    def _licences_now(self, account: str) -> list[str] | None:
        """Give the products that an account may use, or None if Jira does not tell."""
        query = {"accountId": account, "expand": "applicationRoles"}
        reply = self.api.call("GET", f"{_API}/user", query, accepts=(400, 403, 404, 410))
        roles = reply.json().get("applicationRoles", {}) if reply.status == 200 else {}
        products = [each["key"] for each in roles.get("items", ())]
        return products if len(products) == roles.get("size") else None

    @cached_property
    def _licences(self) -> Callable[[Json], list[str] | None]:
        known = cache(self._licences_now)
        return lambda user: known(user["accountId"]) if user.get("active") else None

    def _author(self, user: Json | None) -> Json | None:
        if not user:
            return None
        role = _ROLES.get(user.get("accountType", ""))
        # An Atlassian account may be a customer's, a colleague's or a former agent's; the thread then tells.
        if not role and "jira-servicedesk" in (self._licences(user) or ()):
            role = "agent"
        return {"name": user.get("displayName"), "email": user.get("emailAddress"), "role": role}

    def _customer(self, organisations: list[str], reporter: Json | None) -> str | None:
        if organisations or not reporter:
            return organisations[0] if len(organisations) == 1 else None
        # People choose their own display names, so one could take another customer's.
        return _address_or_id(reporter) if self._is_customer(reporter) else None

    def _is_customer(self, user: Json) -> bool:
        kind = user.get("accountType")
        return kind == "customer" or (kind == "atlassian" and self._licences(user) == [])

    def _message(self, comment: Json, is_plain: bool) -> Json:
        return {
            "id": int(comment["id"]),
            "author": self._author(comment.get("author")),
            "created_at": comment["created"],
            "text": _text(comment.get("body")).strip(),
            "internal": comment.get("jsdPublic", is_plain) is not True
            or comment.get("visibility") is not None,
        }

    def _files(self, number: int, files: list[Json], messages: list[Json], is_plain: bool) -> list[Json]:
        public = {message["id"] for message in messages if not message["internal"]}
        if is_plain:  # Jira does not tell which comment holds a file, so a restricted one may hold any.
            shown = {int(file["id"]) for file in files if len(public) == len(messages)}
        else:
            shown = self._shown_in_portal(number, public) if files and public else set()
        return [
            {
                "path": f"{file['id']}/{file['filename']}",
                "internal": int(file["id"]) not in shown,
                "created_at": file.get("created"),
            }
            for file in files
        ]

    def _shown_in_portal(self, number: int, public: set[int]) -> set[int]:
        """Give the ids of the files that the service desk lists under public comments."""
        path, files = f"{_DESK}/request/{number}/comment", list[Json]()
        try:
            for comment in self._values(path, {"internal": "false", "expand": "attachment"}):
                page = comment.get("attachments")
                if page and comment.get("public") is True and int(comment["id"]) in public:
                    is_whole = page.get("isLastPage", True)
                    files += (
                        page["values"] if is_whole else self._values(f"{path}/{comment['id']}/attachment")
                    )
        except ApiError as error:
            if error.status not in (403, 404, 410, 412):  # An experimental route may answer 412.
                raise
        named = (
            re.search(r"/attachment/(\d+)$", file.get("_links", {}).get("jiraRest", "")) for file in files
        )
        return {int(found[1]) for found in named if found}

    def _is_portal_only(self, fields: Json, own_id: str) -> bool:
        """Whether surely nobody on the customer's side has a licence, with which Jira shows internal notes."""
        if not {_ORGANISATIONS, _PARTICIPANTS} <= {self._custom_fields.get(field) for field in fields}:
            return False
        people = [fields.get("reporter"), *self._custom(fields, _PARTICIPANTS)]
        try:
            for organisation in self._custom(fields, _ORGANISATIONS):
                people += self._values(f"{_DESK}/organization/{organisation['id']}/user")
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            return False
        accounts = {each["accountId"] for each in people if each and each.get("accountType") != "customer"}
        # An organisation's members come with no type, but only a portal account's id starts so.
        accounts = {account for account in accounts - {own_id} if not account.startswith("qm:")}
        return len(accounts) <= _MOST_READERS and all(self._licences_now(each) == [] for each in accounts)

    def _queue(self, new: NewTicket) -> tuple[Json, Json]:
        project, _, name = map(tidy, (new.queue or "").partition("/"))
        for desk in self._values(f"{_DESK}/servicedesk"):
            if desk["projectKey"] == project.upper():
                for request_type in self._values(f"{_DESK}/servicedesk/{desk['id']}/requesttype"):
                    if key(name) in (request_type["id"], key(request_type["name"])):
                        return desk, request_type
        raise KbError(
            "unknown_queue",
            "Name a service project and one of its request types for the chat's tickets, as in SUP/Obter ajuda.",
        )

    def _owner(self, client: str, desk: str, organisations_field: str) -> Json:
        """Give the fields that make a new ticket this customer's."""
        organisations = self._values(f"{_DESK}/servicedesk/{desk}/organization")
        owners: list[Json] = [
            {organisations_field: [int(each["id"])]} for each in organisations if tidy(each["name"]) == client
        ]
        if not owners:
            query = {"query" if "@" in client else "accountId": client}
            reply = self.api.call("GET", f"{_API}/user/search", query, accepts=(400, 404))
            users = (
                [user for user in reply.json() if _address_or_id(user) == client]
                if reply.status == 200
                else []
            )
            owners = [{"reporter": {"id": user["accountId"]}} for user in users if self._is_customer(user)]
        if len(owners) != 1:
            raise KbError(
                "unknown_customer",
                "The service project has no organisation or customer of that name, or has several. Check it in Jira.",
            )
        return owners[0]

    def _first_key(self, jql: str) -> str | None:
        issues = self.api.get(f"{_API}/search/jql", {"jql": jql, "fields": "key", "maxResults": 1})["issues"]
        return issues[0]["key"] if issues else None


def _by_token(reply: Reply, query: Query) -> Query | None:
    page = reply.json()
    if token := page.get("nextPageToken"):
        return {"nextPageToken": token}
    if page.get("isLast") is False:
        raise KbError("broken_listing", "Jira's list of tickets stops before its end. Try again.")
    return None


def _is_desk(project: Json) -> bool:
    return project.get("projectTypeKey") == "service_desk"


def _names(things: Iterable[Json | None] | None) -> list[str]:
    return [thing["name"] for thing in things or () if thing and thing.get("name")]


def _address_or_id(user: Json) -> str:
    return str((user.get("emailAddress") or "").lower() or user["accountId"])


def _status(fields: Json) -> str:
    """Each desk names its own statuses, so their category tells whether a ticket is over, and the names how."""
    if fields["status"].get("statusCategory", {}).get("key") != "done":
        return "open"
    names = _names([fields["status"], fields.get("resolution")])
    if any(
        status_of(it) == "rejected" or key(it) in _NOT_SOLVED or link_kind(it) == "duplicate" for it in names
    ):
        return "rejected"
    return "solved" if status_of(names[0]) == "solved" else "closed"


def _first_description(changes: list[Json]) -> str:
    """The changelog keeps it in wiki markup, in which a mention is an account's id."""
    for change in sorted(changes, key=lambda change: datetime.fromisoformat(change["created"])):
        for item in change["items"]:
            if item.get("fieldId", item.get("field")) == "description":
                return _WIKI_MENTION_OR_FILE.sub("", item.get("fromString") or "")
    return ""


def _text(node: Json | None) -> str:
    """Give a node of the Atlassian Document Format as plain text, with Markdown's lists, quotes and code."""
    if not node:
        return ""
    attributes, parts = node.get("attrs") or {}, [_text(child) for child in node.get("content") or ()]
    inside = "".join(parts)
    match node.get("type"):
        case "text":
            marks, words = node.get("marks") or (), str(node.get("text", ""))
            targets = [mark["attrs"]["href"] for mark in marks if mark["type"] == "link"]
            return words + "".join(
                f" ({url})" for url in targets if url.startswith("http") and words not in url
            )
        case "hardBreak":
            return "\n"
        case "mention" | "status" | "emoji":
            return str(attributes.get("text") or "").removeprefix("@")
        case "inlineCard":
            return str(attributes.get("url") or "")
        case "blockCard" | "embedCard":
            return f"{attributes.get('url') or ''}\n"
        case "date" if re.fullmatch(r"\d{1,13}", stamp := str(attributes.get("timestamp"))):
            return f"{datetime.fromtimestamp(int(stamp) / 1000, UTC):%d/%m/%Y}"
        case "codeBlock":
            return f"```\n{inside}\n```\n"
        case "blockquote":
            return "".join(f"> {line}\n" for line in inside.splitlines())
        case "bulletList":
            return "".join(f"- {part}" for part in parts)
        case "orderedList":
            return "".join(
                f"{at}. {part}" for at, part in enumerate(parts, int(attributes.get("order") or 1))
            )
        case "tableRow":
            return " | ".join(" ".join(part.split()) for part in parts) + "\n"
        case "paragraph" | "heading" | "taskItem" | "decisionItem" | "rule":
            return f"{inside}\n"
    return inside


def _wiki(note: Note) -> str:
    """No markup acts inside {noformat}, and all of it can be copied. Only its end and a mention are broken up."""
    parts = [f"*{note.heading}*"]
    for case in note.cases:
        text = _ACTS_IN_A_BLOCK.sub(r"\g<0> ", f"{case.title}\n\n{case.solution}")
        text = text if len(text) <= _LONGEST_CASE else f"{text[:_LONGEST_CASE]}…"
        name, url = re.sub(r"[^\w-]", "", case.name), quote(case.url, safe=":/?=&%#")
        parts.append(f"[{name}|{url}]\n{{noformat}}\n{text}\n{{noformat}}")
    return "\n\n".join((*parts, f"_{note.remark}_"))
