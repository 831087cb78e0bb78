"""An OAuth client, one step at a time, so that a test can change or repeat any step."""

import base64
import hashlib
import html
import re
import secrets
from urllib.parse import parse_qsl, urlsplit

# Redirects to it are read, never followed.
REDIRECT_URI = "http://127.0.0.1/callback"


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def _given(fields):
    return {name: value for name, value in fields.items() if value is not None}


class OAuthClient:
    """Registers with the server whose public URL is `base_url`. `http` is an httpx2 client that sends no token.

        client = OAuthClient(base_url, http)
        tokens = client.sign_in(persons_token)
        tokens = client.refresh(tokens["refresh_token"]).json()

    Keyword arguments replace the fields of a step's request, and None leaves one out.
    With `client_id`, the URL of a document, it does not register.
    """

    def __init__(self, base_url, http, client_id=None, **metadata):
        self.base_url, self.http = base_url, http
        self.verifier, self.state = secrets.token_urlsafe(48), secrets.token_urlsafe(8)
        defaults = {"client_name": "Test client", "redirect_uris": [REDIRECT_URI], "token_endpoint_auth_method": "none"}
        if client_id:
            self.registration = defaults | {"client_id": client_id}
        else:
            response = http.post(f"{base_url}/register", json=_given(defaults | metadata))
            assert response.status_code == 201, response.text
            self.registration = response.json()
        self.redirect_uri = self.registration["redirect_uris"][0]

    def _post(self, endpoint, fields):
        identity = {name: self.registration.get(name) for name in ("client_id", "client_secret")}
        return self.http.post(f"{self.base_url}/{endpoint}", data=_given(identity | fields))

    def authorize(self, **changes):
        """The response that sends a browser to the consent form."""
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).decode().rstrip("=")
        fields = {
            "response_type": "code",
            "client_id": self.registration["client_id"],
            "redirect_uri": self.redirect_uri,
            "code_challenge": challenge,
            "code_challenge_method": "S256",
            "state": self.state,
            "resource": f"{self.base_url}/mcp",
        }
        return self.http.get(f"{self.base_url}/authorize", params=_given(fields | changes))

    def form(self, **changes):
        location = self.authorize(**changes).headers["location"]
        assert location.startswith(f"{self.base_url}/consent?"), location
        return self.http.get(location)

    def consent(self, token, form=None, **changes):
        """Fill in the form with a person's token."""
        request = html.unescape(re.search(r'name="request" value="([^"]+)"', (form or self.form()).text)[1])
        fields = {"request": request, "token": token, "decision": "allow"}
        return self.http.post(f"{self.base_url}/consent", data=_given(fields | changes))

    def code(self, token, **changes):
        response = self.consent(token, **changes)
        assert response.status_code == 303, response.text
        answer = query_of(response.headers["location"])
        assert answer["state"] == self.state
        return answer["code"]

    def exchange(self, code, **changes):
        fields = {"code": code, "code_verifier": self.verifier, "redirect_uri": self.redirect_uri}
        return self._post("token", {"grant_type": "authorization_code"} | fields | changes)

    def refresh(self, refresh_token, **changes):
        return self._post("token", {"grant_type": "refresh_token", "refresh_token": refresh_token} | changes)

    def revoke(self, token, **changes):
        return self._post("revoke", {"token": token} | changes)

    def sign_in(self, token, **changes):
        """From consent to the token endpoint's answer: access_token, refresh_token and expires_in."""
        response = self.exchange(self.code(token, **changes))
        assert response.status_code == 200, response.text
        return response.json()
