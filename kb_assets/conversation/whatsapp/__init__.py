"""The WhatsApp Cloud API, as a thin channel over the same turns."""
