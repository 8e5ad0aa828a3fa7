// Waits for a request that the pipeline carries out.
import { api } from "./shell.js";

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;
const SLOW_MS = 30_000;
const WAITING = "Pedido registrado. Aguardando o processamento…";
const SLOW = "Ainda em andamento: numa base grande, leva alguns minutos. O pedido está guardado e será atendido mesmo que você feche esta página.";
const AWAY = "Sem resposta do servidor. O pedido continua guardado; tentando de novo…";
export const UNATTENDED = "O processamento de pedidos está desligado. Os pedidos ficam guardados, mas só são atendidos quando "
  + "quem administra a base o ligar ou fizer a próxima carga.";

const isPassing = ({ status }) => !status || status === 429 || status >= 500;

/** Gives the request once it is `done` or `failed`. Meanwhile `tell` gets what to show the reader. */
export async function ended(request, tell) {
  let isAway = false;
  for (let pause = FIRST_PAUSE_MS; request.state === "waiting"; pause = Math.min(1.5 * pause, LONGEST_PAUSE_MS)) {
    const isSlow = Date.now() - new Date(request.asked_at) > SLOW_MS;
    tell(isAway ? AWAY : request.unattended ? UNATTENDED : isSlow ? SLOW : WAITING);
    await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      request = await api(`/v1/privacy/requests/${request.id}`);
      isAway = false;
    } catch (failure) {
      if (!(isAway = isPassing(failure))) throw failure;
    }
  }
  return request;
}
