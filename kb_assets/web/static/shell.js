// What every page shares: the key or the session, calls to the API, elements and dates.
import words from "./words.js";

// It is in local storage, since a helpdesk's link opens a new tab. The content policy admits only our own scripts.
const KEY = "kb-key";
const EXPIRED = "kb-key-expired";
/** Where this tab keeps its searches, masked. They go with the key. */
export const SEARCHES = "kb-searches";
const SEARCHER = "kb-searcher";
const LONGEST_WAIT_MS = 60_000;
const SLOW_WAIT_MS = 900_000; // For a model's work. The server gives up sooner, and says why.
const WATCH_MS = 60_000;
const SESSION_OVER = ["session_ended", "bad_csrf", "unauthorized"];
const ROLES = { agent: "equipe", lead: "líder", officer: "encarregado de dados" };
// By the API's code, or else by status.
const FAILURES = {
  empty_question: "Descreva o problema antes de enviar.",
  question_held: "Não foi possível tirar os dados pessoais deste texto, e por isso ele não foi usado. Reescreva-o sem eles.",
  text_held: "Mesmo depois de mascarado, o texto parece trazer um dado pessoal ou uma senha, e por isso não foi guardado. Reescreva-o sem esse dado.",
  held_changed: "Há novidade neste chamado desde que você abriu a página, e por isso ele não foi liberado. Confira e decida de novo.",
  decision_waiting: "Outra decisão sobre este chamado já aguarda o processamento.",
  text_sensitive: "O texto parece falar de um dado sensível de alguém, como a saúde, e este caso não é só da equipe. Reescreva-o sem esse dado.",
  empty_solution: "Escreva a solução antes de salvar. Só dados mascarados não bastam.",
  solution_changed: "Outra pessoa mudou esta solução enquanto você a via, e por isso nada foi salvo. Confira a versão atual e tente de novo.",
  thread_changed: "A conversa mudou no helpdesk enquanto você a via, e por isso nada foi salvo. Confira-a e escolha de novo.",
  version_gone: "O texto desta versão já não está na base. Escreva a solução ou escolha outra mensagem.",
  no_title: "Falta o título.",
  no_text: "Falta o texto.",
  title_too_long: "O título passa de 200 caracteres. Encurte-o.",
  article_too_long: "O texto passa de 50.000 caracteres. Divida-o em mais de um artigo.",
  article_sensitive: "O artigo, ou o chamado de que ele veio, trata de dado pessoal sensível. Por isso fica só com a equipe.",
  article_hidden: "O chamado de que o artigo veio está fora da base. Enquanto ele não voltar, o artigo não pode ser alterado.",
  alert_changed: "Este pedido virou uma emergência enquanto você o via, e por isso não foi marcado. Leia-o de novo.",
  beyond_limit: "Isto vai além dos clientes que você atende. Peça a um líder de todos os clientes.",
  bad_audience: "Marque pelo menos um cliente.",
  no_such_customer: "Um dos clientes marcados não está mais na base. Recarregue a página.",
  unknown_format: "Formato não aceito. Use Markdown (.md), HTML, CSV ou Excel (.xlsx).",
  file_too_large: "O arquivo é grande demais. Divida-o, ou peça a quem administra a base que o importe.",
  unreadable_file: "Não foi possível ler o arquivo. Abra-o e salve-o de novo, sem senha.",
  empty_file: "O arquivo não traz nenhum artigo.",
  no_header: "Faltam os nomes das colunas. Chame-as de Título e Texto.",
  broken_quotes: "Há aspas que não se fecham, e as linhas se confundem. Abra o arquivo no Excel e salve-o de novo.",
  stray_cells: "A linha tem mais colunas que o cabeçalho. Ponha o texto entre aspas.",
  repeated_title: "Uma linha anterior tem o mesmo título, com outro texto. Mude um dos títulos.",
  edited_here: "O artigo foi editado aqui depois de importado, e a edição foi mantida. Para ficar com a versão do arquivo, exclua-o e importe de novo.",
  network: "Sem resposta do servidor. Confira a conexão e tente de novo.",
  session_ended: "Sua sessão terminou. Tente de novo para entrar.",
  key_expired: "Esta chave expirou. Peça uma nova a quem administra a base.",
  401: "Esta chave não vale: está errada, foi revogada ou expirou.",
  403: "Você não tem acesso a isto.",
  404: "Não encontrado. Pode ter saído da base ou não estar ao seu alcance.",
  413: "O texto é longo demais. Deixe só a parte que descreve o problema e tente de novo.",
  422: "O pedido não foi aceito. Confira o que foi preenchido.",
  429: "Muitos pedidos em pouco tempo. Espere um minuto e tente de novo.",
  other: "O serviço não pode responder agora. Tente de novo em instantes; se continuar, avise quem administra a base.",
};

