-- depends: 0032_palpites

-- A customer's call for staff in a conversation. It holds no text: that is read from the turns when it is shown.
CREATE TABLE servico.alerta (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    cliente     text NOT NULL,
    conversa    bigint REFERENCES servico.conversa ON DELETE SET NULL,  -- one that nobody attended outlasts it
    tipo        text NOT NULL CHECK (tipo IN ('emergency', 'person')),
    aberto_em   timestamptz NOT NULL DEFAULT now(),
    pedido_em   timestamptz NOT NULL DEFAULT now(),  -- the latest request
    pedidos     integer NOT NULL DEFAULT 1,
    atendido_em timestamptz
);
CREATE INDEX ON servico.alerta (conversa);
CREATE UNIQUE INDEX ON servico.alerta (conversa) WHERE atendido_em IS NULL;

ALTER TABLE servico.alerta ENABLE ROW LEVEL SECURITY;
CREATE POLICY limite ON servico.alerta
USING ((SELECT pronto.login_sem_limite()) OR cliente = ANY ((SELECT pronto.limite_do_login())::text[]));
