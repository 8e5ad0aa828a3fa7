-- depends: 0034_cota_e_retencao

SELECT 1;
