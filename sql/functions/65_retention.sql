-- Deletes what the chat stored before a moment, and counts it.
CREATE OR REPLACE FUNCTION servico.expirar_conversas(
    antes timestamptz, OUT turns bigint, OUT conversations bigint, OUT cases bigint, OUT alerts bigint
) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    DELETE FROM servico.turno WHERE recebido_em <= antes AND situacao <> 'model_pending';
    GET DIAGNOSTICS turns = ROW_COUNT;
    DELETE FROM servico.conversa WHERE mexida_em <= antes;
    GET DIAGNOSTICS conversations = ROW_COUNT;
    -- A case that nobody has received yet stays, since it exists nowhere else.
    DELETE FROM servico.caso_novo c
    WHERE confirmado_em <= antes
      AND NOT EXISTS (SELECT FROM servico.entrega WHERE assunto = c.id::text AND proxima_em IS NOT NULL);
    GET DIAGNOSTICS cases = ROW_COUNT;
    -- An alert that nobody has attended stays, without its conversation.
    DELETE FROM servico.alerta WHERE atendido_em <= antes;
    GET DIAGNOSTICS alerts = ROW_COUNT;
END
$$;

-- The service may apply the base's own term, but cannot choose another.
CREATE OR REPLACE FUNCTION servico.cumprir_prazo() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT servico.expirar_conversas(now() - make_interval(days => dias)) FROM servico.prazo WHERE em_vigor $$;
