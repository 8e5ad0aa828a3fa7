"""Redmine through its REST API. It gives the tickets that sql/sources/redmine.sql gives from the database.

An ordinary account's directory lacks hidden e-mail addresses, locked accounts' logins and people who are in no project,
so the cleaner must find those by their form. The API does not show a role's limits by tracker, nor a private project
that the account is not in, so `lacks` cannot name them.

Redmine does not mark an account as a customer's. So a note quotes another project's case only if all who may read the
note may read private notes there too. Locked members count as readers. A note moves the issue's "Updated" time, and is
e-mailed to the followers who may read it. A closed project takes no note, and lets none be removed.

The account is the author of a ticket from the chat, so a customer who may see only their own issues does not see it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any
from urllib.parse import quote

from kb_assets.errors import KbError
from kb_assets.sources.api.client import ApiError, Client, Headers, Query, Reply
from kb_assets.sources.api.helpdesk import Helpdesk, Json, MayQuote, not_private, same_customer
from kb_assets.sources.api.note import NewTicket, Note, reference_of
from kb_assets.ticket import Author, Ticket
from kb_assets.vocabulary import status_of

_ISSUES = {"set_filter": 1, "status_id": "*", "sort": "id", "limit": 100}
_ACTIVE = 1
_BUILTIN_ROLES = {"group_non_member": 1, "group_anonymous": 2}
_ANONYMOUS = ("Anonymous", "Anônimo", "Anónimo")
_SEE_PRIVATE = "view_private_notes"
_FOR_READING = {
    "view_issues": '"View Issues", so no issue is read',
    _SEE_PRIVATE: '"View private notes", so they are not read, and a file without a note counts as internal',
}
_FOR_NOTES = {
    "add_issue_notes": '"Add notes"',
    "set_notes_private": '"Set notes as private"',
    "edit_own_issue_notes": '"Edit own notes"',
}
_TOO_OLD = "Redmine before 5.0 cannot remove a note through its API"
_OPENED = "Aberto pelo chat, referência kb{}"
_FROM_THE_CHAT = re.compile(rf"<pre-kb>\s++(.*)</pre>\s++{_OPENED.format('[0-9a-f]{12}')}", re.DOTALL)

# These would end Textile's block, or run as a macro where formatting is off. A space after them disarms both.
_LIVE = re.compile(r"<(?=/?(?:pre|code|kbd|notextile)\b)|\{\{(?=\w+(?:[(}]|$))", re.IGNORECASE)
_SENTENCE = re.compile(r".{100,}[\w)\]][.!?:]")
_UP_TO_A_LINKING_WORD = re.compile(
    r"(.{70,200}?) (?=(?:[aeo]|[ao]s|ao|[dn][ao]s?|de|em|com|para|por|pel[ao]|que|se|uma?|ou|não) .{12})"
)


class Redmine(Helpdesk):
    def sign_in(self) -> Headers:
        return {"X-Redmine-API-Key": self.address.secret or self.address.user}

    def verify(self) -> None:
        """Other calls take a wrong key for an anonymous visitor's."""
        if self.api.call("GET", "users/current.json", accepts=(403,)).status == 403:
            raise KbError(
                "source_forbidden",
                'Redmine refuses the API. Tick "Enable REST web service" in Administration > Settings > API.',
            )

    def listing(self, since: datetime | None) -> Iterator[tuple[int, datetime]]:
        def after_the_last(reply: Reply, _: Query) -> Query | None:
            page = reply.json()
            if len(page["issues"]) >= page["total_count"]:
                return None
            return {"issue_id": f">={page['issues'][-1]['id'] + 1}"} if page["issues"] else {}

        changed = {"updated_on": f">={since.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"} if since else {}
        for page in self.api.pages("issues.json", {**_ISSUES, **changed}, after_the_last):
            yield from (
                (issue["id"], datetime.fromisoformat(issue["updated_on"])) for issue in page["issues"]
            )
        if not since:
            self.verify()  # A key that was reset meanwhile got only the public issues.

    def count(self) -> int:
        return int(self.api.get("issues.json", {**_ISSUES, "limit": 1})["total_count"])

    def ticket(self, number: int) -> Json:
        issue, site = self._issue(number, "journals,attachments,relations"), self._site
        entries = sorted(issue["journals"], key=lambda entry: (entry["created_on"], entry["id"]))
        project = site.project(issue["project"]["id"])
        above = site.lineage(project)
        # KB_EXCLUDE may name a project above, which Redmine hides from an account that is not its member.
        is_unplaced = not above or (self.leaves_out and above[-1]["id"] not in site.roots)
        sees_private = project is not None and _SEE_PRIVATE not in site.lacking(project)
        status = issue["status"]
        unnamed = "rejected" if status.get("is_closed") else "open"
        moves = [entry["created_on"] for entry, _ in _changes(entries, "status_id")]
        edits = [edit.get("old_value") for _, edit in _changes(entries, "description")]
        return {
            "id": number,
            "title": issue["subject"],
            "description": _as_written(issue.get("description")),
            "original_description": _as_written(edits[0] if edits else None),
            "status": status["name"] if status_of(status["name"]) else unnamed,
            "confidential": is_unplaced or issue.get("is_private") is not False,
            "client": project and project["identifier"],
            "groups": sorted({each[name] for each in above for name in ("name", "identifier")}),
            "opened_at": issue["created_on"],
            "closed_at": moves[-1] if moves else issue.get("closed_on"),
            "nature": issue.get("tracker", {}).get("name"),
            "module": issue.get("category", {}).get("name"),
            "version": issue.get("fixed_version", {}).get("name"),
            "author": site.person(issue.get("author")),
            "messages": [self._message(entry) for entry in entries if _has_note(entry)],
            "links": _links(issue),
            "attachments": _files(issue, sees_private),
        }

    def people(self) -> Iterator[Author]:
        site = self._site
        if site.is_admin:
            # Active, registered and locked. No one value means all three in every version.
            users = (user for status in (1, 2, 3) for user in site.every("users", status=status))
            people = [_person(user, user["id"] in site.agents) for user in users]
        else:
            members = (member for project in site.projects for member in site.members(project["id"]))
            users_by_id = {member["user"]["id"]: member["user"] for member in members if "user" in member}
            people = list(filter(None, map(site.person, users_by_id.values())))
        return map(Author.model_validate, people)

    def lacks(self) -> list[str]:
        site, found = self._site, defaultdict(list)
        for project in site.projects:
            lacks = [f"lacks {loss}" for name, loss in _FOR_READING.items() if name in site.lacking(project)]
            if {role.get("issues_visibility") for role in site.own_roles(project)} == {
                "own"
            } and not site.is_admin:
                lacks.append('reads only its own issues, by its role\'s "Issues visibility"')
            if "parent" not in project and project["id"] not in site.roots:
                lacks.append("cannot see the project above, so with KB_EXCLUDE set every issue is left out")
            for lack in lacks:
                found[f"the account {lack}"].append(project["identifier"])
        return _by_project(found) if site.projects else ["The account sees no project. Make it a member."]

    def lacks_for_notes(self) -> list[str]:
        site, found = _Site(self.api), defaultdict(list)
        for project in site.projects:
            if bar := site.bar_to_notes(project):
                found[f"no note is posted, since {bar}"].append(project["identifier"])
            elif limit := site.limit_on_quotes(project):
                found[limit].append(project["identifier"])
        newest = self.api.get("issues.json", {**_ISSUES, "limit": 1})["issues"]
        is_old = any("is_closed" not in issue["status"] for issue in newest)
        return [f"No note is posted, since {_TOO_OLD}."] if is_old else _by_project(found)

    def prove_private(self, ticket: Ticket) -> MayQuote:
        site, issue = _Site(self.api), self._issue(ticket.id)  # Rights may have changed, and the issue moved.
        if "is_closed" not in issue["status"]:  # The field came in the same release as editing a note.
            raise not_private(_TOO_OLD)
        if not (project := site.project(issue["project"]["id"])):
            raise not_private(f"the account cannot see project {issue['project']['id']}")
        if bar := site.bar_to_notes(project):
            raise not_private(f"{bar} in project {project['identifier']}")
        readers = site.other_readers(project)
        if readers is None or issue.get("author", {}).get("id") in readers:
            return same_customer(ticket.model_copy(update={"client": project["identifier"]}))

        def may_quote(case: Ticket) -> bool:
            source = site.named(case.client or "")
            return source is not None and readers <= site.readers(source).keys()

        return may_quote

    def post_note(self, ticket: int, note: Note) -> None:
        self.api.write(
            "PUT", f"issues/{ticket}.json", {"issue": {"notes": _markup(note), "private_notes": True}}
        )
        entries = self._issue(ticket, "journals")["journals"]
        if not any(reference_of(entry.get("notes") or "") == note.reference for entry in entries):
            raise KbError(
                "note_dropped",
                f'Redmine dropped the note, as the role\'s "Add notes" leaves out the tracker of #{ticket}',
            )

    def remove_note(self, ticket: int, message: int, emptied: Note) -> None:
        """Redmine deletes an entry that is left with nothing."""
        try:
            self.api.write("PUT", f"journals/{message}.json", {"journal": {"notes": ""}})
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            if any(entry["id"] == message for entry in self._issue(ticket, "journals")["journals"]):
                raise KbError(
                    "not_removable",
                    f"Redmine keeps the note on #{ticket}. Its project is closed, or the account lacks "
                    '"Edit own notes" there. Mend that, or delete the note by hand.',
                ) from None

    def link(self, ticket: Ticket) -> str:
        return f"{self.address.root}/issues/{ticket.id}"

    def open_ticket(self, new: NewTicket) -> str:
        if not (project := _Site(self.api).named(new.client)):
            raise KbError(
                "unknown_customer",
                "The account sees no Redmine project whose identifier is this customer's. Make it a member.",
            )
        if project.get("is_public") is not False:
            raise KbError(
                "not_private",
                f"No issue is opened in project {project['id']}, since it is public and other customers would see it.",
            )
        # Redmine rewrites a description's line ends, so only an invisible joiner keeps a mention from working.
        text = re.sub(r"(?<!\w)@(?=[\w@.-])", "@\u2060", _verbatim(new.text), flags=re.ASCII)
        issue = {
            "subject": " ".join(_lines(new.title)).strip()[:255] or "Chamado aberto pelo chat",
            "description": f"{text}\n\n{_OPENED.format(new.reference)}",
        }
        try:
            reply = self.api.write("POST", f"projects/{project['id']}/issues.json", {"issue": issue})
        except ApiError as error:
            causes = {
                403: 'it is closed, or the account lacks "Add issues"',
                422: "a required field has no default",
            }
            if error.status not in causes:
                raise
            told = f"Redmine opens no issue in project {project['id']}: {causes[error.status]}."
            raise KbError("ticket_refused", told) from None
        return f"#{reply.json()['issue']['id']}"

    def find_ticket(self, new: NewTicket) -> str | None:
        self.verify()
        own = {**_ISSUES, "author_id": "me", "description": f"~kb{new.reference}"}
        issues, mark = self.api.get("issues.json", own)["issues"], _OPENED.format(new.reference)
        return next(
            (f"#{issue['id']}" for issue in issues if mark in issue["description"].rpartition("</pre>")[2]),
            None,
        )

    @cached_property
    def _site(self) -> "_Site":
        return _Site(self.api)

    def _issue(self, number: int, include: str = "") -> Any:
        return self.api.get(f"issues/{number}.json", {"include": include})["issue"]

    def _message(self, entry: Json) -> Json:
        return {
            "id": entry["id"],
            "author": self._site.person(entry.get("user")),
            "created_at": entry["created_on"],
            "text": entry["notes"],
            "internal": entry.get("private_notes") is not False,
        }


