"""What a sender is told of a message that is not read as it came."""

from kb_assets.conversation.whatsapp.deliveries import Content

_WRITE = "Por favor, escreva a sua mensagem."
_UNREAD = {
    "audio": f"Não consigo ouvir áudios. {_WRITE}",
    "image": "Não consigo ver imagens, e esta não segue para o suporte. Se há um erro na tela, escreva o que ele diz.",
    "video": "Não consigo ver vídeos, e este não segue para o suporte. Por favor, escreva o que acontece.",
    "document": "Não consigo abrir arquivos, e este não segue para o suporte. Por favor, escreva o que importa nele.",
    "sticker": f"Não consigo ver figurinhas. {_WRITE}",
    "location": f"Não consigo usar localizações. {_WRITE}",
    "contacts": f"Não consigo ler cartões de contato. {_WRITE}",
    "request_welcome": "",  # The chat was opened, and nothing written yet.
    "too_long": "A sua mensagem é longa demais e não foi lida. Por favor, envie-a em partes menores.",
    "too_fast": "Chegaram muitas mensagens seguidas, e não li as últimas. Aguarde um minuto e envie-as de novo.",
    "lost": "Não foi possível ler a sua última mensagem. Por favor, envie-a de novo.",
    "text": "Não consegui ler essa mensagem. Por favor, escreva-a de outro jeito.",
}
_OTHER = f"Não consigo ler esse tipo de mensagem. {_WRITE}"
_CAPTIONED = {
    "image": "Não consigo ver imagens, e esta não segue para o suporte. Li só a legenda.",
    "video": "Não consigo ver vídeos, e este não segue para o suporte. Li só a legenda.",
    "document": "Não consigo abrir arquivos, e este não segue para o suporte. Li só a legenda.",
}


def unread(content: Content) -> str:
    return _UNREAD.get(content.kind, _OTHER)


def partly_read(content: Content) -> str:
    return _CAPTIONED.get(content.kind, "")
