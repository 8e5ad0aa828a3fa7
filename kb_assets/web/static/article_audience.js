// Who sees an article, and the form in which a lead chooses.
import { failed } from "./parts.js";
import { api, count, el, Failure, fill } from "./shell.js";

const CHOICES = { staff: "Só a equipe", some: "A equipe e alguns clientes", all: "A equipe e todos os clientes" };
const FEW_CUSTOMERS = 12;
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export function audienceOf({ audience, clients, sensitive }) {
  if (sensitive || audience === "staff") return "só a equipe";
  if (audience === "some" && !clients.length) return "equipe e outros clientes"; // Those beyond the reader's limit.
  return audience === "all" ? "equipe e todos os clientes" : `equipe e ${count(clients.length, "cliente", "clientes")}`;
}

export function audienceForm(article, me, onSaved) {
  const heading = el("h2", { id: "audience" }, "Quem vê este artigo");
  if (article.sensitive) return el("section", { class: "card stack tight" }, heading, el("p", { class: "muted" }, new Failure("article_sensitive").message));
  const choice = (type, name, value, checked, label) => el("label", { class: "choice" }, el("input", { type, name, value, checked }), label);
  const customers = el("fieldset", { class: "customers", "aria-label": "Clientes" });
  const some = el("div", { class: "some stack tight", hidden: article.audience !== "some" }, customers);
  const trouble = el("div", { hidden: true });
  const report = (failure) => (fill(trouble, failed(failure)).hidden = false);

  function narrow({ target }) {
    for (const label of customers.children) label.hidden = !label.control.checked && !folded(label.textContent).includes(folded(target.value.trim()));
  }
  api("/v1/articles/clients").then((names) => {
    fill(customers, names.length ? names.map((name) => choice("checkbox", "client", name, article.clients.includes(name), name)) : "Nenhum chamado da base tem cliente.");
    if (names.length > FEW_CUSTOMERS) some.prepend(el("label", {}, "Procurar cliente", el("input", { type: "search", oninput: narrow, onkeydown: (event) => event.key === "Enter" && event.preventDefault() })));
  }, report);

  async function submit(event) {
    event.preventDefault();
    const chosen = new FormData(form);
    const audience = chosen.get("audience");
    await api(`/v1/articles/${article.id}/audience`, { method: "PUT", body: { audience, clients: audience === "some" ? chosen.getAll("client") : [] } }).then(onSaved, report);
  }
  const radio = (value) => choice("radio", "audience", value, article.audience === value, CHOICES[value]);
  const form = el("form", { class: "card stack", onsubmit: submit, onchange: () => (some.hidden = form.elements.audience.value !== "some") },
    el("div", { class: "stack tight" }, heading,
      el("p", { class: "muted small" }, "O cliente vê só o título e o texto. Antes de liberar, confira se eles citam outra empresa, outro chamado ou algo interno.")),
    el("fieldset", { "aria-labelledby": heading.id }, radio("staff"), radio("some"), some, !me.customers && radio("all")),
    trouble,
    el("div", {}, el("button", {}, "Salvar quem vê")));
  return form;
}
