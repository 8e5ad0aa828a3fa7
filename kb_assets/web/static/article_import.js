// The import of articles from files, with what became of each.
import { addressOf } from "./article.js";
import { announce, api, cleaned, count, el, Failure, fill } from "./shell.js";

const MOST_BYTES = 750_000; // In Base64, this fills the 1 MiB of a request.
const RESULTS = {
  refused: ["recusado", "recusados", "bad"],
  updated: ["atualizado", "atualizados", "warn"],
  created: ["novo", "novos", "good"],
  unchanged: ["sem mudança", "sem mudança", ""],
};

function inBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(new Failure("unreadable_file"));
    reader.readAsDataURL(file);
  });
}

/** Yields each article's outcome. The server takes a few rows a request, so that none takes long. */
async function* outcomesOf(file, onProgress) {
  try {
    if (file.size > MOST_BYTES) throw new Failure("file_too_large");
    const upload = { name: file.name, content: await inBase64(file) };
    for (let offset = 0; offset !== null; ) {
      const page = await api("/v1/articles/import", { body: { ...upload, offset } });
      yield* page.articles.map((each) => ({ ...each, why: each.code && new Failure(each.code, 422).message }));
      offset = page.next_offset;
      onProgress((offset ?? page.total) / page.total);
    }
  } catch (failure) {
    const canGoOn = !(failure.status < 500) && !failure.code?.includes("file");
    yield { result: "refused", why: `${failure.message}${canGoOn ? " Importar de novo continua de onde parou, sem duplicar nada." : ""}` };
  }
}

const row = (each) => el("li", {},
  el("div", { class: "stack tight" },
    each.id ? el("a", { href: addressOf(each) }, cleaned(each.title)) : el("p", {}, each.why),
    el("p", { class: "muted small" }, each.file, each.place && `, linha ${each.place.replace(/(.*)!(\d+)$/, "$2 da aba $1")}`)),
  el("span", { class: `badge ${RESULTS[each.result][2]}` }, RESULTS[each.result][0]));

function summary(outcomes) {
  const groups = Object.keys(RESULTS).map((result) => outcomes.filter((each) => each.result === result)).filter((group) => group.length);
  const totals = groups.map((group) => count(group.length, ...RESULTS[group[0].result])).join(", ");
  return el("section", { class: "card stack", "aria-label": "Resultado da importação" },
    el("h2", { tabindex: -1 }, `Resultado: ${totals}`), el("ul", { class: "bare listing" }, groups.flat().map(row)));
}

export function importer() {
  const files = el("input", { type: "file", multiple: true, required: true, accept: ".md,.markdown,.txt,.html,.htm,.csv,.tsv,.xlsx" });
  const [start, result] = [el("button", { class: "primary" }, "Importar"), el("div")];
  const progress = el("progress", { hidden: true, "aria-label": "Andamento da importação" });
  addEventListener("beforeunload", (event) => !progress.hidden && event.preventDefault());

  async function submit(event) {
    event.preventDefault();
    if (start.ariaDisabled) return;
    const [chosen, outcomes] = [[...files.files], []];
    [start.ariaDisabled, progress.hidden] = [true, false];
    progress.removeAttribute("value");
    fill(result);
    announce("Importando…");
    for (const [done, file] of chosen.entries()) {
      for await (const each of outcomesOf(file, (share) => (progress.value = (done + share) / chosen.length))) outcomes.push({ ...each, file: file.name });
    }
    [start.ariaDisabled, progress.hidden] = [null, true];
    event.target.reset();
    fill(result, summary(outcomes)).querySelector("h2").focus();
  }

  return [
    el("form", { class: "card stack", onsubmit: submit },
      el("div", { class: "prose" }, el("ul", {},
        el("li", {}, "Markdown ou HTML: um artigo por arquivo."),
        el("li", {}, "Planilha (CSV ou .xlsx): um artigo por linha, com as colunas Título e Texto, ou Pergunta e Resposta."))),
      el("p", { class: "muted small" }, "Dados pessoais e senhas são mascarados, e os artigos novos ficam só com a equipe. Importar de novo o mesmo arquivo atualiza o que mudou, sem duplicar."),
      el("label", {}, "Arquivos (até 750 KB cada)", files), progress, el("div", {}, start)),
    result,
  ];
}
