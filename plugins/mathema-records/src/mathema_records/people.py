"""Who decided something, and the key, encrypted by a PIN, with which they sign it."""

from __future__ import annotations

import getpass
import json
import os
import subprocess
from base64 import b64decode, b64encode
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from mathema.errors import MathemaError

from .store import VERSION, Damaged, Data, Store, read_versioned, replace_file

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

SHORTEST_PIN = 4


def whoami(root: Path) -> str:
    """The name that git would put on a commit, or else the login."""
    with suppress(OSError):
        done = subprocess.run(["git", "config", "user.name"], cwd=root, capture_output=True)
        if name := done.stdout.decode(errors="replace").strip():
            return name
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"


def stamp(root: Path, note: str, by: str = "") -> Data:
    """Who, when and why."""
    when = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    why = {"note": note.encode(errors="replace").decode()} if note else {}
    return {"at": when, "by": by or whoami(root), **why}


def key_path() -> Path:
    """Where this person's key is kept, outside any repository."""
    return Path(click.get_app_dir("mathema"), "key.json")


def _key_file() -> Data:
    try:
        data: Data = json.loads(key_path().read_bytes())
        if data["version"] > VERSION:
            raise MathemaError(f"{key_path()} needs a newer mathema")
        return {name: b64decode(data[name]) for name in ("public", "salt", "sealed")}
    except (OSError, ValueError, KeyError, TypeError):
        raise MathemaError(f"{key_path()} is damaged; delete it and set a new PIN") from None


def own_public_key() -> str | None:
    """This person's public key, if they have set a PIN."""
    return b64encode(_key_file()["public"]).decode() if key_path().exists() else None


def _cipher(pin: str, salt: bytes) -> Any:
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    return ChaCha20Poly1305(Scrypt(salt, 32, 2**16, 8, 1).derive(pin.encode(errors="replace")))


def save_key(pin: str, key: Ed25519PrivateKey | None = None) -> None:
    """Encrypt a key, or a new one, with a PIN."""
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    if len(pin) < SHORTEST_PIN:
        raise MathemaError(f"a PIN has at least {SHORTEST_PIN} characters")
    key, salt = key or Ed25519PrivateKey.generate(), os.urandom(16)
    # The salt makes each encryption key new, so the nonce may be constant.
    sealed = _cipher(pin, salt).encrypt(bytes(12), key.private_bytes_raw(), None)
    parts = {"public": key.public_key().public_bytes_raw(), "salt": salt, "sealed": sealed}
    data = {"version": VERSION, **{name: b64encode(part).decode() for name, part in parts.items()}}
    try:
        replace_file(key_path(), json.dumps(data).encode(), key_path().parent, 0o600)
    except OSError as error:
        raise MathemaError(f"cannot write {key_path()}: {error.strerror}") from None


def open_key(pin: str) -> Ed25519PrivateKey:
    """The private key."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    kept = _key_file()
    try:
        secret = _cipher(pin, kept["salt"]).decrypt(bytes(12), kept["sealed"], None)
    except InvalidTag:
        raise MathemaError("wrong PIN; nothing was changed") from None
    return Ed25519PrivateKey.from_private_bytes(secret)


def _message(event: Data) -> bytes:
    return json.dumps({k: v for k, v in event.items() if k != "signature"}, sort_keys=True).encode()


def attest(event: Data, key: Ed25519PrivateKey | None, otherwise: str) -> Data:
    """An event that says how its person was verified, signed if they have a key."""
    if key is None:
        return {**event, "verified_by": otherwise}
    public = b64encode(key.public_key().public_bytes_raw()).decode()
    event = {**event, "verified_by": "pin", "signer": public}
    return {**event, "signature": b64encode(key.sign(_message(event))).decode()}


def is_attested(event: Data, keys: dict[str, str]) -> bool:
    """Whether a registered key signed an event."""
    if event.get("signer") not in keys:
        return False
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        public = Ed25519PublicKey.from_public_bytes(b64decode(event["signer"]))
        public.verify(b64decode(event.get("signature", "")), _message(event))
    except (InvalidSignature, ValueError):
        return False
    return True


def policy_path(store: Store) -> Path:
    """The file of registered keys."""
    return store.folder / "meta" / "policy.yaml"


def registered_keys(store: Store) -> dict[str, str]:
    """The name beside each public key that may attest."""
    path = policy_path(store)
    data = read_versioned(path) if path.exists() else {"keys": []}
    if isinstance(data, Damaged):
        raise MathemaError(f"{path} {data.how}; it starts with `version: 1`")
    try:
        return {str(each["key"]): str(each.get("name", "")) for each in data["keys"] or ()}
    except (KeyError, TypeError):
        raise MathemaError(f"{path}: `keys` must list entries with `name` and `key`") from None


def register_key(store: Store, public: str) -> None:
    """Let this person's key attest in a project."""
    with store.writing():
        keys = {**registered_keys(store), public: whoami(store.root)}
        listed = [{"name": name, "key": key} for key, name in keys.items()]
        store.write_yaml(policy_path(store), {"version": VERSION, "keys": listed})
