// The page of articles. Its address says what it shows: the list, one article, the editor or the import.
import { addressOf, copyButton, prose } from "./article.js";
import { audienceForm, audienceOf } from "./article_audience.js";
import { editor } from "./article_editor.js";
import { importer } from "./article_import.js";
import { facts, failed, nameOf, when } from "./parts.js";
import { $, announce, api, cleaned, count, el, fill, markersIn, newestOnly, signedIn } from "./shell.js";
import { openThread } from "./thread.js";

const PAGE = 50;
const STATES = {
  held: ["retido", "Fora das buscas: o texto parece trazer um dado pessoal ou uma senha. Edite-o, tire esse dado e salve."],
  reported: ["a conferir", "Fora das buscas: alguém relatou um vazamento no chamado de que ele veio. Veja se o artigo repete o dado e salve-o, ou exclua-o."],
  restored: ["a conferir", "Fora das buscas: voltou de uma cópia de segurança, e tinha sido alterado ou excluído depois dela. Confira e salve-o, ou exclua-o."],
  ticket_out: ["oculto", "O chamado de que este artigo veio está fora da base: foi retido ou reaberto, ou alguém relatou um vazamento nele. O artigo fica oculto até ele voltar."],
};

const me = await signedIn();
const leadsAll = me.lead && !me.customers;
const asked = new URLSearchParams(location.search);
const back = () => el("p", {}, el("a", { href: "/artigos" }, el("span", { "aria-hidden": "true" }, "← "), "Todos os artigos"));
const heading = (...text) => el("h1", { tabindex: -1 }, text);
const titleOf = (article) => (article.title ? cleaned(article.title) : "Artigo de um chamado fora da base");
const badge = (article) => (STATES[article.state]
  ? el("span", { class: "badge warn" }, STATES[article.state][0])
  : el("span", { class: `badge ${article.audience === "staff" || article.sensitive ? "" : "good"}` }, audienceOf(article)));

function show(...parts) {
  fill($("view"), parts).querySelector("h1")?.focus();
}

function showList(news) {
  const fetchNewest = newestOnly();
  const [rows, state] = [el("ul", { class: "bare listing" }), el("div")];
  const more = el("button", { hidden: true, onclick: () => load(rows.childElementCount) }, "Mostrar mais");
  const card = el("div", { class: "card stack", hidden: true }, rows, more);
  const words = el("input", { type: "search", maxlength: 200, value: asked.get("q") });
  async function load(offset) {
    const q = words.value.trim();
    try {
      const found = await fetchNewest(`/v1/articles?${new URLSearchParams({ q, offset, limit: PAGE + 1 })}`);
      fill(rows, offset > 0 && [...rows.children], found.slice(0, PAGE).map(row));
      [card.hidden, more.hidden] = [!rows.childElementCount, found.length <= PAGE];
      fill(state, card.hidden && nothing(q));
      history.replaceState(null, "", q ? `/artigos?${new URLSearchParams({ q })}` : "/artigos");
      if (offset) rows.children[offset]?.querySelector("a").focus();
      else if (q) announce(count(rows.childElementCount, "artigo", "artigos"));
    } catch (failure) {
      fill(state, failed(failure));
    }
  }
  show(
    el("div", { class: "row apart" }, heading("Artigos"),
      me.lead && el("div", { class: "row" },
        leadsAll && el("a", { class: "button", href: "/artigos?importar=1" }, "Importar"), el("a", { class: "button", href: "/artigos?novo=1" }, "Escrever artigo"))),
    news && el("p", { class: "notice good", role: "status" }, news),
    el("form", { class: "jump", role: "search", onsubmit: (event) => (event.preventDefault(), load(0)) },
      el("label", {}, "Procurar no título ou no texto", words), el("button", {}, "Procurar")),
    card, state);
  return load(0);
}

