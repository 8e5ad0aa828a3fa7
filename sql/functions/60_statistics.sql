-- The planner's statistics keep samples of a column, even once its table is empty. No plan needs those of raw text.
DO $$
DECLARE
    coluna record;
BEGIN
    FOR coluna IN
        SELECT attrelid::regclass AS tabela, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        WHERE relnamespace = 'bruto'::regnamespace AND relkind = 'r' AND atttypid IN ('text'::regtype, 'jsonb'::regtype)
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', coluna.tabela, coluna.attname);
    END LOOP;
END
$$;
