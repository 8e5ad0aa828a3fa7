-- depends: 0032_palpites

SELECT 1;
