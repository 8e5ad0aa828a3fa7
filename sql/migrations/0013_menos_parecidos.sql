-- depends: 0012_pre_treinado

ALTER TABLE servico.pergunta
    ADD menos_parecidos bigint[] NOT NULL DEFAULT '{}',  -- the weaker cases, on which staff may give a verdict too
    ADD sem_problema    boolean NOT NULL DEFAULT false;  -- the answer was a request for detail
