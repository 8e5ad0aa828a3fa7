-- depends: 0027_sessoes

-- A vacuum may have damaged the HNSW indexes of earlier releases, so the next load builds them again.
UPDATE controle.base SET indice_pendente = true;
