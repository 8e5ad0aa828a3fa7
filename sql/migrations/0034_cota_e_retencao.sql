-- depends: 0033_alertas

SELECT 1;