class _Site:
    """Redmine's projects, accounts and rights. Each is looked up once, and one that is refused is None."""

    def __init__(self, api: Client) -> None:
        self._api = api
        self._one, self.members = cache(self._look_up), cache(self._members)

    def every(self, path: str, **query: object) -> list[Json]:
        """These lists page only by offset, so one that changes meanwhile may skip a row, and is refused."""
        name = path.rpartition("/")[2]

        def further(reply: Reply, asked: Query) -> Query | None:
            offset = asked["offset"] + len(reply.json()[name])
            return {"offset": offset} if offset < reply.json()["total_count"] else None

        pages = list(self._api.pages(f"{path}.json", {**query, "limit": 100, "offset": 0}, further))
        rows = {row["id"]: row for page in pages for row in page[name]}
        if any(page["total_count"] != len(rows) for page in pages):
            raise KbError("broken_listing", f"Redmine's {name} changed while they were listed. Try again.")
        return list(rows.values())

    @cached_property
    def projects(self) -> list[Json]:
        return self.every("projects", set_filter=1, status="1|5")  # Active and closed.

    @cached_property
    def roots(self) -> set[int]:
        return {
            project["id"] for project in self.every("projects", set_filter=1, status="1|5", parent_id="!*")
        }

    @cached_property
    def agents(self) -> set[int]:
        return {user for project in self.projects for user in self.readers(project)}

    @cached_property
    def me(self) -> Json:
        user = self._api.get("users/current.json", {"include": "memberships"})["user"]
        return {name: user.get(name) for name in ("id", "admin", "memberships")}  # The rest holds the key.

    @property
    def is_admin(self) -> bool:
        return self.me["admin"] is True

    def project(self, number: int) -> Json | None:
        return self._one("project", number)

    def named(self, identifier: str) -> Json | None:
        """Redmine would take digits for an id, and so give another customer's project."""
        is_valid = re.fullmatch(r"(?!\d+$|new$|autocomplete$)[a-z0-9_-]{1,100}", identifier)
        return self._one("project", identifier) if is_valid else None

    def lineage(self, project: Json | None) -> list[Json]:
        parent = project and "parent" in project and self.project(project["parent"]["id"])
        return [project, *self.lineage(parent or None)] if project else []

    def person(self, named: Json | None) -> Json | None:
        """Only an administrator is shown a locked account. Others get the name that stands on the issue."""
        if not named:
            return None
        if user := self._one("user", named["id"], "memberships"):
            is_agent = any(map(self._reading_roles, user.get("memberships", ())))
            return _person(user, is_agent) if user.get("login") != "" else None
        role = "agent" if named["id"] in self.agents else "client"
        return None if named["name"] in _ANONYMOUS else {"name": named["name"], "role": role}

    def own_roles(self, project: Json) -> list[Json]:
        """Roles that come through a group are among them. Those of a non-member are not."""
        here = (each for each in self.me["memberships"] or () if each["project"]["id"] == project["id"])
        return [role for member in here for role in self._roles(member)]

    def lacking(self, project: Json) -> set[str]:
        held = {name for role in self.own_roles(project) for name in role.get("permissions", ())}
        if "edit_issue_notes" in held:
            held.add("edit_own_issue_notes")
        if not self.own_roles(project):  # Whether a non-member sees issues shows in the load itself.
            held.add("view_issues")
        return set() if self.is_admin else {*_FOR_READING, *_FOR_NOTES} - held

    def bar_to_notes(self, project: Json) -> str | None:
        if project["status"] != _ACTIVE:
            return "closing has stopped all writing"
        lacks = [label for name, label in _FOR_NOTES.items() if name in self.lacking(project)]
        return f"the account lacks {', '.join(lacks)}" if lacks else None

    def readers(self, project: Json) -> dict[int, set[str]]:
        """Give the members who may read private notes, each with the roles that let them."""
        users = (member for member in self.members(project["id"]) if "user" in member)
        return {member["user"]["id"]: roles for member in users if (roles := self._reading_roles(member))}

    def other_readers(self, project: Json) -> set[int] | None:
        """Give the readers but this account and known administrators; None if anyone at all may be one."""
        members = self.members(project["id"])
        visitors = [
            next((member for member in members if group in member), {"roles": [{"id": role}]})
            for group, role in _BUILTIN_ROLES.items()
            if project.get("is_public") is not False
        ]
        is_known = all("permissions" in role for each in (*members, *visitors) for role in self._roles(each))
        if not (members and is_known) or any(map(self._reading_roles, visitors)):
            return None
        others = self.readers(project).keys() - {self.me["id"]}
        if self.is_admin:
            return {
                user for user in others if not (self._one("user", user, "memberships") or {}).get("admin")
            }
        return others

    def limit_on_quotes(self, project: Json) -> str | None:
        own_only = "notes quote only the project's own cases"
        if (readers := self.other_readers(project)) is None:
            return f"{own_only}, since non-members may read private notes, or Redmine hides who may"
        absent = [readers - self.readers(other).keys() for other in self.projects if other != project]
        if not (outsiders := set[int]().union(*absent)):
            return None
        roles = sorted({role for user in outsiders for role in self.readers(project)[user]})
        limit = (
            own_only if all(absent) else f"notes quote no case of {sum(map(bool, absent))} other project(s)"
        )
        who = f"{len(outsiders)} account(s) ({', '.join(roles)})"
        return f"{limit}, since {who} may read private notes here and not there"

    def _roles(self, member: Json) -> list[Json]:
        return [self._one("role", role["id"]) or {} for role in member["roles"]]

    def _reading_roles(self, member: Json) -> set[str]:
        return {role["name"] for role in self._roles(member) if _SEE_PRIVATE in role.get("permissions", ())}

    def _look_up(self, kind: str, key: int | str, include: str = "") -> Json | None:
        reply = self._api.call("GET", f"{kind}s/{key}.json", {"include": include}, accepts=(403, 404))
        if reply.status != 200:
            return None
        return {name: value for name, value in reply.json()[kind].items() if name != "api_key"}

    def _members(self, project: int) -> list[Json]:
        try:
            return self.every(f"projects/{project}/memberships")
        except ApiError as error:
            if error.status not in (403, 404):
                raise
            return []


