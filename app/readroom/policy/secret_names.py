"""The names that are denied by default, because files so named usually hold credentials."""

import re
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
  | .*\.(pem|key|p8|p12|pfx|pkcs12|ppk|jks|jceks|keystore|kdbx?|keytab|keychain|keychain-db|ovpn|kubeconfig)
  | .*\.tfstate(\..+)? | .*\.tfvars(\.json)?
"""
_SECRET = re.compile(_NAMES, re.VERBOSE | re.DOTALL)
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


@lru_cache(maxsize=32_768)
def is_secret(name: str) -> bool:
    name = folded(name).lstrip("#")
    while not _HARMLESS.fullmatch(name):
        if _SECRET.fullmatch(name):
            return True
        name, stripped = _COPY.subn("", name)
        if not stripped:
            break
    return False