const row = (article) => el("li", {},
  el("div", { class: "stack tight" },
    el("a", { href: addressOf(article) }, titleOf(article)),
    el("p", { class: "muted small start" }, cleaned(article.text.replace(/^(#+ .*|```.*)$/gm, "")))),
  badge(article));

const nothing = (q) => el("div", { class: "empty" },
  el("h2", {}, q ? "Nenhum artigo tem essas palavras" : "Ainda não há artigos"),
  !q && el("p", {}, leadsAll ? "Escreva um, ou importe os que a equipe já tem. Eles aparecem nas buscas junto com os casos." : "Quando um líder escrever algum, ele aparece aqui e nas buscas."));

function showArticle(article, news) {
  history.replaceState(null, "", addressOf(article));
  const [state, trouble, isHere] = [el("span", { class: "small muted" }), el("div"), article.state !== "ticket_out"];
  async function remove() {
    if (!confirm("Excluir este artigo? Não é possível desfazer.")) return;
    try {
      await api(`/v1/articles/${article.id}`, { method: "DELETE" });
      showList("Artigo excluído.");
    } catch (failure) {
      fill(trouble, failed(failure));
    }
  }
  const origin = isHere && article.ticket !== null &&
    el("button", { class: "link", "aria-haspopup": "dialog", onclick: () => openThread(article.ticket, me) }, nameOf(article));
  show(back(),
    news && el("p", { class: "notice good", role: "status" }, news),
    STATES[article.state] && el("p", { class: "notice" }, STATES[article.state][1]),
    el("article", { class: "card article stack" },
      el("header", { class: "stack tight" },
        el("div", { class: "row apart" }, facts(article.imported ? "Artigo importado" : "Artigo", when("atualizado", article.updated_at), origin && ["escrito a partir de ", origin]), badge(article)),
        heading(titleOf(article))),
      prose(article.text, 2), trouble,
      el("footer", { class: "row" },
        article.state === "published" && copyButton(article, state),
        article.can_change && isHere && el("button", { class: "quiet", onclick: () => showEditor(article) }, "Editar"),
        article.can_change && el("button", { class: "quiet danger", onclick: remove }, "Excluir"), state)),
    me.lead && !article.can_change && el("p", { class: "muted" }, "Este artigo não é só dos seus clientes. Para alterá-lo, peça a um líder de todos os clientes."),
    article.can_change && article.state === "published" && audienceForm(article, me, (saved) => showArticle(saved, `Quem vê este artigo agora: ${audienceOf(saved)}.`)));
}

function showEditor(article, notice) {
  function saved(stored, typed) {
    const masked = markersIn(stored.title + stored.text).length - markersIn(typed.title + typed.text).length;
    showArticle(stored, `Artigo salvo. Já aparece nas buscas.${masked > 0 ? ` ${count(masked, "dado foi mascarado", "dados foram mascarados")}: confira o texto.` : ""}`);
  }
  show(back(), heading(article.id ? "Editar artigo" : "Novo artigo"), notice,
    editor(article, saved, () => (article.id ? showArticle(article) : showList())));
}

async function showDraft(name) {
  const draft = await api(`/v1/tickets/${encodeURIComponent(name)}/article-draft`);
  const [written] = await api(`/v1/articles?ticket=${draft.ticket}&limit=1`);
  showEditor(draft, written && el("p", { class: "notice" }, "Este chamado já tem um artigo: ", el("a", { href: addressOf(written) }, titleOf(written))));
}

/** An article without a case belongs to the whole base, so a lead of some customers starts from one of theirs. */
function askForCase() {
  const [name, trouble] = [el("input", { required: true, maxlength: 200, placeholder: "Número ou chave" }), el("div")];
  function submit(event) {
    event.preventDefault();
    showDraft(name.value.trim()).catch((failure) =>
      fill(trouble, failed(failure.status === 404 ? { message: "Não há caso resolvido dos seus clientes com esse número ou chave." } : failure)));
  }
  show(back(), heading("Novo artigo"),
    el("p", { class: "muted" }, "Os seus artigos partem de um caso resolvido dos seus clientes. Para um artigo geral, ou para importar, peça a um líder de todos os clientes."),
    el("form", { class: "jump", onsubmit: submit }, el("label", {}, "Caso de origem", name), el("button", { class: "primary" }, "Começar")), trouble);
}

try {
  const forLead = ["origem", "novo", "importar"].some((name) => asked.get(name));
  if (asked.get("artigo")) showArticle(await api(`/v1/articles/${encodeURIComponent(asked.get("artigo"))}`));
  else if (!forLead) await showList();
  else if (!me.lead) show(back(), heading("Artigos"), failed({ message: "Só um líder pode escrever ou importar artigos." }));
  else if (asked.get("origem")) await showDraft(asked.get("origem"));
  else if (!leadsAll) askForCase();
  else if (asked.get("novo")) showEditor({ title: "", text: "" });
  else show(back(), heading("Importar artigos"), importer());
} catch (failure) {
  const missing = asked.get("artigo") ? "Este artigo não existe mais, ou está fora das buscas." : "Este chamado não está na base.";
  show(back(), heading("Artigos"), failed([404, 422].includes(failure.status) ? { message: missing } : failure));
}