def _person(user: Json, reads_private_notes: bool) -> Json:
    return {
        "name": f"{user['firstname']} {user['lastname']}",
        "role": "agent" if reads_private_notes or user.get("admin") else "client",
        "login": user.get("login"),
        "email": user.get("mail"),
    }


def _has_note(entry: Json) -> bool:
    return bool((entry.get("notes") or "").strip())


def _changes(entries: list[Json], name: str) -> Iterator[tuple[Json, Json]]:
    changes = ((entry, detail) for entry in entries for detail in entry["details"])
    return ((entry, each) for entry, each in changes if (each["property"], each["name"]) == ("attr", name))


def _links(issue: Json) -> list[Json]:
    """A duplicate points to its original, and of two related issues the newer points to the older."""
    links = set()
    for each in issue.get("relations", ()):
        if (each["relation_type"], each["issue_id"]) == ("duplicates", issue["id"]):
            links.add((each["issue_to_id"], "duplicate"))
        elif (each["relation_type"], each["issue_to_id"]) == ("relates", issue["id"]):
            links.add((each["issue_id"], "related"))
    return [{"to": to, "kind": kind} for to, kind in sorted(links, key=repr)]


def _files(issue: Json, sees_private: bool) -> list[Json]:
    """Redmine moves a private note's files to a public entry with no note, of the same author and moment."""
    entries = issue["journals"]
    added = {
        each["name"]: entry
        for entry in entries
        for each in entry["details"]
        if each["property"] == "attachment"
    }
    private = [
        (each.get("user"), each["created_on"]) for each in entries if each.get("private_notes") is not False
    ]

    def is_internal(file: Json) -> bool:
        if not (entry := added.get(str(file["id"]))):  # It came with the issue, or its whole entry is hidden.
            return not sees_private and file["created_on"] > issue["created_on"]
        return (entry.get("user"), entry["created_on"]) in private or not (sees_private or _has_note(entry))

    return [
        {
            "path": f"attachments/download/{file['id']}/{quote(file['filename'], safe='')}",
            "internal": is_internal(file),
            "created_at": file["created_on"],
        }
        for file in sorted(issue.get("attachments", ()), key=lambda file: (file["created_on"], file["id"]))
    ]


