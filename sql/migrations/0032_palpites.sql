-- depends: 0031_envio_do_whatsapp

SELECT 1;
