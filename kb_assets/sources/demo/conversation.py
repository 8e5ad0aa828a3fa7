"""One invented ticket being written: who says something, when, and in what manner."""

import html
from dataclasses import dataclass, field
from random import Random

from kb_assets.cleaning.engine.folding import fold
from kb_assets.sources.demo.content import Customer, Member, Problem, desk
from kb_assets.sources.demo.facts import invent_facts, mobile
from kb_assets.sources.demo.office_hours import moment

_SYSTEM = {"name": "Sistema de Chamados", "role": "system"}
_MESSAGES_A_TICKET = 100


@dataclass
class Conversation:
    """`minute` is the ticket's own clock: each message moves it on, and greets by it."""

    draw: Random
    number: int
    minute: float
    problem: Problem
    customer: Customer
    requester: Member
    agent: Member
    manner: str  # "mail", "html", "chat" or "pasted"
    messages: list[dict[str, object]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.facts = invent_facts(self.draw, self.customer, self.minute)
        self._quotable = ""

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def wait(self, fewest: int, most: int) -> None:
        self.minute += self.draw.uniform(fewest, most)

    def line(self, occasion: str) -> str:
        return self.draw.choice(desk().lines[occasion])

    def author(self, member: Member) -> dict[str, str]:
        role, domain = ("agent", desk().domain) if member is self.agent else ("client", self.customer.domain)
        return {"name": member.name, "role": role, "login": member.login, "email": f"{member.login}@{domain}"}

    def fill(self, text: str, speaker: Member) -> str:
        listener = self.requester if speaker is self.agent else self.agent
        now = moment(self.minute)
        hello = "Bom dia" if now.hour < 12 else "Boa tarde"
        return text.format(
            **self.facts,
            id=self.number,
            agent=self.agent.name,
            company=self.customer.name,
            worked=self.problem.worked,
            hello=hello,
            hello_lower=hello.lower(),
            date=f"{now:%d/%m/%Y}",
            time=f"{now:%H:%M}",
            name=speaker.name,
            job=speaker.job,
            own_first=speaker.first_name,
            own_login=speaker.login,
            own_email=self.author(speaker)["email"],
            own_phone=mobile(Random(speaker.name), self.customer),
            self_o="a" if speaker.feminine else "o",
            to=listener.first_name,
            to_o="a" if listener.feminine else "o",
        )

    def complaint(self, aside: str) -> str:
        """Write the ticket's description. `aside` is one more sentence of the customer's, or empty."""
        if self.manner == "chat":
            told = self.line("chat_greeting") + self.draw.choice(self.problem.chats)
            text = told + (f"\n{fold(aside)}" if aside else self.line("chat_request"))
        elif self.manner == "pasted":
            text = _paragraphs(self.line("paste_lead"), self.problem.pasted or "", aside)
        else:
            told, request = self.draw.choice(self.problem.mails), aside or self.line("mail_request")
            text = _paragraphs(self.line("mail_greeting"), told, request, self.line("signature"))
        return self._marked_up(self.fill(text, self.requester))

    def customer_says(self, text: str) -> None:
        self.wait(6, 150)
        by_mail = self.manner in ("mail", "html")
        if self.manner == "chat":
            text = fold(text).rstrip(".")
        elif by_mail and "obrigad" not in text.lower() and self.chance(0.6):
            text = _paragraphs(text, self.line("signature"))
        text = self.fill(text, self.requester)
        if self.manner == "mail" and self.chance(0.5):
            text = _paragraphs(text, self._quotable)
        self.post(self.author(self.requester), self._marked_up(text))

    def agent_says(self, text: str, *, solution: bool = False) -> None:
        self.wait(8, 120)
        # People greet once, not in every message of an exchange.
        greeting = "" if self._quotable else self.line("agent_greeting")
        closing = self.line("agent_closing") if len(text) > 60 and not text.endswith("?") else ""
        text = self.fill(greeting + text + closing, self.agent)
        quoted = [f"> {line}".rstrip() for line in text.splitlines()]
        self._quotable = "\n".join([self.fill(self.line("quote_header"), self.agent), *quoted])
        self.post(self.author(self.agent), text, solution=solution)

    def agent_notes(self, text: str) -> None:
        self.wait(5, 60)
        self.post(self.author(self.agent), self.fill(text, self.agent), internal=True)

    def system_says(self, occasion: str) -> None:
        self.wait(1, 2)
        self.post(_SYSTEM, self.fill(self.line(occasion), self.agent))

    def post(
        self, author: dict[str, str], text: str, *, internal: bool = False, solution: bool = False
    ) -> None:
        self.messages.append(
            {
                "id": self.number * _MESSAGES_A_TICKET + len(self.messages),
                "author": dict(author),
                "created_at": moment(self.minute).isoformat(),
                "text": text,
                "internal": internal,
                "solution": solution,
            }
        )

    def _marked_up(self, text: str) -> str:
        if self.manner != "html":
            return text
        paragraphs = html.escape(text, quote=False).split("\n\n")
        return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs).replace("\n", "<br>")


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
