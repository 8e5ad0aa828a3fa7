-- depends: 0013_menos_parecidos

-- Whether a right ticket was shown or, for a question that has no answer, nothing was.
ALTER TABLE controle.avaliacao ADD acertou boolean;
