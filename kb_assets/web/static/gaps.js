// A gap in the base, as a row of a `listing`.
import { facts, folded, handleOf, nameOf, when } from "./parts.js";
import { count, el } from "./shell.js";

export function gapRow({ questions, askers, last_asked_at, examples: [first, ...others], open_tickets }, me) {
  const link = (each) => el("a", { href: `/abertos?chamado=${encodeURIComponent(handleOf(each))}` }, nameOf(each));
  return el("li", {},
    el("div", { class: "stack tight" },
      folded(first, 160),
      facts(`${questions} vezes`, when("a última", last_asked_at), askers === 1 && "sempre pela mesma pessoa ou programa"),
      others.length > 0 && el("details", {}, el("summary", {}, "Com outras palavras"),
        el("div", { class: "asked stack small" }, others.map((text) => folded(text, 160)))),
      open_tickets.length > 0 && el("details", {}, el("summary", {}, count(open_tickets.length, "chamado aberto", "chamados abertos")),
        el("div", { class: "row" }, open_tickets.map(link))),
      !me.customers && el("div", { class: "row" }, el("a", { class: "button", href: "/artigos?novo=1" }, "Escrever artigo"))));
}
