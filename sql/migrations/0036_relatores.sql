-- depends: 0035_decisoes

SELECT 1;
