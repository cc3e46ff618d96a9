"""What the console needs to be served beyond loopback: addresses, tokens and a certificate."""

import hmac
import ipaddress
import os
import secrets
import socket
import ssl
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

import ifaddr
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID
from yarl import URL

from nicol_core.errors import NicolError
from nicol_core.files import read_text
from nicol_core.paths import data_dir, user_path

LOOPBACK = "127.0.0.1"

_VALID = timedelta(days=397)  # Browsers refuse more.
_RENEWED = timedelta(days=14)  # before its end
_LEAST_TOKEN = 16  # characters

Role = Literal["control", "view", "participant"]


@dataclass(frozen=True)
class Keys:
    """The tokens for requests over HTTPS.

    Plain HTTP is served on loopback alone, and needs none.
    """

    control: str
    view: str
    participant: str
    names: frozenset[str]  # of the certificate, which may hold wildcards


@dataclass(frozen=True)
class Access:
    addresses: list[str]
    keys: Keys
    tls: ssl.SSLContext
    fingerprint: str

    def links(self, port: int) -> list[str]:
        lines = []
        for address in self.addresses:
            url = URL.build(scheme="https", host=address, port=port, path="/")
            lines.append(f"Console:   {url.with_query(token=self.keys.control)}")
            lines.append(f"View only: {(url / 'view').with_query(token=self.keys.view)}")
            participant = (url / "participant").with_query(token=self.keys.participant)
            lines.append(f"Participant: {participant}")
        return [*lines, f"The certificate's SHA-256 fingerprint is {self.fingerprint}."]


def open_access(address: str, certificate: str) -> Access | None:
    """The tokens and TLS context for an address, or None on loopback.

    The token and the certificate are made once, so that bookmarks last.
    """
    if address.lower() in (LOOPBACK, "localhost"):
        return None
    addresses, folder = _addresses(address), data_dir() / "console"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        token = _token(folder / "token")
        file = user_path(certificate) if certificate else _self_signed(folder, addresses)
    except OSError as error:
        raise NicolError(f"Cannot use {folder}: {error.strerror}.") from None
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        tls.load_cert_chain(file, password="")  # Without one, OpenSSL would ask the terminal.
        shown = x509.load_pem_x509_certificate(file.read_bytes())
    except (OSError, ValueError):
        raise NicolError(
            f"{file} must be a PEM file with a certificate and its key, without a password."
        ) from None
    view, participant = (
        hmac.new(token.encode(), role, "sha256").hexdigest()[:32]
        for role in (b"view", b"participant")
    )
    keys = Keys(token, view, participant, frozenset(_names(shown)))
    return Access(addresses, keys, tls, shown.fingerprint(hashes.SHA256()).hex())


def _addresses(address: str) -> list[str]:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        raise NicolError(
            f"The console's address must be an IP address of this machine, or 0.0.0.0 for all; "
            f"not {address!r}."
        ) from None
    if not parsed.is_unspecified:
        return [str(parsed)]
    every = (each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips)
    if found := [ip for ip in every if isinstance(ip, str) and ip != LOOPBACK]:
        return found
    raise NicolError(
        "This machine is on no network, so the console can be served only on loopback."
    )


def _token(file: Path) -> str:
    if not file.exists():
        _write_secret(file, secrets.token_urlsafe(24).encode())
    token = read_text(file, 1000).strip()
    if len(token) < _LEAST_TOKEN or not (token.isascii() and token.isprintable()):
        raise NicolError(f"{file} needs {_LEAST_TOKEN} or more ASCII characters; or delete it.")
    return token


def _self_signed(folder: Path, addresses: list[str]) -> Path:
    file, now, host = folder / "certificate.pem", datetime.now(UTC), socket.gethostname().lower()
    try:
        old = x509.load_pem_x509_certificate(file.read_bytes())
        if _names(old) >= set(addresses) and old.not_valid_after_utc > now + _RENEWED:
            return file
    except (FileNotFoundError, ValueError):
        pass
    names: list[x509.GeneralName] = [x509.IPAddress(ipaddress.ip_address(a)) for a in addresses]
    names += [x509.DNSName(name) for name in (host, f"{host}.local") if host.isascii()]
    key = ec.generate_private_key(ec.SECP256R1())
    owner = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "NICOL console")])
    certificate = (
        x509.CertificateBuilder(owner, owner, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now - timedelta(days=1) + _VALID)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    _write_secret(file, certificate.public_bytes(pem) + secret)
    return file


def _names(certificate: x509.Certificate) -> set[str]:
    try:
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except x509.ExtensionNotFound:
        return set()
    return {str(name.value).lower() for name in names}


def _write_secret(file: Path, content: bytes) -> None:
    partial = file.with_name(f"{file.name}.{os.getpid()}")
    partial.touch(0o600)
    partial.write_bytes(content)
    partial.replace(file)
