// The form in which a lead writes an article. A refusal leaves all that was typed in place.
import { prose } from "./article.js";
import { failed, nameOf } from "./parts.js";
import { api, el, fill } from "./shell.js";

/** `article` has an `id` once it is stored, and a `ticket` if it comes from a case. */
export function editor(article, onSaved, onCancelled) {
  const title = el("input", { required: true, value: article.title });
  const text = el("textarea", { required: true, rows: 16, "aria-describedby": "article-help" }, article.text);
  const [trouble, preview, save] = [el("div", { hidden: true }), el("div"), el("button", { class: "primary" }, "Salvar artigo")];
  const start = [title.value, text.value].join();
  const isChanged = () => form.isConnected && [title.value, text.value].join() !== start;
  addEventListener("beforeunload", (event) => isChanged() && event.preventDefault());

  async function submit(event) {
    event.preventDefault();
    if (save.ariaDisabled) return;
    save.ariaDisabled = true;
    const typed = { title: title.value, text: text.value };
    try {
      const saving = article.id ? api(`/v1/articles/${article.id}`, { method: "PUT", body: typed }) : api("/v1/articles", { body: { ...typed, ticket: article.ticket } });
      onSaved(await saving, typed);
    } catch (failure) {
      fill(trouble, failed(failure)).hidden = false;
    }
    save.ariaDisabled = null;
  }

  const form = el("form", { class: "card stack", onsubmit: submit, oninput: () => preview.parentElement.open && fill(preview, prose(text.value, 2)) },
    article.ticket != null && !article.id && el("p", { class: "muted" },
      `Rascunho feito a partir de um caso (${nameOf(article)}). Tire o que só vale para aquele cliente e confira os passos. Se o chamado sair da base, o artigo sai com ele.`),
    article.id && article.audience !== "staff" && !article.sensitive && el("p", { class: "notice" }, "Há clientes que veem este artigo. Eles verão a mudança assim que você salvar."),
    el("label", {}, "Título", title),
    el("div", { class: "stack tight" }, el("label", {}, "Texto", text),
      el("p", { id: "article-help", class: "muted small" },
        "Comece a linha com ", el("kbd", {}, "##"), " para um subtítulo, ", el("kbd", {}, "1."), " para um passo ou ", el("kbd", {}, "-"),
        " para um item. Dados pessoais e senhas são mascarados ao salvar.")),
    el("details", { ontoggle: () => fill(preview, prose(text.value, 2)) }, el("summary", {}, "Ver como fica"), preview),
    trouble,
    el("div", { class: "row" }, save,
      el("button", { type: "button", class: "quiet", onclick: () => (!isChanged() || confirm("Descartar o que você escreveu?")) && onCancelled() }, "Cancelar")));
  return form;
}
