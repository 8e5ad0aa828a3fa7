-- depends: 0014_avaliacao_do_mostrado

-- How the history uses its words, counted once for a rules version. No word is stored, only its keyed hash.
CREATE TABLE bruto.uso (
    regras     integer PRIMARY KEY,
    sal        bytea NOT NULL,  -- the key of this row's hashes
    minusculas bigint[] NOT NULL,
    impessoais bigint[] NOT NULL
);

-- How many tickets that count saw. It is here because planning reads only `controle`.
ALTER TABLE controle.regras ADD amostra integer;
