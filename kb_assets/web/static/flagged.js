// The corrections that a lead should look at again. The list is hidden while there are none.
import { FLAGS, canConfirm, change } from "./editing.js";
import { dialogClosed, facts, failed, folded, nameOf, titleOf, when } from "./parts.js";
import { el, fill, newestOnly } from "./shell.js";
import { openThread } from "./thread.js";

export function listFlagged(section, me) {
  const ask = newestOnly();
  const title = el("h2", { id: "flagged-title", tabindex: -1 }, "Correções a conferir");
  const state = el("div", { role: "status" });
  const list = el("div");
  fill(section, el("div", { class: "stack tight" }, title, state), list);

  async function load() {
    try {
      const found = await ask("/v1/flagged-solutions");
      fill(list, found.length ? el("ul", { class: "bare listing" }, found.map(row)) : el("p", { class: "muted" }, "Nenhuma."));
      section.hidden &&= !found.length;
    } catch (failure) {
      fill(list, failed(failure));
      section.hidden = false;
    }
  }

  function row(found) {
    const name = nameOf(found);
    const act = (method, done) => async () => {
      try {
        await change(found.ticket, found.version, method);
        fill(state, el("p", { class: "notice good" }, `${name}: ${done}`));
      } catch (failure) {
        fill(state, failed(failure));
        load();
      }
    };
    return el("li", {},
      el("div", { class: "stack tight", role: "group", "aria-label": name },
        el("h3", {}, titleOf(found)),
        facts(name, `por ${found.by}`, when("corrigida", found.at)),
        el("p", { class: found.held ? "notice bad" : "notice" }, FLAGS[found.flag]),
        found.text && folded(found.text, 300),
        el("div", { class: "row" },
          el("button", { "aria-haspopup": "dialog", onclick: () => openThread(found.ticket, me) }, "Ver e editar"),
          canConfirm(found) && el("button", { onclick: act("POST", "correção confirmada.") }, "Confirmar"),
          el("button", { class: "quiet", onclick: act("DELETE", "a solução original voltou a valer.") }, "Voltar à original"))));
  }

  // The list is drawn anew, so the focus goes to its heading.
  document.addEventListener("solution", async () => {
    await dialogClosed();
    if (section.contains(document.activeElement)) title.focus();
    load();
  });
  load();
}
