-- depends: 0004_atendimento

-- For each attached file, [its reason code, the place of its text in the thread]. Never a name or a path.
ALTER TABLE controle.chamado ADD anexos jsonb;
