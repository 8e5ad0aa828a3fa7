// Waits for a request that the pipeline carries out.
import { api } from "./shell.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;
const SLOW_MS = 30_000;
const WAITING = "Pedido registrado. Aguardando o processamento…";
const SLOW = "Ainda aguardando. O pedido está guardado e será atendido mesmo que você feche esta página. "
  + "Se demorar, peça a quem administra a base que confira se o processamento está ligado.";

/** Gives the request once it is `done` or `failed`. Meanwhile `tell` gets what to show the reader. */
export async function ended(request, tell) {
  for (let pause = FIRST_PAUSE_MS; request.state === "waiting"; pause = Math.min(1.5 * pause, LONGEST_PAUSE_MS)) {
    tell(Date.now() - new Date(request.asked_at) > SLOW_MS ? SLOW : WAITING);
    await new Promise((resolve) => setTimeout(resolve, pause));
    request = await api(`/v1/privacy/requests/${request.id}`);
  }
  return request;
}
