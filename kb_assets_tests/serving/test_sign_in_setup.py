"""What is read from each provider's claims, and what an operator is told of a wrong setup."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from kb_assets.errors import KbError
from kb_assets.serving.sign_in import checkup
from kb_assets.serving.sign_in.account import account_of
from kb_assets.serving.sign_in.registration import registration_of
from kb_assets.settings import Settings
from kb_assets_tests.web import stand_in_provider

WHOLE = {
    "public_url": "https://kb.example/",
    "oidc_issuer": "https://login.example/realms/desk",
    "oidc_client_id": "kb",
    "oidc_client_secret": "s",
}
GUID = "0a1b2c3d-0000-4000-8000-00000000abcd"


def account(claims, groups_claim="groups"):
    return account_of({"iss": "https://login.example", "sub": "1", **claims}, {}, groups_claim, "")


@pytest.mark.parametrize(
    ("claim", "claims", "groups"),
    [
        ("groups", {"groups": [GUID]}, [GUID]),
        ("roles", {"roles": ["kb.lead"], "hasgroups": True, "_claim_names": {"groups": "s"}}, ["kb.lead"]),
        ("roles", {"hasgroups": True}, []),
        ("groups", {"groups": ["/suporte/n1", "/ti"]}, ["/suporte/n1", "/ti"]),
        ("realm_access.roles", {"realm_access": {"roles": ["lider"]}}, ["lider"]),
        ("resource_access.kb.example.roles", {"resource_access": {"kb.example": {"roles": ["a"]}}}, ["a"]),
        ("https://kb.example/groups", {"https://kb.example/groups": ["a"]}, ["a"]),
        ("groups", {"groups": "Suporte N1, N2"}, ["Suporte N1, N2"]),
        ("groups", {"groups": ["a\x00", "\ud800", "", 7, None, {"b": 1}, "x" * 501, "ok"]}, ["ok"]),
        ("realm_access.roles", {"realm_access": "roles"}, []),
    ],
)
def test_groups_are_read_as_each_provider_gives_them(claim, claims, groups):
    assert account(claims, claim).groups == groups


@pytest.mark.parametrize("mark", [{"hasgroups": True}, {"_claim_names": {"groups": "src1"}}])
def test_entras_mark_of_too_many_groups_is_not_taken_for_having_none(mark):
    with pytest.raises(KbError, match="too_many_groups"):
        account(mark)


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"name": "Ana", "email": "chefe@kb.example"}, "Ana"),
        ({"name": "Ana", "email": "chefe@kb.example", "email_verified": "false"}, "Ana"),
        ({"name": "Ana", "email": "ana@kb.example", "email_verified": True}, "Ana (ana@kb.example)"),
        (
            {"name": "Bia (bia) #aaaaaaaaaa\u202e\x00\ud800", "preferred_username": "ana"},
            "Bia bia aaaaaaaaaa (ana)",
        ),
        ({"name": "A" * 9000, "preferred_username": ["x"]}, "A" * 120),
        ({}, "Conta"),
    ],
)
def test_a_name_holds_nothing_unverified_or_hidden_and_ends_in_the_accounts_tag(claims, name):
    assert account(claims).name == name + account({}).tag
    assert len({account(each).tag for each in (claims, {"sub": "2"}, {"iss": "https://other.example"})}) == 3


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"oidc_client_secret": None, "public_url": None}, "Set KB_OIDC_CLIENT_SECRET, KB_PUBLIC_URL too"),
        ({"oidc_issuer": None}, "Set KB_OIDC_ISSUER too"),
        ({"oidc_issuer": "http://login.example"}, "KB_OIDC_ISSUER must be"),
        ({"oidc_issuer": "http://127.0.0.1.example"}, "KB_OIDC_ISSUER must be"),
        ({"oidc_issuer": "login.example"}, "KB_OIDC_ISSUER must be"),
        ({"public_url": "http://kb.example"}, "KB_PUBLIC_URL must be"),
        ({"public_url": "https://kb.example/kb"}, "KB_PUBLIC_URL must be"),
        ({"public_url": "https://a:b@kb.example"}, "KB_PUBLIC_URL must be"),
    ],
)
def test_a_half_set_or_unprotected_sign_in_is_refused_by_name(changes, said):
    with pytest.raises(KbError, match=said):
        registration_of(Settings(**{**WHOLE, **changes}))


def test_a_public_address_alone_turns_nothing_on_and_openid_is_always_asked_for():
    assert list(checkup.examine(Settings(public_url="https://kb.example"))) == []
    found = registration_of(
        Settings(**{**WHOLE, "public_url": "http://[::1]:80/"}, oidc_scopes="email, groups")
    )
    assert (found.redirect_uri, found.scopes) == ("http://[::1]:80/auth/callback", "openid email groups")


def examined(provider, **changes):
    (check,) = checkup.examine(Settings(**{**WHOLE, **provider.settings, **changes}))
    return str(check.failure or [check.summary, *check.warnings])


def test_the_doctor_names_what_is_wrong_with_the_provider():
    with stand_in_provider.serving() as provider:
        assert examined(provider) == "['the provider answers, has 1 signing key, and refuses no setting']"
        assert "Check KB_OIDC_CLIENT_ID and" in examined(provider, oidc_client_secret="old")
        assert "answers 404" in examined(provider, oidc_issuer=f"{provider.url}/other")
        assert f"calls itself '{provider.url}'" in examined(provider, oidc_issuer=f"{provider.url}/")
        for changes, said in (
            ({"end_session_endpoint": None}, "no sign-out address"),
            ({"end_session_endpoint": "javascript:void(0)"}, "end_session_endpoint is not https"),
            ({"id_token_signing_alg_values_supported": ["HS256", "none"]}, "no public key"),
            ({"jwks_uri": None}, "no OpenID configuration"),
        ):
            provider.reset()
            provider.discovery |= changes
            assert said in examined(provider)


def own_certificate(folder):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Empresa")
    now, loopback = datetime.now(UTC), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(x509.SubjectAlternativeName([loopback]), False).sign(key, hashes.SHA256())
    pem, private = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (folder / "key.pem").write_bytes(key.private_bytes(pem, private, serialization.NoEncryption()))
    (folder / "company.pem").write_bytes(signed.public_bytes(pem))
    return folder / "company.pem", folder / "key.pem"


def test_a_company_authority_is_trusted_once_it_is_named_and_https_never_leads_to_http(tmp_path, monkeypatch):
    certificate, key = own_certificate(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with stand_in_provider.serving(tls) as provider:
        assert "certificate that is not trusted here" in examined(provider)
        monkeypatch.setenv("SSL_CERT_FILE", str(key))
        assert "SSL_CERT_FILE is not a PEM file" in examined(provider)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "the provider answers" in examined(provider)
        provider.discovery["token_endpoint"] = f"http://127.0.0.1:{provider.server_port}/token"
        assert "token_endpoint is not https" in examined(provider)
