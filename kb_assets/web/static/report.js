// The data-protection report: the latest one, and the request for a newer one.
import { save } from "./download.js";
import { ended } from "./pipeline.js";
import { $, ago, api, fill, signedIn } from "./shell.js";

const PATH = "/v1/privacy/report";
const NONE = "Não há relatório guardado. Gere um para ver a base como ela está agora.";
const FAILURES = {
  no_base: "A base ainda não tem chamados. Gere o relatório depois da primeira carga.",
  other: "Não foi possível gerar o relatório. Tente de novo; se continuar, avise quem administra a base.",
};

/** Shows the latest report, and gives the request for a newer one if there is any. */
async function show() {
  const { report, waiting } = await api(PATH);
  for (const id of ["report", "print", "download"]) $(id).hidden = !report;
  $("about").textContent = report ? `Gerado ${ago(report.generated_at)}. Só o mais recente fica guardado.` : NONE;
  if (report) {
    // The job's template has escaped every value, and a parsed document runs no script.
    fill($("report"), new DOMParser().parseFromString(report.body, "text/html").body.firstElementChild);
    const name = `relatorio-de-protecao-de-dados-${new Date(report.generated_at).toLocaleDateString("sv")}.html`;
    $("download").onclick = () => save(new Blob([report.document], { type: "text/html" }), name);
  }
  return waiting;
}

async function follow(ask) {
  if ($("renew").ariaDisabled) return;
  $("renew").ariaDisabled = true;
  $("trouble").textContent = "";
  try {
    const request = await ask();
    if (request) {
      const { failure } = await ended(request, (text) => $("progress").textContent === text || fill($("progress"), text));
      if (failure) $("trouble").textContent = FAILURES[failure] ?? FAILURES.other;
      else await show();
    }
  } catch ({ message }) {
    $("trouble").textContent = message;
  }
  $("progress").textContent = "";
  $("renew").ariaDisabled = null;
}

await signedIn();
$("print").onclick = () => print();
$("renew").onclick = () => follow(() => api(PATH, { method: "POST" }));
follow(show);
