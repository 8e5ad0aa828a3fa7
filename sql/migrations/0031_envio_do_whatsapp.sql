-- depends: 0030_whatsapp

SELECT 1;
