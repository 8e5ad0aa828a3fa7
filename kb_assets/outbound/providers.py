"""Who is behind an API's address. Only the host tells: other providers use Azure's path too."""

from pydantic import AnyHttpUrl, ValidationError

from kb_assets.errors import KbError

OPENAI, AZURE = "OpenAI", "Microsoft Azure"
_DOMAINS = {
    OPENAI: (".openai.com",),
    "Meta": (".facebook.com",),
    AZURE: (
        *(
            f".{service}.azure.{cloud}"
            for service in ("openai", "services.ai", "cognitiveservices")
            for cloud in ("com", "us", "cn")
        ),
        ".api.cognitive.microsoft.com",
        ".api.cognitive.microsoft.us",
        ".api.cognitive.azure.cn",
    ),
}


def provider_of(address: str) -> str | None:
    try:
        host = (AnyHttpUrl(address).host or "").rstrip(".")
    except ValidationError:
        return None
    return next((name for name, domains in _DOMAINS.items() if host.endswith(domains)), None)


def base_address(address: str, setting: str) -> str:
    """Give the address to call and record. Azure's portal shows an endpoint without the API's path."""
    address = address.rstrip("/")
    if provider_of(address) != AZURE:
        return address
    url = AnyHttpUrl(address)
    if url.query or "/deployments/" in (url.path or ""):
        raise KbError(
            "bad_setting",
            f"{setting} is an address of Azure's dated API. Set it to https://{url.host}/openai/v1, "
            "and give the deployment's name as the model.",
        )
    return address + {"/": "/openai/v1", "/openai": "/v1"}.get(url.path or "/", "")