def _by_project(found: dict[str, list[str]]) -> list[str]:
    return sorted(f"In {', '.join(sorted(projects))}: {what}." for what, projects in found.items())


def _markup(note: Note) -> str:
    """In every formatting, Redmine looks for no mention from a CRLF and a `>` up to the next CRLF."""
    cases = (
        f"\r\n> Caso {case.name}: {case.url}\n\n{_verbatim(case.title, '', case.solution)}\r\n"
        for case in note.cases
    )
    return f"**{note.heading}**\n{''.join(cases)}\n{note.remark}"


def _verbatim(*texts: str) -> str:
    """Give a block that is literal in every formatting, since the API does not tell which one is set.

    Textile takes the tag for <pre>. Both Markdowns drop it as unknown, and take the indented lines for code.
    """
    lines = (_LIVE.sub(r"\g<0> ", part) for text in texts for line in _lines(text) for part in _wrapped(line))
    return "<pre-kb>\n\n" + "".join(f"    {line}\n" for line in lines) + "\n</pre>"


def _as_written(description: str | None) -> str | None:
    """Undo our markup in a chat's issue, since the cleaner might miss a name that was wrapped."""
    if not (ours := _FROM_THE_CHAT.fullmatch(description or "")):
        return description
    text = re.sub(r"(?<=\S) \r?\n {4}", " ", ours[1]).replace("@\u2060", "@")
    return re.sub(r"\r?\n {4}", "\n", text).strip()


def _lines(text: str) -> list[str]:
    """Textile drops control characters, which could join the halves of a tag."""
    lines = text.expandtabs(4).splitlines() or [""]
    return ["".join(each if each.isprintable() else " " for each in line).rstrip() for line in lines]


def _wrapped(line: str) -> list[str]:
    """Such a block never wraps. So a long sentence is broken before Portuguese words, and a command stays whole."""
    return _UP_TO_A_LINKING_WORD.sub("\\1 \n", line).split("\n") if _SENTENCE.fullmatch(line) else [line]
