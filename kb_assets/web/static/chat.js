// The customer's chat. It holds the token of one conversation, for this tab only, and never a key.
import { optionButtons } from "./chat_options.js";
import { $, el } from "./shell.js";

const PASS = "kb-conversation";
const MOST_CHARACTERS = 10_000;
const POLL_MS = 3000;
const LONGEST_POLL_MS = 30_000;
const LONGEST_READ_MS = 20_000;
const LONGEST_TURN_MS = 100_000;
const REPEAT_MS = 1500; // Within it, a second press of a command is the same request.
const HINT_MS = 6000;
const EXPIRED = "Este link não vale mais. Abra a conversa de novo pelo sistema em que você a começou.";
// Trying again would not help with these.
const REFUSALS = {
  401: EXPIRED,
  403: EXPIRED,
  404: EXPIRED,
  413: "A mensagem passa de 10.000 caracteres. Deixe só a parte que descreve o problema.",
  422: "Não foi possível aceitar esta mensagem. Reescreva-a e envie de novo.",
};
const FAILURES = {
  429: "Muitas mensagens em pouco tempo. Espere um minuto.",
  network: "Sem resposta do servidor. Confira a conexão.",
  other: "O atendimento está com um problema. Espere um instante.",
};

if (location.hash) {
  sessionStorage.setItem(PASS, location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());
const [conversation, token] = (sessionStorage.getItem(PASS) ?? "").split("/");

const box = $("text");
const sending = new Set(); // The turns under way: one at most, and any commands.
const keys = new Map(); // The idempotency key of each content that got no answer.
const showOptions = optionButtons(send, explain);
let transcript, opening;
let unsent, unread; // The failures of the last turn and of the last reading: `{ status, again }`.
let hint, hintTimer;
let poll;
let readings = 0;
let newestReading = 0;
let numberPolls = 0;
let isExpired = false;

async function call(path, body) {
  if (!conversation || !/^[\w-]+$/.test(token ?? "")) throw { status: 401 };
  const response = await fetch(`/v1/conversations/${encodeURIComponent(conversation)}${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(body ? LONGEST_TURN_MS : LONGEST_READ_MS),
  });
  if (!response.ok) throw { status: response.status };
  return response.json();
}

function paragraph(text) {
  const [, title, solution] = text.match(/^(\d\. .*)\n([^]+)$/) ?? [];
  return title ? el("p", { class: "case" }, el("strong", {}, title), solution) : el("p", {}, text);
}

const bubble = (kind, who, children) => el("div", { class: `bubble ${kind}` }, el("span", { class: "unseen" }, who), children);
const mine = (text) => bubble("mine", "Você: ", el("p", {}, text));
const theirs = ({ reply, status }) =>
  bubble(status === "model_pending" ? "theirs pending" : "theirs", "Suporte: ", reply.split("\n\n").map(paragraph));

function bubblesOf({ turns, now, new_cases }) {
  const bubbles = turns.flatMap((turn) => [turn.said && mine(turn.said), theirs(turn)]).filter(Boolean);
  // The opening question stays on top; a prompt that a resumed turn made comes after any later reply.
  if (!turns.length) opening = now;
  else if (now.options.length && now.options[0].id !== turns.at(-1).options[0]?.id) bubbles.push(theirs(now));
  for (const { news } of new_cases) if (news) bubbles.push(theirs({ reply: news }));
  if (opening) bubbles.unshift(theirs(opening));
  return bubbles;
}

/** Gives the turn of each option. After an opt-out the only one is the way back. */
function choicesOf({ now, stopped }) {
  if (stopped) return [{ content: { text: $("options").dataset.resume }, shown: "Continuar", isCommand: true }];
  return now.options.map(({ id, label }) => ({ content: { choice_id: id }, shown: label }));
}

/** Replaces only what changed, so that a screen reader does not hear it all again. Gives the last bubble that did. */
function drawLog() {
  const echoes = [...sending].filter((turn) => turn.isEchoed).map((turn) => mine(turn.shown));
  const bubbles = [...(transcript ? bubblesOf(transcript) : []), ...echoes];
  const log = $("log");
  let changed;
  bubbles.forEach((each, place) => {
    const old = log.children[place];
    if (old?.isEqualNode(each)) return;
    changed = each;
    old ? old.replaceWith(each) : log.append(each);
  });
  while (log.children.length > bubbles.length) log.lastChild.remove();
  return changed;
}

/** Writing the same words again would have a screen reader repeat them at each poll. */
function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function drawTrouble() {
  const { status, again } = unsent ?? unread ?? {};
  const cause = REFUSALS[status] ?? FAILURES[status ?? "network"] ?? FAILURES.other;
  const effect = status in REFUSALS ? "" : unsent ? "O envio falhou. " : "Não foi possível atualizar a conversa. ";
  $("trouble").hidden = !(unsent || unread);
  write("why", $("trouble").hidden ? "" : effect + cause);
  $("again").hidden = status in REFUSALS;
  $("again").onclick = again;
  isExpired ||= cause === EXPIRED;
}

function waitingFor() {
  if (isExpired) return "";
  if (sending.size) return "Aguardando a resposta…";
  if (!transcript) return unread ? "" : "Abrindo a conversa…";
  return transcript.now.status === "model_pending" ? "Aguardando a leitura da sua mensagem…" : "";
}

function draw() {
  drawTrouble();
  const changed = drawLog();
  showOptions(transcript && !isExpired ? choicesOf(transcript) : [], sending.size > 0, Boolean(changed));
  write("status", hint ?? waitingFor());
  $("status").classList.toggle("waiting", Boolean(waitingFor()));
  $("send").setAttribute("aria-disabled", isBusy());
  // What was typed under an expired link stays, to be copied.
  $("composer").hidden = !transcript || (isExpired && !box.value);
  $("send").hidden = $("commands").hidden = $("person").hidden = isExpired || !transcript;
  box.readOnly = isExpired;
  // From its start, since a reply with solved cases can be taller than the screen.
  changed?.scrollIntoView({ block: "start" });
}

/** Says for a moment why a press did nothing. */
function explain(text) {
  clearTimeout(hintTimer);
  hint = text;
  write("status", hint ?? waitingFor());
  if (text) hintTimer = setTimeout(explain, HINT_MS);
}

const isBusy = () => [...sending].some((turn) => !turn.isCommand);

function pollIfNeeded() {
  clearTimeout(poll);
  if (isExpired || sending.size) return;
  if (unread || transcript?.now.status === "model_pending") poll = setTimeout(refresh, POLL_MS);
  // A ticket's number takes seconds, or hours when the helpdesk is down, so the asking slows.
  else if (numberPolls) poll = setTimeout(refresh, Math.min(POLL_MS * Math.ceil(numberPolls / 20), LONGEST_POLL_MS));
}

/** Reads the conversation. Tells whether `transcript` is now at least as new as this call. */
async function read() {
  const own = ++readings;
  const sentBefore = [...sending];
  const [{ value, reason }] = await Promise.allSettled([call("")]);
  if (own < newestReading) return true;
  unread = reason && { status: reason.status, again: refresh };
  if (reason) return false;
  [transcript, newestReading] = [value, own];
  numberPolls = transcript.new_cases.some((each) => each.opening) ? numberPolls + 1 : 0;
  for (const turn of sentBefore) turn.isEchoed = false; // The transcript has it, as the server kept it.
  return true;
}

async function refresh() {
  await read();
  draw();
  pollIfNeeded();
}

function giveBack({ content, isCommand }) {
  if (content.text && !isCommand) box.value = [content.text, box.value].filter(Boolean).join("\n");
}

function retry(turn) {
  if (!turn.isCommand && isBusy()) return;
  const text = turn.isCommand ? "" : (turn.content.text ?? "");
  if (!box.value.includes(text)) return $("composer").requestSubmit(); // The customer has rewritten it.
  if (text) box.value = box.value.replace(text, "").trim();
  if (document.activeElement === $("again")) $("options").focus({ preventScroll: true });
  send(turn);
}

/** Content that got no answer goes again under the same key, by any button, so it can never count twice. */
async function send(turn) {
  const name = JSON.stringify(turn.content);
  if (!keys.has(name)) keys.set(name, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  clearTimeout(poll);
  unsent = unread = null;
  sending.add(Object.assign(turn, { isEchoed: true }));
  explain();
  draw();
  try {
    const result = await call("/turns", { idempotency_key: keys.get(name), ...turn.content });
    turn.isCommand ? keys.delete(name) : keys.clear();
    if (result.route === "rejected") giveBack(turn);
    if (!(await read())) {
      // Only the server knows what it kept of a text, and the rest may be a password.
      const said = turn.content.choice_id || turn.isCommand ? turn.shown : "(mensagem enviada)";
      transcript = { ...transcript, turns: [...transcript.turns, { ...result, said }], now: result, stopped: false };
    }
  } catch ({ status }) {
    if (status === 409) keys.delete(name); // Nothing was stored, or the key can never be used again.
    unsent = { status, again: () => retry(turn) };
    giveBack(turn);
  }
  sending.delete(turn);
  draw();
  pollIfNeeded();
  // On a phone the focus would open the keyboard over the reply.
  if (document.activeElement === $("options") && !$("options").firstChild && matchMedia("(pointer: fine)").matches) box.focus();
}

$("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = box.value.trim();
  if (!text || isExpired) return;
  if (isBusy()) return explain("Uma por vez: leia a resposta e envie de novo.");
  if ([...text].length > MOST_CHARACTERS) return (unsent = { status: 413 }), draw();
  box.value = "";
  send({ content: { text }, shown: text });
};
box.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) $("composer").requestSubmit();
};
// The box keeps the focus, or a phone's keyboard would close and move the page under the finger.
$("send").onmousedown = $("again").onmousedown = (event) => event.preventDefault();
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.target !== box && event.preventDefault());

// A command waits for no other turn.
for (const button of document.querySelectorAll("button[value]")) {
  const turn = { content: { text: button.value }, shown: button.value, isCommand: true };
  let pressedAt = -Infinity;
  button.onclick = ({ timeStamp }) => {
    const isRepeat = timeStamp - pressedAt < REPEAT_MS || sending.has(turn);
    pressedAt = timeStamp;
    if (!isRepeat) send(turn);
  };
}

// A phone stops the timers of a tab that is out of sight.
const catchUp = () => document.hidden || sending.size || isExpired || refresh();
addEventListener("online", catchUp);
document.addEventListener("visibilitychange", catchUp);

// Safari lays its keyboard over the page, where other browsers shrink the page.
visualViewport.onresize = () => {
  if (visualViewport.scale > 1.01) return;
  document.body.style.height = `${visualViewport.height}px`;
  scrollTo(0, 0);
};
// When the keyboard or an error takes room, the end of the conversation stays in view.
let room = 0;
new ResizeObserver(([{ target }]) => {
  const wasAtEnd = target.scrollHeight - target.scrollTop - room < 24;
  room = target.clientHeight;
  if (wasAtEnd) target.scrollTop = target.scrollHeight;
}).observe($("scroller"));

draw();
await refresh();
box.focus();
