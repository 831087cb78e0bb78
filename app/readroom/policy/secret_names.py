"""The names that are denied by default, because files so named usually hold credentials."""

import re
from collections.abc import Iterator
from functools import lru_cache

from readroom.names import folded

_NAMES = r"""
    \.git | \.hg | \.svn | \.bzr | \.jj
  | \.ssh | \.aws | \.azure | \.gnupg | \.kube | \.oci | \.password-store | \.terraform | \.terraform\.d
  | [._]netrc | \.npmrc | \.pypirc | \.git-credentials | \.pgpass | \.my\.cnf | \.htpasswd | \.vault-token
  | \.terraformrc | \.s3cfg | \.boto | \.dockercfg | \.envrc | \.flaskenv | \.dev\.vars(\..+)?
  | \.(bash|zsh|sh|python|node_repl|psql|mysql|sqlite|rediscli)_history
  | kubeconfig | \.?credentials\.json | application_default_credentials\.json | client_secret.*\.json
  | \.?\.env([-._\ ].*)? | .+\.env(\.(local|dev|development|test|staging|prod|production))?
  | id_(rsa|dsa|ecdsa|ed25519)([-._\ ].*)? | .+_(rsa|ed25519) | ssh_host_.+_key | secring\.gpg
  | .*\.(p8|p12|pfx|pkcs12|ppk|jks|jceks|keystore|kdbx?|keytab|keychain|keychain-db|ovpn|kubeconfig)
  | .*\.tfstate(\..+)? | .*\.tfvars(\.json)?
"""
_SECRET = re.compile(_NAMES, re.VERBOSE | re.DOTALL)
_KEY_ENDINGS = (".pem", ".key")
_HARMLESS = re.compile(
    r"\.env.*[-._](example|sample|template|dist)|\.?(example|sample|template)\.env|.*\.pub", re.DOTALL
)
# What editors and file managers add when they keep a copy.
_COPY = re.compile(r"(\.(bak|backup|old|orig|save|sw[a-p]|tmp|txt|[0-9]{1,8})| copy| \([0-9]+\)|[~#. ])\Z")

# Names that are secret only inside one folder.
NESTED = {
    "config.json": ".docker",
    "gcloud": ".config",
    "gh": ".config",
    "rclone.conf": "rclone",
    "credentials": ".cargo",
    "credentials.toml": ".cargo",
    "secrets.toml": ".streamlit",
}


def _originals(name: str) -> Iterator[str]:
    """The name, and each name that it may be a copy of."""
    name, stripped = folded(name).lstrip("#"), 1
    while stripped and not _HARMLESS.fullmatch(name):
        yield name
        name, stripped = _COPY.subn("", name)


@lru_cache(maxsize=32_768)
def is_secret(name: str) -> bool:
    return any(map(_SECRET.fullmatch, _originals(name)))


@lru_cache(maxsize=32_768)
def is_key_name(name: str) -> bool:
    """A file of such a name is hidden unless its content shows that it is no key."""
    return any(original.endswith(_KEY_ENDINGS) for original in _originals(name))