export const $ = (id) => document.getElementById(id);
const hasCompanySignIn = Boolean($("company"));

/** `el("a", {href, class: "x", onclick}, "text", child, [more])`. A string is always text; null and false are left out. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children, by the rules of `el`. */
export function fill(element, ...children) {
  const kept = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) kept.append(child);
  element.replaceChildren(kept);
  return element;
}

const MARKER = new RegExp(`\\[(${Object.keys(words.markers).join("|")})\\]`);
const WORD = /([\p{L}\p{N}]+(?:[-_.][\p{L}\p{N}]+)*)/u; // As the search cuts them.

/** The plain names of the markers in a cleaned text, in order. */
export const markersIn = (text) => text.split(MARKER).filter((_, n) => n % 2).map((name) => words.markers[name]);

/** A cleaned text as children for `el`: markers as chips, and the `matched` words highlighted. */
export function cleaned(text, matched = []) {
  const wanted = new Set(matched.map((word) => word.toLowerCase()));
  const highlighted = (part) =>
    part.split(WORD).map((word) => (wanted.has(word.toLowerCase()) ? el("mark", {}, word) : word));
  return text.split(MARKER).map((part, n) => {
    if (n % 2) return el("span", { class: "chip", title: "Dado mascarado" }, words.markers[part]);
    return wanted.size ? highlighted(part) : part;
  });
}

/** Tells a screen reader. */
export function announce(text) {
  $("announcer").textContent = text;
}

const formatter = (options) => (iso) => new Date(iso).toLocaleString("pt-BR", options);
export const day = formatter({ dateStyle: "short" });
export const moment = formatter({ dateStyle: "short", timeStyle: "short" });
export const count = (n, one, many) => `${n.toLocaleString("pt-BR")} ${n === 1 ? one : many}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

const SECONDS = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3600, minute: 60 };

/** "há 3 meses". */
export function ago(iso) {
  const seconds = (Date.now() - new Date(iso)) / 1000;
  const unit = Object.keys(SECONDS).find((each) => seconds >= SECONDS[each]);
  return unit ? new Intl.RelativeTimeFormat("pt-BR").format(-Math.floor(seconds / SECONDS[unit]), unit) : "agora";
}

/** Its message is for the reader, in Portuguese; `code` is the API's. */
export class Failure extends Error {
  constructor(code, status) {
    super(FAILURES[code] ?? FAILURES[status] ?? FAILURES.other);
    Object.assign(this, { code, status });
  }
}

// A ticket's id has 64 bits, which a JavaScript number would round. The API takes it back as a string.
const exactly = (_, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value);

let person = null; // What `/v1/me` said, when a session and no key opened this page.
let csrf = null;
let lastInput = Date.now();
let waiting = null; // Settles when the person whose session ended is back.
const otherTabs = new BroadcastChannel("kb-session");

function withKey(key) {
  if (!/^[!-~]+$/.test(key ?? "")) throw new Failure("unauthorized", 401); // No header could carry it.
  return { Authorization: `Bearer ${key}` };
}

// What the page asks for while nobody is at it must not keep the session alive.
const withSession = (proof) => ({ "X-CSRF-Token": proof, ...(Date.now() - lastInput > WATCH_MS && { "X-Unattended": "yes" }) });

async function call(credentials, path, { body, method = body ? "POST" : "GET", file = false, slow = false } = {}) {
  const headers = { ...credentials, ...(body && { "Content-Type": "application/json" }) };
  let response, content;
  try {
    response = await fetch(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(slow ? SLOW_WAIT_MS : LONGEST_WAIT_MS) });
    if (file && response.ok) return await response.blob();
    content = response.status === 204 ? null : JSON.parse(await response.text(), exactly);
  } catch {
    if (!response || response.ok) throw new Failure("network"); // Else a proxy's own error page: its status tells.
  }
  if (!response.ok) throw new Failure(content?.error?.code, response.status);
  return content;
}

/** `api("/v1/me")`, `api(path, {body})`, `api(path, {method})`. Throws a `Failure`; a 401 leads to sign-in. */
export async function api(path, options) {
  try {
    return await call(person ? withSession(csrf) : withKey(localStorage.getItem(KEY)), path, options);
  } catch (failure) {
    if (person && SESSION_OVER.includes(failure.code)) {
      await (waiting ??= signedInAgain().finally(() => (waiting = null)));
      return call(withSession(csrf), path, options); // The server refused it unread, so it is not done twice.
    }
    if (failure.status !== 401) throw failure;
    sessionStorage.setItem(EXPIRED, failure.message);
    localStorage.removeItem(KEY);
    startOver();
    return never();
  }
}

/** An `api` for what a page asks by itself. It keeps no session alive, and a refusal interrupts nobody's typing. */
export const poll = async (path) => call(person ? { ...withSession(csrf), "X-Unattended": "yes" } : withKey(localStorage.getItem(KEY)), path);

const sessionProof = async () => hasCompanySignIn && (await call({}, "/auth/session")).csrf;

/** Gives whose session this browser has now and its proof, or null. */
async function presentSession() {
  const proof = await sessionProof();
  if (!proof) return null;
  try {
    const me = await call(withSession(proof), "/v1/me");
    localStorage.removeItem(KEY); // It may be someone else's, and would take over when the session ends.
    return { proof, me };
  } catch (failure) {
    if (SESSION_OVER.includes(failure.code)) return null;
    throw failure;
  }
}

/** Tells whether the same person is back. Anyone else gets a new page, with nothing of this one. */
async function isBack() {
  const found = await presentSession().catch(() => null);
  if (!found) return false;
  if (found.me.name === person.name) return (csrf = found.proof), showWho(found.me), true;
  discardText();
  startOver();
  return never();
}

/** Covers the page until its person has signed in again. They do so in another window, so what they typed stays. */
async function signedInAgain() {
  if (await isBack()) return;
  const enter = () => open(`/auth/login?${new URLSearchParams({ next: "/auth/done" })}`);
  const dialog = el("dialog", { id: "session-ended", "aria-labelledby": "session-ended-title", closedby: "none" },
    el("div", { class: "stack" },
      el("h2", { id: "session-ended-title" }, "Sua sessão terminou"),
      el("p", {}, "O que você digitou continua nesta aba. Entre de novo, na janela que vai abrir, para seguir de onde parou."),
      el("button", { class: "primary", onclick: enter }, "Entrar de novo"),
      el("button", { class: "quiet", onclick: () => (discardText(), signOut()) }, "Sair e descartar o que digitei")));
  dialog.onclose = () => dialog.isConnected && dialog.showModal(); // Not every browser knows `closedby`.
  document.body.appendChild(dialog).showModal();
  do {
    await new Promise((resolve) => {
      otherTabs.addEventListener("message", resolve, { once: true });
      addEventListener("focus", resolve, { once: true });
      setTimeout(resolve, WATCH_MS);
    });
  } while (!(await isBack()));
  dialog.close();
  dialog.remove();
}

let isDiscarded = false;
const discardText = () => (isDiscarded = true);
// An editor's warning would let the next person stay on the last one's page.
addEventListener("beforeunload", (event) => isDiscarded && event.stopImmediatePropagation());

async function resumeSession() {
  const found = await presentSession();
  if (!found) return null;
  ({ me: person, proof: csrf } = found);
  otherTabs.postMessage("in");
  for (const type of ["keydown", "pointerdown", "input", "wheel"]) {
    addEventListener(type, () => (lastInput = Date.now()), { capture: true, passive: true });
  }
  // This keeps the session of someone who only types or reads, and covers the page of someone who has left.
  setInterval(() => waiting || api("/v1/me").then(showWho, () => {}), WATCH_MS);
  return person;
}

/** An `api` for one part of the page. A call that a newer one has overtaken never settles. */
export function newestOnly(ask = api) {
  let newest;
  return async (path, options) => {
    const own = (newest = ask(path, options));
    await Promise.allSettled([own]);
    return own === newest ? own : never();
  };
}

const never = () => new Promise(() => {});

/** Ends the key and the session both, since either would let the next person in. */
async function signOut() {
  localStorage.removeItem(KEY);
  let next;
  try {
    const proof = await sessionProof();
    if (proof) ({ next } = await call(withSession(proof), "/auth/logout", { method: "POST" }));
  } catch ({ message }) {
    if (!waiting) return void ($("sign-out-error").textContent = `Você ainda não saiu. ${message}`);
  }
  otherTabs.postMessage("out");
  startOver(next);
}

// Loading a page anew leaves nothing on the screen that the old key or session fetched.
function startOver(next) {
  sessionStorage.removeItem(SEARCHES);
  sessionStorage.removeItem(SEARCHER);
  if (next) location.assign(next);
  else location.reload();
}

function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return false;
  localStorage.setItem(KEY, key);
  sessionStorage.removeItem(SEARCHES);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

function askForKey() {
  const refusal = ($("sign-in-error").textContent = sessionStorage.getItem(EXPIRED));
  sessionStorage.removeItem(EXPIRED);
  sessionStorage.removeItem(SEARCHES);
  $("sign-in").hidden = false;
  if (hasCompanySignIn) {
    $("company").search = new URLSearchParams({ next: location.pathname + location.search + location.hash });
    $("with-key").open = Boolean(refusal);
    otherTabs.addEventListener("message", ({ data }) => data === "in" && $("sign-in") && location.reload());
  }
  $(hasCompanySignIn && !refusal ? "company" : "key").focus();
  return new Promise((resolve) => {
    $("sign-in").onsubmit = async (event) => {
      event.preventDefault();
      const key = $("key").value.trim();
      $("sign-in-error").textContent = "";
      try {
        resolve(await call(withKey(key), "/v1/me"));
        localStorage.setItem(KEY, key);
        $("sign-in").remove();
      } catch (failure) {
        $("sign-in-error").textContent = failure.message;
      }
    };
  });
}

function unavailable(why) {
  $("unavailable").hidden = false;
  $("unavailable-why").textContent = why;
  $("retry").onclick = () => location.reload();
  return never();
}

const CUSTOMERS_NAMED = 4;
const listOf = (names) => new Intl.ListFormat("pt-BR").format(names);

/** Says which customers a person sees, so that a missing case is not taken for one that does not exist. */
function showLimit({ customers }) {
  $("limit").hidden = !customers;
  if (!customers) return;
  if (customers.length <= CUSTOMERS_NAMED) fill($("limit"), "Você vê só os chamados de ", el("strong", {}, listOf(customers)), ".");
  else fill($("limit"), el("details", {}, el("summary", {}, `Você vê só os chamados de ${customers.length} clientes`), `${listOf(customers)}.`));
}

let shown;

/** Fills the bar, and again when a person's groups have changed under an open page. */
function showWho(me) {
  if (shown === JSON.stringify(me)) return;
  shown = JSON.stringify(me);
  // A person's login and tag would push their role out of the bar.
  $("who").textContent = [person ? me.name.replace(/( \(.*\))? #\w+$/, "") : me.name, me.client ?? ROLES[me.role]].join(" · ");
  $("who").title = me.name;
  showLimit(me);
  for (const link of document.querySelectorAll("nav [data-roles]")) link.hidden = !isFor(me, link);
}

const isFor = ({ role }, { dataset }) => dataset.roles?.split(" ").includes(role) ?? true;

let admit;
/** What `signedIn` gives, for a module that is not a page's own script. */
export const admitted = new Promise((resolve) => (admit = resolve));

/** Waits for a key or a session in force, shows the page, and gives what `/v1/me` says. */
export async function signedIn() {
  takeKeyFromLink();
  addEventListener("hashchange", () => takeKeyFromLink() && location.reload());
  addEventListener("storage", (event) => event.key === KEY && !person && startOver()); // Another tab's doing.
  addEventListener("pageshow", (event) => event.persisted && location.reload()); // Back, perhaps after signing out.
  otherTabs.addEventListener("message", ({ data }) => data === "out" && person && (discardText(), startOver()));
  $("sign-out").onclick = signOut;
  $("skip").onclick = (event) => (event.preventDefault(), $("main").focus()); // Following it would add a step to Back.
  // A session comes first, so that neither a key left in this browser nor one in a link makes a person someone else.
  const known = resumeSession().then((found) => found ?? (localStorage.getItem(KEY) ? api("/v1/me") : null));
  const me = (await known.catch(({ message }) => unavailable(message))) ?? (await askForKey());
  if (sessionStorage.getItem(SEARCHER) !== me.name) sessionStorage.removeItem(SEARCHES);
  sessionStorage.setItem(SEARCHER, me.name);
  showWho(me);
  for (const each of document.querySelectorAll("[data-signed-in], [data-roles]")) each.hidden = !isFor(me, each);
  if (isFor(me, $("page"))) return admit(me), me;
  const start = document.querySelector("nav a:not([hidden])");
  // A colleague may have copied a case's address on a page that this key lacks.
  const isCase = new URLSearchParams(location.search).has("caso") && start?.pathname === "/";
  if (!start || !(isCase || location.pathname === "/")) return unavailable(FAILURES[403]);
  location.replace(start.href + (isCase ? location.search : ""));
  return never();
}
